"""Make the picture of takes side by side. With no display, run it as:

xvfb-run -a -s "-screen 0 1600x900x24" python docs/render_takes.py
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from dgsim import cmds
from dgsim.cmds.examples import dress
from dgsim_ui import theme, viewport
from dgsim_ui.app import build_editor

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))
from ui.first_shot import wait  # noqa: E402

APPROVED, SHOWN = 30, 47


def make_takes(folder: Path) -> None:
    dress.build()
    cmds.playbackOptions(minTime=1, maxTime=SHOWN)
    cmds.exportGeometry("sundress", folder / "take1.usdc")
    cmds.newTake(folder / "take1.usdc", APPROVED)
    cmds.fabric("sundress", "denim")
    cmds.exportGeometry("sundress", folder / "take2.usdc")
    cmds.fabric("sundress", "cotton")
    cmds.smooth("sundress", 10)
    cmds.pushOut("sundress", distance=0.004)
    cmds.compareTakes(folder / "take1.usdc", folder / "take2.usdc")
    cmds.select(clear=True)
    cmds.currentTime(SHOWN)
    cmds.points("sundress")


def main(picture: Path) -> None:
    application = QApplication([])
    theme.apply(application)
    with tempfile.TemporaryDirectory() as name:
        editor = build_editor(QSettings(str(Path(name) / "editor.ini"), QSettings.Format.IniFormat))
        view = viewport.of(editor)
        editor.show()
        view.open_canvas()
        make_takes(Path(name))
        wait(1000)
        view.camera.yaw, view.camera.pitch, view.camera.is_orthographic = 20, 12, True
        view.frame()
        wait(2000)  # for the viewport to smooth its edges
        view.canvas.grab().save(str(picture))
        editor.close_guards.clear()
        editor.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "images" / "takes.png")
