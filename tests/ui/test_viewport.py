"""The viewport's camera and what it shows of meshes, checked in the pixels that OpenGL draws."""

import sys
import threading

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import set_all
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel
from ui.view_driving import colour_at, frame_of, marks

import dgsim
from dgsim import DgsimError, cmds
from dgsim.geometry.surface import vertex_normals
from dgsim.nodes.nucleus.waiting import patience
from dgsim_ui import viewport
from dgsim_ui.player import Player
from dgsim_ui.reading import Reading
from dgsim_ui.viewport.camera import VIEWS, Camera
from dgsim_ui.viewport.colouring import RAMP, Colouring
from dgsim_ui.viewport.layers import cache_usage, constraints
from dgsim_ui.viewport.layers.bodies import CROSSING, PIN
from dgsim_ui.viewport.layers.constraints import LINK
from dgsim_ui.viewport.layers.field_volumes import FieldVolumes
from dgsim_ui.viewport.layers.forces import arrows
from dgsim_ui.viewport.layers.heads_up import status_lines
from dgsim_ui.viewport.layers.meshes import SELECTED_VERTEX
from dgsim_ui.viewport.marks import Dots, Lines, Surface, rgb

ALT, BUTTONS = Qt.KeyboardModifier.AltModifier, Qt.MouseButton
MAGENTA = (1.0, 0.0, 1.0)


@pytest.fixture
def editor(editor_with, monkeypatch):
    """Its player simulates nothing, so no process is started."""
    monkeypatch.setattr(Player, "_advance", lambda self: None)
    editor = editor_with(viewport)
    patience.worker = None
    editor.resize(420, 340)
    return editor


@pytest.fixture
def view(editor, qtbot):
    view = viewport.of(editor)
    qtbot.waitUntil(lambda: view.camera.width == 420 and view.canvas.updatesEnabled())
    return view


def sheet(name="sheet", height=1.0):
    """Level, 1 across, with 5 by 5 vertices."""
    name = cmds.polyPlane(name=name, width=1, height=1, subdivisionsX=4, subdivisionsY=4)[0]
    cmds.setAttr(f"{name}.translateY", height)
    return name


def drag(qtbot, view, button, offset, modifier=ALT):
    start = QPoint(200, 150)
    qtbot.mousePress(view.canvas, button, modifier, start)
    qtbot.mouseMove(view.canvas, start + offset)
    qtbot.mouseRelease(view.canvas, button, modifier, start + offset)


@pytest.mark.parametrize("name", VIEWS)
def test_a_ray_a_projection_and_the_matrices_agree(name):
    camera, point = Camera(centre=(1, 2, 3), distance=7), np.array([1.4, 1.1, 3.3])
    camera.look(name)
    x, y, depth = camera.project(point)[0]
    origin, direction = camera.ray(x, y)
    assert np.cross(point - origin, direction) == pytest.approx(0, abs=1e-9) and depth > 0
    clip = camera.projection_matrix() @ camera.view_matrix() @ [*point, 1]
    assert clip[:2] / clip[3] == pytest.approx([x / 320 - 1, 1 - y / 240]) and abs(clip[2]) < clip[3]
    assert camera.project(point + camera.axes[0] * camera.pixel_size(point))[0, 0] == pytest.approx(x + 1)


def test_the_mouse_moves_the_camera_as_in_maya_and_leaves_the_rest_to_the_tool(view, qtbot):
    heard = []

    class Tool:
        def __getattr__(self, name):
            return lambda event: name != "paint" and not heard.append(name)

    view.tool, camera = Tool(), view.camera
    centre, eye, distance = np.array(camera.centre), camera.eye, camera.distance
    drag(qtbot, view, BUTTONS.LeftButton, QPoint(40, 30))
    assert camera.eye[1] > eye[1] and camera.eye[0] < eye[0]
    assert np.linalg.norm(camera.eye - centre) == pytest.approx(distance)
    drag(qtbot, view, BUTTONS.MiddleButton, QPoint(40, 30))
    assert camera.project(centre)[0, :2] == pytest.approx([camera.width / 2 + 40, camera.height / 2 + 30])
    drag(qtbot, view, BUTTONS.RightButton, QPoint(40, 0))
    nearer, place = camera.distance, QPointF(9, 9)
    turn = QPoint(), QPoint(0, -120), BUTTONS.NoButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(view.canvas, QWheelEvent(place, place, *turn, Qt.ScrollPhase.NoScrollPhase, False))
    assert nearer < distance and camera.distance > nearer
    assert not {"press", "release"} & set(heard)
    heard.clear()
    eye = camera.eye
    drag(qtbot, view, BUTTONS.LeftButton, QPoint(40, 30), Qt.KeyboardModifier.NoModifier)
    qtbot.keyPress(view.canvas, Qt.Key.Key_J)
    assert heard == ["press", "move", "release", "key"] and np.array_equal(camera.eye, eye)


