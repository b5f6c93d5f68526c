import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDoubleSpinBox, QInputDialog
from ui.view_driving import Artist, chosen

import dgsim
from dgsim import cmds
from dgsim_ui import tools, viewport

NONE, SHIFT, CONTROL = Qt.NoModifier, Qt.ShiftModifier, Qt.ControlModifier
X, Y = (part.ravel() for part in np.meshgrid(np.linspace(-1, 1, 11), np.linspace(-1, 1, 11)))
SHEET = np.column_stack([X, Y, 0 * X])
QUADS = np.arange(121).reshape(11, 11)[:-1, :-1].reshape(-1, 1) + np.array([0, 1, 12, 11])


@pytest.fixture
def artist(editor_with):
    return Artist(editor_with(viewport, tools))


def test_objects_are_picked_by_click_and_box_with_mayas_modifiers(artist):
    cmds.createMesh(SHEET, QUADS, name="wall")
    cmds.createMesh(SHEET / 4 + [0.5, 0, 1], QUADS, name="card")
    cmds.xform(cmds.createNode("transform", name="null"), translation=(-1.3, 0, 0))
    for places, keys, expected in [
        ([(0.5, 0)], NONE, ["card"]),
        ([(-0.5, 0)], SHIFT, ["card", "wall"]),
        ([(0.5, 0)], SHIFT, ["wall"]),
        ([(-1.4, 0.1), (-0.5, -0.1)], SHIFT | CONTROL, ["wall", "null"]),
        ([(-1.3, 0)], CONTROL, ["wall"]),
        ([(0, 1.3)], NONE, []),
        ([(0.05, 0.95), (0.15, 1.4)], NONE, ["wall"]),  # it holds no vertex, and its centre is on nothing
    ]:
        artist.drag(*places, keys=keys)
        assert cmds.ls(selection=True) == expected


@pytest.mark.parametrize("view", ["Front", "Perspective"])
def test_a_box_takes_hidden_vertices_only_when_selecting_through(artist, view):
    artist.view.camera.is_orthographic = view == "Front"
    cmds.createMesh(SHEET, QUADS, name="wall")
    cmds.createMesh(SHEET / 2 + [0, 0, 1], QUADS, name="card")
    artist.drag((0.9, 0.9))
    artist.key(Qt.Key_F9)
    artist.drag((-1.1, -1.1), (1.1, 0.1))
    shadow = 0.5 if view == "Front" else 0.5 * 5 / 4
    assert np.array_equal(chosen(), (Y < 0.1) & (np.maximum(abs(X), abs(Y)) > shadow))
    artist.menu("Select", "Select Through")
    artist.drag((-1.1, -1.1), (1.1, 0.1))
    assert cmds.ls(selection=True) == ["wall.vtx[0:65]"]
    artist.drag((0.01, 0.01), keys=CONTROL)
    assert cmds.ls(selection=True) == ["wall.vtx[0:59]", "wall.vtx[61:65]"]
    artist.key(Qt.Key_F8)
    assert (cmds.ls(selection=True), artist.view.shows_vertices) == (["wall"], False)


def test_regions_are_selected_and_saved_as_a_group(artist):
    artist.session.run("createMesh", SHEET, QUADS, name="wall")
    artist.key(Qt.Key_F9)
    artist.drag((0, 0))
    artist.menu("Select", "Edge Loop")
    assert "both ends" in artist.editor.messages[-1].text
    artist.key(Qt.Key_Greater)
    assert np.array_equal(chosen(), np.maximum(abs(X), abs(Y)) < 0.3)
    artist.key(Qt.Key_Less)
    assert cmds.ls(selection=True) == ["wall.vtx[60]"]
    artist.menu("Select", "Shell")
    assert chosen().all()
    artist.click("Select/Border")
    assert np.array_equal(chosen(), np.maximum(abs(X), abs(Y)) > 0.9)
    QTest.mouseDClick(artist.view.canvas, Qt.LeftButton, NONE, artist.pixel((0.1, 0.41)))
    assert cmds.ls(selection=True) == ["wall.vtx[77:87]"]

    artist.menu("Select", "Save as Vertex Group…")
    dialog = artist.editor.findChild(QInputDialog, "groupName")
    dialog.setTextValue("<b>a&b")
    dialog.accept()
    artist.menu("Select", "Deselect All")
    artist.menu("Select/Vertex Group", "<b>a&&b")
    artist.replay()
    assert np.array_equal(cmds.getVertexGroup("wall", "<b>a&b"), np.isclose(Y, 0.4))
    assert cmds.ls(selection=True) == ["wall.vtx[77:87]"]


