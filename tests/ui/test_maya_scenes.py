import shutil
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("PySide6")
from ui.menu_driving import confirm, name_file, pick, shown
from ui.test_player import play_to_end

from dgsim import cmds
from dgsim_ui import documents, menus
from dgsim_ui.documents.maya_report import MayaReport


def test_opening_a_maya_scene_supplying_a_mesh_and_saving(editor_with, qtbot, tmp_path):
    editor = editor_with(documents, menus)
    cmds.exportGeometry(cmds.polyCube()[0], tmp_path / "box.obj", 1, 1)
    cmds.file(new=True, force=True)
    shutil.copy(Path(__file__).parents[1] / "scene/samples/shot.ma", tmp_path)
    pick(editor, "File/Open")
    name_file(editor, tmp_path / "shot.ma")
    report = shown(editor, MayaReport)
    assert "hero:bodyShape" in report.text.toPlainText() and editor.windowTitle().startswith("shot.ma")
    report.close()
    cmds.select("hero:body")
    confirm(pick(editor, "Edit/Replace Mesh"), path=tmp_path / "box.obj")
    qtbot.waitUntil(lambda: len(cmds.points("hero:body")) == 8)
    pick(editor, "File/Save")
    name_file(editor, tmp_path / "mine")
    assert (tmp_path / "mine.dgs").is_file()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["shirt_fold", "cloth_drop", "bouncy_ball", "pillow"])
def test_mayas_own_scenes_open_and_play(name, editor_with, qtbot, shared_data):
    editor = editor_with()
    pick(editor, "File/Open")
    name_file(editor, shared_data / "maya" / f"{name}.ma")
    shown(editor, MayaReport).close()
    assert editor.windowTitle().startswith(f"{name}.ma")
    cloth = cmds.ls(type="nCloth")[0]
    start = cmds.points(cloth)
    cmds.playbackOptions(maxTime=12)
    editor.player.is_looping = False
    qtbot.wait(1)  # the editor hears of the new scene, which would cancel play
    play_to_end(editor, qtbot)
    assert cmds.currentTime(query=True) == 12
    assert np.abs(cmds.points(cloth) - start).max() > 0.01