def test_framing_isolating_and_hiding(editor, view, qtbot):
    low, high = sheet("low", 0), sheet("high", 30)

    def share_of_view(name):
        pixels = view.camera.project(cmds.points(name))[:, :2] / (view.camera.width, view.camera.height)
        return np.ptp(pixels, axis=0).max() if ((pixels > 0) & (pixels < 1)).all() else 0

    qtbot.keyClick(view.canvas, Qt.Key.Key_F)
    assert share_of_view(high) > 0.7 and share_of_view(low) == 0
    qtbot.keyClick(view.canvas, Qt.Key.Key_A)
    assert 0 < share_of_view(high) < 0.2 and share_of_view(low) > 0
    cmds.select(f"{low}.vtx[0]")
    qtbot.keyClick(view.canvas, Qt.Key.Key_F)
    assert view.camera.centre == pytest.approx(cmds.points(low)[0])

    view.isolate([dgsim.node(cmds.nCloth(high))])
    assert [drawn.shape.parent.name for drawn in view.drawn] == [high] and not view.locators
    cmds.delete(high, "nCloth1")
    editor.session.announce()
    assert view.isolated is None
    assert [drawn.shape.parent.name for drawn in view.drawn] == [low]
    cmds.setAttr(f"{low}.visibility", False)
    assert view.drawn == []


def test_a_mesh_is_drawn_where_it_is_at_each_time_on_both_sides_and_in_wire(editor, view, qtbot):
    name = sheet()
    for frame, x in ((1, 0), (2, 3)):
        cmds.setKeyframe(f"{name}.translateX", time=frame, value=x)
    editor.action("Display/Grid").trigger()
    view.frame()
    inside, empty, triangles = (0.125, 1, 0.125), frame_of(view)[0, 0], view.drawn[0].triangles
    for pitch in (-50, 50):
        view.camera.pitch = pitch
        assert (colour_at(view, inside) > empty + 0.1).all()
    qtbot.keyClick(view.canvas, Qt.Key.Key_4)
    assert np.array_equal(colour_at(view, inside), empty)  # which lies on a quad's diagonal
    assert (frame_of(view) != empty).any() and len(marks(view, Lines)[0].indices) == 40
    qtbot.keyClick(view.canvas, Qt.Key.Key_5)
    cmds.currentTime(2)
    assert (frame_of(view) == empty).all()
    assert view.drawn[0].triangles is triangles
    assert np.array_equal(view.drawn[0].mesh.points, cmds.points(name))
    assert view.grab_frame(33, 21).shape == (21, 33, 3)
    assert editor.settings.value("viewport/Grid", type=bool) is False


def test_normals_are_smooth_but_keep_a_cube_sharp_and_selection_shows_only_on_screen(view):
    ball = cmds.polySphere()[0]
    cmds.polyCube()
    drawn = view.drawn[0]
    assert drawn.normals == pytest.approx(vertex_normals(drawn.mesh.points, drawn.triangles), abs=1e-5)
    assert np.abs(marks(view, Surface)[1].normals).max(axis=1) == pytest.approx(1)
    cmds.select(clear=True)
    plain, on_screen = frame_of(view), view.canvas.grabFramebuffer()
    for selection in (ball, f"{ball}.vtx[200:300]"):
        cmds.select(selection)
        assert view.canvas.grabFramebuffer() != on_screen and np.array_equal(frame_of(view), plain)
    chosen = [mark for mark in view.display.marks() if mark.colour is SELECTED_VERTEX]
    assert chosen[-1].indices.tolist() == list(range(200, 301))


def test_a_fine_mesh_looks_the_same_in_play_when_it_has_no_normals(view):
    cmds.polySphere(subdivisionsX=200, subdivisionsY=100)
    view.frame()
    view.camera.dolly(-100, 0)
    still, playing = (view.display.marks(is_playing=is_playing)[:1] for is_playing in (False, True))
    assert still[0].normals is not None and playing[0].normals is None
    still, playing = (view.canvas.picture(view.camera, each) / 255 for each in (still, playing))
    assert still.std() > 0.1 and np.abs(still - playing).mean() < 0.005


