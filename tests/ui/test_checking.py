import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget

import dgsim
from dgsim import cmds
from dgsim_ui import checking


@pytest.fixture
def editor(editor_with, tmp_path, monkeypatch):
    """Its nucleus is off, so that no process has to load the solver."""
    monkeypatch.chdir(tmp_path)
    cmds.nCloth(cmds.polyPlane(sx=2, sy=2)[0])
    cmds.setAttr("nucleus1.enable", False)
    return editor_with(checking)


def play(editor, qtbot):
    editor.player.play()
    editor.player.stop()
    qtbot.waitUntil(lambda: not checking.of(editor).is_running, timeout=60000)


def is_open(editor):
    return editor.findChild(QDockWidget, "Check").isVisible()


def click(qtbot, table, row):
    place = table.visualItemRect(table.item(row, 2)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)


def test_the_first_play_of_a_sound_scene_is_checked_in_silence_and_only_the_first(editor, qtbot, tmp_path):
    (tmp_path / "gadgets.py").write_text(
        "from dgsim.graph import Node\nclass Gadget(Node, type_name='playedGadget'):\n    'A gadget.'\n"
    )
    (tmp_path / "wet.png").touch()
    cmds.loadPlugin("gadgets.py")
    cmds.createNode("playedGadget")
    dgsim.create_node("file", fileTextureName="wet.png")
    play(editor, qtbot)
    cmds.unloadPlugin("gadgets", force=True)
    assert checking.of(editor).report["findings"] == [] and not is_open(editor)
    editor.player.play()
    assert not checking.of(editor).is_running


def test_faults_open_the_dock_and_a_click_selects_them(editor, qtbot, scene, tmp_path):
    points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.5, -0.002, 0]]
    cmds.nCloth(cmds.createMesh(points, [[0, 1, 2], [1, 0, 3]], name="torn"))
    texture = dgsim.create_node("file", fileTextureName="<b>.png")
    play(editor, qtbot)
    panel = editor.panel("Check")
    assert is_open(editor) and panel.summary.text().startswith("Found 2 warnings.")
    assert str(tmp_path / "<b>.png") in panel.table.item(0, 2).text()
    click(qtbot, panel.table, 0)
    editor.session.announce()
    assert cmds.ls(selection=True) == [str(texture)] and "changed" not in panel.summary.text()
    cmds.rename("torn", "mended")
    click(qtbot, panel.table, 1)
    assert [(item.node.parent.name, item.vertices) for item in scene.selection] == [("mended", (0, 1, 3))]
    cmds.delete(texture)
    click(qtbot, panel.table, 0)
    editor.session.announce()
    assert "no longer" in editor.messages[-1].text and "changed" in panel.summary.text()


def test_the_menu_opens_the_dock_and_a_new_scene_drops_the_check(editor):
    editor.action("nCloth/Check Scene").trigger()
    assert is_open(editor) and checking.of(editor).is_running
    editor.session.run("file", new=True, force=True)
    editor.session.announce()
    assert not checking.of(editor).is_running and editor.panel("Check").summary.text() == "Not checked yet."