@pytest.mark.parametrize(("part", "step"), [("x", (0.6, 0, 0)), ("xz", (0.5, 0, -0.4)), ("xyz", None)])
def test_the_handle_moves_an_object_in_the_world_under_any_parent(artist, part, step):
    run, camera = artist.session.run, artist.view.camera
    camera.look("Perspective")
    run("createNode", "transform", name="rig")
    run("parent", run("createMesh", SHEET, QUADS, name="wall"), "rig")
    run("xform", "rig", rotation=(20, 50, 10), scale=(2, 0.5, 1))
    run("select", "wall")
    before, lines = cmds.points("wall"), len(artist.session.script)
    artist.key(Qt.Key_W)
    step = 0.5 * camera.axes[1] if step is None else np.array(step)
    grip = 45 * camera.pixel_size((0, 0, 0)) * np.array([axis in part and part != "xyz" for axis in "xyz"])
    artist.drag(grip, grip + step / 2, release=False)
    assert np.allclose(cmds.points("wall"), before + step / 2, atol=0.03)
    artist.key(Qt.Key_Escape)
    QTest.mouseRelease(artist.view.canvas, Qt.LeftButton)
    assert np.array_equal(cmds.points("wall"), before)

    artist.drag(grip, grip + step / 2, grip + step)
    after = cmds.points("wall")
    assert np.allclose(after, before + step, atol=np.where(step == 0, 1e-3, 0.03))
    assert len(artist.session.script) == lines + 1
    cmds.undo()
    assert np.array_equal(cmds.points("wall"), before)
    artist.replay()
    assert np.array_equal(cmds.points("wall"), after)


def test_the_handle_minds_keyed_and_locked_channels_and_moves_a_child_once(artist):
    cmds.parent(cmds.createMesh(SHEET, QUADS, name="child"), cmds.createMesh(SHEET, QUADS, name="wall"))
    cmds.setKeyframe("wall.tx", time=1, value=0)
    cmds.currentTime(5)
    cmds.select("child", "wall")
    artist.key(Qt.Key_W)
    artist.drag((0, 0), (0.5, 0))
    assert np.allclose(cmds.points("child"), SHEET + np.array([0.5, 0, 0]), atol=0.01)
    assert "wall.translateX is keyed" in artist.editor.messages[-1].text
    cmds.currentTime(6)
    cmds.setAttr("wall.ty", lock=True)
    artist.toolbox.options.set("keys_moves", True)
    artist.drag((0, 0), (0.5, 0.5))
    assert [cmds.getAttr("wall.tx", time=time) for time in (1, 6)] == pytest.approx([0, 0.5], abs=0.01)
    assert cmds.getAttr("wall.ty") == 0
    assert "wall.translateY is locked" in artist.editor.messages[-1].text
    cmds.select(cmds.nCloth(cmds.createMesh(SHEET / 4 + [0, 1, 0], QUADS, name="hat")))
    artist.drag((0, 1), (0.5, 1))
    assert cmds.getAttr("hat.tx") == pytest.approx(0.5, abs=0.01)


def test_a_stroke_is_one_step_and_one_line_that_replays(artist):
    run = artist.session.run
    run("nCloth", run("createMesh", SHEET, QUADS, name="wall"))
    run("select", "wall")
    artist.menu("Maps/Paint", "Pin Strength")
    artist.type("radius", 0.3)
    artist.click("linear")
    lines = len(artist.session.script)
    artist.drag((-0.6, 0.4), (0, 0.4), (0.6, 0.4), (0, 0.4))
    gaps = np.hypot(np.maximum(abs(X) - 0.6, 0), Y - 0.4)
    assert np.allclose(cmds.getMap("wall", "pinStrength"), np.maximum(1 - gaps / 0.3, 0), atol=0.13)
    assert len(artist.session.script) == lines + 1 and len(artist.session.script[-1]) < 400
    artist.drag((0, -0.6), (0.4, -0.6), release=False)
    artist.key(Qt.Key_Escape)
    QTest.mouseRelease(artist.view.canvas, Qt.LeftButton)
    run("undo")
    assert cmds.getMap("wall", "pinStrength") is None

    artist.click("hard")
    artist.click("add")
    artist.type("value", 0.8)
    artist.type("opacity", 0.5)
    artist.toolbox.options.set("mirrors_strokes", True)
    artist.drag((0.6, 0))
    spots = np.hypot(abs(X) - 0.6, Y) < 0.3
    assert np.array_equal(cmds.getMap("wall", "pinStrength"), 0.4 * spots)
    artist.click("Maps/Flood")
    artist.toolbox.options.set("mirrors_strokes", False)
    artist.drag((0.6, 0), keys=CONTROL)
    artist.click("Maps/Mirror + to -")
    assert np.allclose(cmds.getMap("wall", "pinStrength"), 0.4)
    artist.drag((0, 0))
    artist.drag((0.2, 0), keys=SHIFT)
    painted = cmds.getMap("wall", "pinStrength")
    assert 0.4 < painted[62] < painted[61] < 0.8
    assert np.array_equal(artist.toolbox.map.values, painted)
    artist.replay()
    assert np.array_equal(cmds.getMap("wall", "pinStrength"), painted)