def test_pins_thickness_and_solver_display(editor, view):
    name = sheet()
    cloth, points = cmds.nCloth(name), cmds.points(name)
    pin = cmds.pin(cloth, [0, 4])
    view.frame()
    assert colour_at(view, points[4]) == pytest.approx(PIN, abs=0.02)
    cmds.setAttr(f"{pin}.strength", 0)
    assert colour_at(view, points[4]) != pytest.approx(PIN, abs=0.2)

    cmds.setAttr(f"{cloth}.displayColor", *MAGENTA)
    cmds.setAttr(f"{cloth}.thickness", 0.1)
    cmds.setAttr(f"{cloth}.selfCollideWidthScale", 3)
    shares = np.linspace(0, 1, 25)
    cmds.setMap(cloth, "thickness", shares)

    def shells():
        return np.array(sorted((mark.points[:, 1] - 1).tolist() for mark in marks(view, Surface, MAGENTA)))

    assert not len(shells())
    for mode, thickness in ((1, 0.1), (2, 0.3)):
        cmds.setAttr(f"{cloth}.solverDisplay", mode)
        assert shells() == pytest.approx(np.outer([-thickness, thickness], shares), abs=1e-6)
    for mode, count in ((5, 56), (6, 40)):  # all the triangles' edges, and those inside
        cmds.setAttr(f"{cloth}.solverDisplay", mode)
        assert len(marks(view, Lines, MAGENTA)[0].indices) == count
    cmds.setAttr(f"{cloth}.solverDisplay", 7)
    cmds.setMap(cloth, "mass", 1 + shares)
    assert marks(view, Dots)[0].colour == pytest.approx(np.outer((1 + shares) / 2, MAGENTA))
    editor.action("Display/Thickness").trigger()
    assert shells()[1] == pytest.approx(0.1 * shares, abs=1e-6)

    collider = cmds.nRigid(sheet("table", 0))
    editor.action("Display/Thickness").trigger()
    cmds.setAttr(f"{collider}.displayColor", *MAGENTA)
    cmds.setAttr(f"{collider}.solverDisplay", 1)
    assert shells()[1] + 1 == pytest.approx(cmds.getAttr(f"{collider}.thickness"), abs=1e-6)


def links(view):
    return np.concatenate([np.zeros((0, 3)), *(mark.points for mark in marks(view, Lines, LINK))]).reshape(
        -1, 2, 3
    )


def test_links_join_what_the_solver_joins_and_follow_their_target(editor, view):
    name, rail = sheet(), sheet("rail", 2)
    cloth, points = cmds.nCloth(name), cmds.points(name)
    for frame, x in ((1, 0), (2, 0.5)):
        cmds.setKeyframe(f"{rail}.translateX", time=frame, value=x)
    editor.player.set_simulating(False)
    attach = cmds.constrain("attach", f"{name}.vtx[6:8]", rail)
    for frame, x in ((1, 0), (2, 0.5)):
        cmds.currentTime(frame)
        assert links(view) == pytest.approx(
            np.stack([points[6:9], points[6:9] + np.array([x, 1, 0])], axis=1)
        )
    cmds.delete(attach)
    spring = cmds.force("sySpring", cloth, vertices=[0, 24])
    assert links(view) == pytest.approx(points[None, [0, 24]])
    cmds.setAttr(f"{spring}.active", False)
    cmds.constrain("transform", f"{name}.vtx[0:4]")
    assert links(view)[:, 0] == pytest.approx(points[:5])
    assert links(view)[:, 1] == pytest.approx(np.tile(points[:5].mean(axis=0), (5, 1)))
    cmds.setAttr("dynamicConstraintShape1.displayConnections", False)
    assert not len(links(view))


def test_links_that_take_long_to_pair_are_drawn_when_they_are_ready(view, qtbot, monkeypatch):
    ready, pair = threading.Event(), constraints._paired
    monkeypatch.setattr(constraints, "_paired", lambda *given: ready.wait(60) and pair(*given))
    name = sheet()
    cmds.nCloth(name)
    cmds.constrain("stitch", f"{name}.vtx[0:4]", f"{name}.vtx[20:24]")

    def are_drawn():
        return any(mark.colour is LINK for mark in view.display.marks())

    assert not are_drawn()
    ready.set()
    qtbot.waitUntil(are_drawn, timeout=30_000)


