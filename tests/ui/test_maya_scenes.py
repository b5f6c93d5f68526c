import shutil
from pathlib import Path

import pytest

pytest.importorskip("PySide6")
from ui.menu_driving import confirm, name_file, pick, shown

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
