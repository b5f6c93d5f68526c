import runpy

import numpy as np
import pytest

pytest.importorskip("PySide6")
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from ui.menu_driving import CTRL, LEFT, SHIFT, name_file, replay

from dgsim import cmds, mel
from dgsim_ui import menus, scripting, viewport


@pytest.fixture
def editor(editor_with):
    return editor_with(menus, scripting)


@pytest.fixture
def panel(editor):
    panel = editor.show_panel("Script Editor")
    panel.input.setFocus()
    return panel


@pytest.fixture
def run(panel, qtbot):
    def run_source(source):
        panel.input.setPlainText(source)
        qtbot.keyClick(panel.input, Qt.Key_Return, CTRL)
        return panel.history.toPlainText().splitlines()[-1]

    return run_source


def test_deferred_text_runs_last_among_the_script_s_names(run):
    assert run("cmds.evalDeferred('print(word)')\nword = 'last'\nprint('first')") == "# last"


def test_typed_python_runs_and_its_names_last(panel, run, qtbot):
    qtbot.keyClicks(panel.input, "for size in (1, 2):")
    qtbot.keyClick(panel.input, Qt.Key_Return)
    qtbot.keyClicks(panel.input, "cmds.polyCube(width=size); print('<b>made', size)")
    qtbot.keyClick(panel.input, Qt.Key_Return, CTRL)
    assert panel.history.toPlainText().endswith("# <b>made 1\n# <b>made 2") and not panel.input.toPlainText()
    assert run("dgsim.node('polyCube2')['width'].get() + size") == "# Result: 4.0"


def test_only_the_selection_runs(panel, qtbot):
    panel.input.setPlainText("cmds.polyCube()\ncmds.polySphere()\nmissing")
    qtbot.keyClick(panel.input, Qt.Key_Down)
    qtbot.keyClick(panel.input, Qt.Key_End, CTRL | SHIFT)
    qtbot.keyClick(panel.input, Qt.Key_Return, CTRL)
    assert cmds.ls(transforms=True) == ["pSphere1"] and "line 3: NameError" in panel.history.toPlainText()
    assert [mark.cursor.blockNumber() for mark in panel.input.extraSelections()] == [2]


def test_errors_name_their_line_and_what_ran_is_replayed(editor, panel, run):
    assert run("cmds.polyCube()\nif").startswith("# Error: line 2: SyntaxError")
    assert run("import sys\nsys.exit(3)").startswith("# Error: line 2: SystemExit")
    assert run("input()").startswith("# Error: line 1: EOFError")
    source = "cmds.polyPlane()\nfor radius in (1, -1):\n    cmds.polySphere(radius=radius)\ncmds.polyCube()"
    assert run(source).startswith("# Error: line 3: DgsimError") and panel.input.toPlainText() == source
    run("cmds.currentTime(5); cmds.setKeyframe('pPlane1.tx', value=radius)")
    editor.session.run("currentTime", 9)
    replay(editor)
    assert cmds.ls(transforms=True) == ["pPlane1", "pSphere1"] and cmds.getAttr("pPlane1.tx") == -1


def test_a_long_echo_is_short_on_screen_and_whole_when_copied_or_saved(editor, qtbot, tmp_path):
    points = np.random.default_rng(0).random((300, 3), np.float32)
    editor.session.run("createMesh", points, [[0, 1, 2]], name="shard")
    editor.session.tell("a&b", "warning")
    panel = editor.show_panel("Script Editor")
    assert len(panel.history.toPlainText()) < 400
    qtbot.keyClick(panel.history, "a", CTRL)
    qtbot.keyClick(panel.history, "c", CTRL)
    assert QApplication.clipboard().text() == f"{editor.session.script[-1]}\n# Warning: a&b"
    QApplication.clipboard().clear()
    qtbot.mouseClick(panel.save_button, LEFT)
    name_file(editor, tmp_path / "shot")
    cmds.file(new=True, force=True)
    runpy.run_path(str(tmp_path / "shot.py"))
    assert np.array_equal(cmds.points("shard"), points)


def test_a_dock_that_was_filled_ahead_of_time_opens_high_enough(editor_with, qtbot):
    editor = editor_with(viewport, scripting)
    editor.panel("Script Editor")
    dock = editor.show_panel("Script Editor").parent()
    qtbot.wait(1)
    qtbot.waitUntil(lambda: 260 <= dock.height() < 400)


def test_mel_runs_marks_its_fault_and_is_replayed(editor, panel, run):
    mel.reset()
    panel.input.setPlainText("kept = 1")
    panel.language.setCurrentText("MEL")
    assert not panel.input.toPlainText()
    assert (
        run('$n = 2;\nprint ("it\'s \\"" + $n);\npolyCube -w $n -n box;') == "# Result: ['box', 'polyCube1']"
    )
    assert "# it's \"2" in panel.history.toPlainText()
    assert run("polySphere;\nif (").startswith("# Error: line 2: the text ends")
    assert run("setAttr box.tx $n;\n\nwindow;\npolyPlane;").startswith(
        "# Error: line 3: dgsim has no command"
    )
    assert [mark.cursor.blockNumber() for mark in panel.input.extraSelections()] == [2]
    mel.reset()
    replay(editor)
    assert cmds.ls(transforms=True) == ["box"] and cmds.getAttr("box.tx") == 2
    panel.language.setCurrentText("Python")
    assert panel.input.toPlainText() == "kept = 1"


def test_each_language_has_its_colours(panel):
    def coloured(line):
        block = panel.input.document().findBlockByNumber(line)
        return [block.text()[it.start : it.start + it.length] for it in block.layout().formats()]

    panel.input.setPlainText("a // b # c")
    assert coloured(0) == ["# c"]
    panel.language.setCurrentText("MEL")
    panel.input.setPlainText("/* a\nb */ if ($c) d -e; // f")
    assert coloured(1) == ["b */", "if", "$c", "-e", "// f"]


def test_python_that_imports_maya_runs_and_is_replayed(editor, run, passing_maya):
    assert run("import maya.cmds as mc\nmc.polyCube()[0]") == "# Result: 'pCube1'"
    assert editor.session.script[1] == "dgsim.install_maya_modules()"
    assert "no command 'window'" in run("mc.window()")
    replay(editor)
    assert cmds.ls(transforms=True) == ["pCube1"]
