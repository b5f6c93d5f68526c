import numpy as np
import pytest

from dgsim import DgsimError, cmds
from dgsim_ui.session import Session


@pytest.fixture
def session(qapp, scene):
    session = Session()
    session.run("polyCube")
    yield session
    session.close()


def replay(session):
    cmds.file(new=True, force=True)
    exec("\n".join(session.script), {})


def test_a_step_is_one_undo_also_when_replayed(session):
    with session.step():
        session.run("setAttr", "pCube1.tx", np.float32(0.1))
        session.run("setAttr", session.graph.node("pCube1")["ty"], 2)
    with session.step():
        session.run("setAttr", "pCube1.tx", 5)
        session.run("setAttr", "pCube1.ty", 6)
    session.run("undo")
    replay(session)
    assert cmds.getAttr("pCube1.t") == [(float(np.float32(0.1)), 2, 0)]


def test_a_failed_step_leaves_no_change_and_no_echo(session):
    script = list(session.script)
    with pytest.raises(DgsimError), session.step():
        session.run("setAttr", "pCube1.tx", 1)
        session.run("setAttr", "pCube1.ty", float("nan"))
    assert (cmds.getAttr("pCube1.tx"), session.script) == (0, script)


def test_a_drag_is_followed_live_and_ends_as_one_edit(session):
    drag = session.gesture()
    for value in (1, 0, 3):
        drag.update(lambda value=value: session.run("setAttr", "pCube1.tx", value))
        assert cmds.getAttr("pCube1.tx") == value
    drag.finish()
    assert session.script[1:] == ["cmds.polyCube()", "cmds.setAttr('pCube1.tx', 3)"]
    cmds.undo()
    assert cmds.getAttr("pCube1.tx") == 0


def test_panels_hear_once_of_many_edits_and_of_a_new_scene(session, qtbot):
    heard = []
    session.changed.connect(heard.append)
    session.run("polySphere")
    qtbot.waitUntil(lambda: bool(heard))
    session.run("file", new=True, force=True)
    qtbot.waitUntil(lambda: len(heard) > 1)
    assert [changes.is_new_scene for changes in heard] == [False, True]


def test_a_window_remembers_its_layout_and_fills_a_dock_when_it_is_first_seen(editor_with):
    from PySide6.QtWidgets import QLabel

    built = []

    class Part:
        def install(editor):
            editor.dock = editor.add_dock("Notes", lambda: built.append(1) or QLabel(), "left", is_open=False)

    first = editor_with(Part)
    assert not built
    first.action("Windows/Notes").trigger()
    first.close()
    assert built and editor_with(Part).dock.isVisible()


def test_an_undo_in_mid_drag_replays(session):
    session.run("polyCube", name="box")
    session.run("setAttr", "box.ty", 5)
    gesture = session.gesture()
    gesture.update(lambda: session.run("setAttr", "box.tx", 1))
    session.run("undo")
    gesture.update(lambda: session.run("setAttr", "box.tx", 2))
    gesture.finish()
    replay(session)
    assert (cmds.getAttr("box.tx"), cmds.getAttr("box.ty")) == (2, 5)