def test_forces_point_the_way_that_they_act_and_the_ground_lies_where_it_is(editor, view):
    cloth = cmds.nCloth(sheet())
    field = cmds.force("airField", cloth, direction=(1, 0, 0), inheritRotation=True, magnitude=-2)
    cmds.setAttr(f"{field}.rotateZ", 90)
    cmds.setAttr(f"{field}.translate", 1, 2, 3)
    cmds.force("syWind", cloth, wind=(0, 0, 4))
    found = [(*arrow.start, *np.sign(arrow.direction.round(6))) for arrow in arrows(view.display.picture())]
    assert np.array(found) == pytest.approx(
        np.array([(0, 0, 0, 0, -1, 0), (1, 2, 3, 0, -1, 0), (0, 1, 0, 0, 0, 1)])
    )
    assert [node.name for node, _ in view.locators] == ["nucleus1", field]

    editor.action("Display/Grid").trigger()
    editor.action("Display/View/Front").trigger()
    view.frame()
    cmds.setAttr("nucleus1.planeOrigin", 0, 0.8, 0)
    before = frame_of(view)
    cmds.setAttr("nucleus1.usePlane", True)
    rows = np.flatnonzero((frame_of(view) != before).any(axis=(1, 2)))
    assert rows.mean() == pytest.approx(view.camera.project((0, 0.8, 0))[0, 1], abs=1.5)


@pytest.mark.parametrize("shape", ["Cube", "Sphere", "Cylinder", "Cone", "Torus"])
def test_a_fields_volume_is_drawn_where_the_field_ends(view, shape):
    field = cmds.createNode("gravityField")
    settings = {"direction": (0, -1, 0), "translate": (1, 2, 3), "rotate": (20, 30, 40), "scale": (1, 2, 3)}
    set_all(field, volumeShape=shape, volumeOffset=(0.5, 0, 0), volumeSweep=200, **settings)
    (lines,) = FieldVolumes().marks(view.display.picture())
    # Of tiny triangles round each of some points of the outline, the field moves some and not all.
    scatter = np.random.default_rng(0).normal(0, 0.02, (200, 3))
    places = lines.points[:: len(lines.points) // 8 + 1, None] + scatter
    corners = places.reshape(-1, 1, 3) + 1e-3 * np.eye(3)
    mesh = cmds.createMesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3))
    set_all(cloth := cmds.nCloth(mesh), selfCollide=False, ignoreSolverGravity=True)
    cmds.connectDynamic(cloth, fields=field)
    cmds.currentTime(2)
    has_moved = (cmds.points(mesh)[::3, 1] < corners[:, 0, 1] - 1e-5).reshape(len(places), -1)
    assert has_moved.any(1).all() and not has_moved.all(1).any()


def test_cache_usage_labels_a_cloth(view, monkeypatch):
    cloth, labels = cmds.nCloth(cmds.polyPlane()[0]), []
    monkeypatch.setattr(cache_usage, "draw_plate", lambda painter, box, text: labels.append(text))
    for values in ({}, {"cacheUsage": 1}, {"positions": cmds.points(cloth), "playFromCache": True}):
        set_all(cloth, **values)
        view.grab()
    assert list(dict.fromkeys(labels)) == ["simulated", "cached"]


def choose_colouring(editor, title):
    menu = editor.menu("Display/Colour By")
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == title).trigger()
    return viewport.of(editor).display.picture().colours


def test_colouring_by_each_kind_of_value(editor, view):
    square, ramp = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float), np.array([0, 0, 1, 1.0])
    paint = np.eye(4, 3)
    name = cmds.createMesh(square, [[0, 1, 2, 3]], attributes={"a&b": ramp * 7 - 2}, colorSets={"dye": paint})
    cmds.animatePoints(name, [square, square * (1, 1.5, 1)])
    cloth = cmds.nCloth(name)
    cmds.setMap(cloth, "friction", ramp)
    cmds.setVertexGroup(name, "<b>top", [2, 3])
    editor.player.set_simulating(False)
    cmds.setAttr("nucleus1.enable", False)
    shape, ends = view.drawn[0].shape, np.array([rgb(RAMP[0]), rgb(RAMP[-1])])
    for title, limits in (("friction", (0, 1)), ("<b>top", (0, 1)), ("a&&b", (-2, 5))):
        colours = choose_colouring(editor, title)
        assert colours.limits == limits and colours.by_shape[shape] == pytest.approx(ends[[0, 0, 1, 1]])
    assert choose_colouring(editor, "dye").by_shape[shape] == pytest.approx(paint)
    cmds.currentTime(2)
    assert choose_colouring(editor, "Stretch").limits == (0, 50)
    assert choose_colouring(editor, "Speed").limits == (0, 15)  # the top edge moves at 12 units/s

    view.display.colouring = Colouring("Map", "friction")
    view.camera.look("Front")
    view.frame()
    assert colour_at(view, (0.5, 1.48, 0)) == pytest.approx(ends[1], abs=0.1)
    view.set_preview(shape, 1 - ramp, "brush")
    assert view.display.picture().colours.by_shape[shape] == pytest.approx(ends[[1, 1, 0, 0]])
    view.set_preview(shape, None)
    assert view.display.picture().colours.title == "Map: friction"