def test_paint_stays_off_the_far_side_and_other_layers(artist):
    # A sheet folded in two, whose halves are joined within the brush's reach, before a separate one.
    folded = np.column_stack([0.6 - abs(X), Y, 0.05 * X])
    cmds.createMesh(np.vstack([folded, SHEET - [0, 0, 0.1]]), np.vstack([QUADS, QUADS + 121]), name="wall")
    cmds.setVertexGroup("wall", "wet", weights=0)
    artist.session.paint_requested.emit(dgsim.node("wall"), "group[wet]")
    artist.type("radius", 0.7)
    artist.click("hard")
    artist.drag((0.2, 0.05))
    in_reach = np.linalg.norm(cmds.points("wall") - [0.2, 0.05, 0.02], axis=1) < 0.7
    weights = cmds.getVertexGroup("wall", "wet")
    assert np.array_equal(weights[:121][X > 0.1], in_reach[:121][X > 0.1])
    assert not weights[:121][X < -0.1].any() and not weights[121:].any()
    artist.toolbox.options.set("paints_through", True)
    artist.drag((0.2, 0.05))
    assert np.array_equal(cmds.getVertexGroup("wall", "wet"), in_reach)
    assert in_reach.sum() > 90 and len(artist.session.script[-1]) < 200


def test_the_brush_works_on_the_pose_on_show_and_b_sizes_it(artist):
    body = dgsim.node(cmds.nRigid(cmds.createMesh(SHEET, QUADS, name="wall")))
    cmds.animatePoints("wall", [SHEET, SHEET + np.array([0.6, 0, 0])])
    cmds.currentTime(2)
    artist.session.paint_requested.emit(body, "stickiness")
    panel = artist.editor.panel("Tool Settings")
    assert "stickiness, which is 0" in panel.remark.text()
    artist.type("radius", 0.05)
    artist.type("value", 3)
    QTest.keyPress(artist.view.canvas, Qt.Key_B)
    artist.drag(QPoint(300, 300), QPoint(370, 300))
    QTest.keyRelease(artist.view.canvas, Qt.Key_B)
    assert panel.findChild(QDoubleSpinBox, "radius").value() == pytest.approx(0.1, rel=0.02)
    artist.drag((0.6, 0))
    assert np.flatnonzero(cmds.getMap(body, "stickiness") != 1).tolist() == [60]

    cmds.setAttr(f"{body}.stickinessPerVertex", [1, 2])
    artist.drag((0.6, 0))
    assert "it has 2 values" in panel.remark.text() and "it has 2 values" in artist.editor.messages[-1].text
    cmds.delete(body)
    artist.session.announce()
    assert artist.editor.action("Select/Select Tool").isChecked()


def test_a_simulated_pose_stays_under_the_brush_while_a_stroke_is_simulated(artist, qtbot):
    body = dgsim.node(
        cmds.nCloth(cmds.createMesh([[-1, 1, 0], [0, 1, 0], [0, 2, 0]], [[0, 1, 2]], name="rag"))
    )
    artist.editor.player.go_to(12)
    qtbot.waitUntil(lambda: artist.view.drawn[0].frame == 12, timeout=300_000)  # it may have to compile
    fallen = artist.view.drawn[0].mesh.points
    assert fallen[1, 1] < 0.3
    artist.session.paint_requested.emit(body, "pinStrength")
    artist.type("radius", 0.2)
    artist.click("hard")
    for vertex in (0, 2):
        artist.drag(0.9 * fallen[vertex] + 0.1 * fallen.mean(0))
    assert cmds.getMap(body, "pinStrength").tolist() == [1, 0, 1]
    artist.editor.player.cancel()
    artist.key(Qt.Key_Q)
    assert artist.view.drawn[0].mesh.points[0].tolist() == [-1, 1, 0]


def test_a_stroke_ends_when_its_mesh_changes_under_it(artist):
    sheet, plane = cmds.polyPlane(width=2, height=2)
    cmds.setAttr(f"{sheet}.rotateX", 90)
    artist.session.paint_requested.emit(dgsim.node(cmds.nCloth(sheet)), "bend")
    artist.drag((0, 0), (0.2, 0), release=False)
    assert artist.toolbox.paint_tool.is_dragging
    cmds.setAttr(f"{plane}.subdivisionsWidth", 4)
    artist.session.announce()
    QTest.mouseRelease(artist.view.canvas, Qt.LeftButton, pos=artist.pixel((0.4, 0)))
    assert cmds.getMap(sheet, "bend") is None and not artist.editor.messages


def test_a_fault_in_a_tool_is_reported_and_does_not_reach_qt(artist, monkeypatch):
    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: faults.append(kind))
    monkeypatch.setattr(artist.view.tool, "press", lambda event: 1 / 0)
    QTest.mouseClick(artist.view.canvas, Qt.LeftButton)
    assert faults == [ZeroDivisionError]
