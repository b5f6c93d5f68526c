"""Make the pictures of the editor, by doing the tutorial's shot. With no display, run it as:

xvfb-run -a -s "-screen 0 1600x900x24" python docs/render_editor.py
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QWidget

from dgsim_ui import theme, viewport
from dgsim_ui.app import build_editor

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))
from ui.first_shot import Shot, wait  # noqa: E402

TWIRL = 47  # the last frame that is played


def main(pictures: Path) -> None:
    application = QApplication([])
    theme.apply(application)
    folder = Path(tempfile.gettempdir()) / "shot"  # its name shows in the pictures
    folder.mkdir()
    editor = build_editor(QSettings(str(folder / "editor.ini"), QSettings.Format.IniFormat))

    def picture(name: str, widget: QWidget = editor) -> None:
        wait(1000)  # for the viewport to smooth its edges
        widget.grab().save(str(pictures / f"{name}.png"))

    pictures.mkdir(exist_ok=True)
    editor.show()
    viewport.of(editor).open_canvas()
    try:
        Shot(editor, folder, TWIRL, picture).do()
        editor.close()
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DOCS / "images" / "editor")