def test_cloth_that_is_behind_stale_or_failing_says_so_and_stays_on_show(editor, view, monkeypatch):
    name = sheet()
    pin, points = cmds.pin(cmds.nCloth(name), [0]), cmds.points(name)
    cmds.currentTime(50)
    assert [text for text, _ in status_lines(view.display.contents)] == [
        "Cloth is catching up: showing frame 1"
    ]
    with monkeypatch.context() as patch:
        read = editor.session.read_nearest
        patch.setattr(editor.session, "read_nearest", lambda plug: Reading(read(plug).value, is_preview=True))
        editor.player.reached.emit()
        assert [text[:13] for text, _ in status_lines(view.display.contents)] == ["Stale preview"]
    cmds.setAttr(f"{pin}.vertices", [99])
    (failure,) = view.display.contents.failures
    assert "holds 99" in failure.text and np.array_equal(view.drawn[0].mesh.points, points)
    picture = view.canvas.grab().toImage()
    x, y, _ = view.camera.project(points.mean(axis=0))[0]
    assert picture.pixelColor(int(x) - 5, int(y)).name() == "#ff7b72"


def test_crossings_are_marked_where_the_solver_finds_them(view):
    name, blade = sheet(), sheet("blade", 1.03)
    cmds.setAttr(f"{blade}.rotate", 20, 10, 70)
    cmds.nCloth(name)
    cmds.nRigid(blade)
    with pytest.warns(dgsim.DgsimWarning, match="cross"):
        found = cmds.crossings()
    expected = [cmds.points(it.partition(".")[0])[int(it.partition("[")[2][:-1])] for it in found]
    assert found and np.array_equal(
        np.concatenate([it.points for it in marks(view, Dots, CROSSING)]), expected
    )


@pytest.mark.parametrize("fault", ["offscreen", "PyOpenGL"])
def test_without_opengl_it_says_why_and_still_answers(editor_with, monkeypatch, fault):
    if fault == "offscreen":
        monkeypatch.setattr(QGuiApplication, "platformName", lambda: "offscreen")
    else:
        monkeypatch.setitem(sys.modules, "OpenGL", None)
    editor, name = editor_with(viewport), sheet()
    view = viewport.of(editor)
    assert view.canvas is None and fault in view.findChild(QLabel, "no_opengl").text()
    for path in ("Frame Selection", "Wireframe", "Pins"):
        editor.action(f"Display/{path}").trigger()
    assert [drawn.shape.parent.name for drawn in view.drawn] == [name] and not editor.messages
    with pytest.raises(DgsimError, match=fault):
        view.grab_frame(8, 8)


def test_a_large_mesh_has_nearly_its_true_normals_in_play(view):
    cmds.polySphere(subdivisionsX=60, subdivisionsY=50)
    view.frame()
    surface = view.display.marks(is_playing=True)[0]
    unit = surface.normals / np.linalg.norm(surface.normals, axis=1, keepdims=True)
    errors = np.degrees(np.arcsin(np.linalg.norm(np.cross(unit, surface.points), axis=1)))
    assert errors.mean() < 1 and errors.max() < 2 * 180 / 50 and (unit * surface.points).sum(axis=1).min() > 0


def test_the_screen_ends_on_the_last_of_quick_edits_and_resizes(editor, view, qtbot):
    ball = cmds.polySphere()[0]
    cmds.select(clear=True)
    view.frame()
    for step in range(1, 7):
        cmds.setAttr(f"{ball}.translateY", 0.2 * step)
        editor.resize(420 + 10 * (step // 2), 340)
        qtbot.wait(3)

    qtbot.waitUntil(lambda: view.camera.width == 450)
    wanted = frame_of(view)

    def is_on_screen():
        screen = editor.screen().grabWindow(view.canvas.winId()).toImage()
        pixels = np.array(screen.constBits()).reshape(screen.height(), screen.width(), 4)[..., 2::-1] / 255
        return (
            pixels.shape == wanted.shape and (np.abs(pixels - wanted)[:170].max(axis=2) > 0.1).mean() < 0.01
        )

    assert (wanted[:170].max(axis=2) > 0.4).mean() > 0.03
    qtbot.waitUntil(is_on_screen)
