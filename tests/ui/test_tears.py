"""Torn cloth and heat maps in the editor."""

import numpy as np
import pytest
from nodes.nucleus.break_scenes import ring, strands, weak_at
from nodes.nucleus.torn_outputs import APART, painted_sheet, shown
from ui.menu_driving import confirm, pick
from ui.test_player import LONG, catch_up, play_to_end, solved_in_place
from ui.view_driving import Artist, chosen, colour_at, marks

import dgsim
from dgsim import cmds
from dgsim.geometry.heat import HEAT
from dgsim.nodes.nucleus.waiting import patience
from dgsim.solver.simulator import Simulator
from dgsim_ui import menus, tools, viewport
from dgsim_ui.player import Player
from dgsim_ui.viewport.colouring import SOURCES, choices
from dgsim_ui.viewport.layers.bodies import PIN
from dgsim_ui.viewport.layers.constraints import LINK
from dgsim_ui.viewport.layers.proxies import SOURCE
from dgsim_ui.viewport.marks import Dots, Lines, Surface, rgb

COUNT = 81  # of the whole sheet's vertices


@pytest.fixture
def artist(editor_with, monkeypatch):
    """It looks down on a sheet that is solved in this process, and only when a test goes to a frame."""
    monkeypatch.setattr(Player, "_advance", lambda self: None)
    cloth = painted_sheet()
    found = Artist(editor_with(viewport, tools, menus))
    found.cloth, patience.worker = cloth, None
    found.view.camera.look("Top")
    found.view.camera.centre, found.view.camera.distance = (0.7, 0.0, 0.5), 3.0
    return found


def go_to(artist, frame):
    cmds.currentTime(frame)
    mesh = shown(frame)
    artist.view.display.forget_contents()
    artist.session.announce()
    return mesh


def a_split_vertex(torn):
    """The new point that is furthest from the vertex that it came from, and that vertex."""
    sources = torn.topology.sources
    new = np.linalg.norm(torn.points - torn.points[sources], axis=1).argmax()
    return new, sources[new]


def test_the_solvers_process_tears_and_measures_as_a_script_does_and_scrubbing_mends(editor_with, qtbot):
    cloth = painted_sheet(simulationData=True, damageStart=0.02)
    cmds.playbackOptions(maxTime=APART)
    editor = editor_with(viewport)
    editor.player.is_looping = False
    play_to_end(editor, qtbot)
    seen = {}
    for frame in (APART, 2, APART - 4.5, APART):
        editor.player.go_to(frame)
        catch_up(editor, qtbot)
        (drawn,) = viewport.of(editor).drawn
        assert drawn.triangles.max() + 1 == len(drawn.mesh.points)
        seen[frame] = drawn.mesh
    assert len(seen[2].points) == COUNT < len(seen[APART].points)
    assert np.array_equal(seen[APART].points, solved_in_place(APART))
    assert seen[APART].measures["damage"].tolist() == cmds.getAttr(f"{cloth}.damage")

    # An edit during play carries on from the torn state.
    cmds.playbackOptions(maxTime=APART + 30)
    editor.player.play()
    editor.session.run("setAttr", "nucleus1.gravity", 1)
    qtbot.waitUntil(lambda: cmds.currentTime(query=True) > APART + 3, timeout=LONG)
    editor.player.stop()
    assert len(viewport.of(editor).drawn[0].mesh.points) >= len(seen[APART].points)
    assert not [message for message in editor.messages if message.level == "error"]


def test_a_click_on_a_lip_selects_the_vertex_of_the_input(artist):
    torn = go_to(artist, APART)
    new, old = a_split_vertex(torn)
    artist.toolbox.selection.set_vertex_mode(True)
    artist.drag(torn.points[new])
    assert cmds.ls(selection=True) == [f"sheet.vtx[{old}]"]
    (drawn,) = artist.view.drawn
    assert {old, new} <= set(artist.view.display.picture(True).selected_vertices(drawn))
    artist.toolbox.selection.invert()
    assert np.flatnonzero(~chosen(COUNT)).tolist() == [old]
    artist.toolbox.selection.select_all()
    assert cmds.ls(selection=True) == [f"sheet.vtx[0:{COUNT - 1}]"]


def test_paint_on_a_lip_goes_to_the_input_and_the_torn_pose_stays_under_the_brush(artist):
    torn = go_to(artist, APART)
    new, old = a_split_vertex(torn)
    artist.toolbox.paint(dgsim.current_scene().node(artist.cloth), "friction")
    for name, value in {"radius": 0.04, "value": 0.25}.items():
        artist.toolbox.options.set(name, value)
    corners = torn.topology.indices.reshape(-1, 4)
    middle = torn.points[corners[(corners == new).any(1)][0]].mean(0)
    artist.drag(0.95 * torn.points[new] + 0.05 * middle)
    painted = np.array(cmds.getAttr(f"{artist.cloth}.frictionPerVertex"))
    assert len(painted) == COUNT and np.flatnonzero(painted < 1).tolist() == [old]
    (drawn,) = artist.view.drawn
    assert np.array_equal(drawn.mesh.points, torn.points)
    colours = artist.view.display.picture().vertex_colours[drawn.shape]
    assert np.array_equal(colours[new], colours[old]) and not np.array_equal(colours[new], colours[0])


def test_overlays_and_colourings_outlast_a_tear(artist):
    cmds.paintMap(artist.cloth, "mass", "replace", 2, vertices=[40])
    cmds.paintMap(artist.cloth, "thickness", "replace", 0.5, vertices=[40])
    cmds.constrain(
        "attach", "sheet.vtx[0]", cmds.polyCube(width=0.1, height=0.1, depth=0.1)[0], strength=0.01
    )
    cmds.setAttr(f"{artist.cloth}.solverDisplay", "Weighting")
    display = artist.view.display
    display.overlays |= {"Thickness", "Sources"}
    torn, view = go_to(artist, APART), artist.view
    sources = torn.topology.sources
    masses, pins = (dots for dots in marks(view, Dots) if np.ndim(dots.colour) == 2)
    assert len(pins.points) == 18 and np.allclose(pins.colour, PIN)
    assert len(masses.points) == len(sources) > COUNT
    assert [len(it.points) for it in marks(view, Surface) if it.opacity < 1] == [len(sources)] * 2
    assert len(marks(view, Lines, SOURCE)[0].points) == COUNT and marks(view, Lines, LINK)

    picture = display.picture()
    (drawn,) = picture.cloths
    found = {(it.kind, it.name): SOURCES[it.kind].values(picture, drawn, it.name) for it in choices(picture)}
    assert {len(values) for values in found.values()} == {len(sources)}
    assert np.array_equal(found["Map", "mass"] > 1, sources == 40)
    assert np.array_equal(found["Point Attribute", "wear"], shown(1).topology.attributes["wear"][sources])
    assert found["Stretch", ""].max() < 30  # though the gap is wider than an edge is long


def test_a_loop_that_has_broken_and_so_is_renumbered_shows_its_pin_and_selection_in_place(artist):
    cmds.delete("sheet")
    cmds.setAttr("nucleus1.gravity", 9.8)
    weak_at(strands([ring()], cyclic=True, pinPoints="Roots", stretchStiffness=200), [5], 16, 1e-4)
    cmds.select("rope.cv[0]")
    cmds.currentTime(4)
    assert not np.allclose(cmds.points("rope")[0], ring()[0], atol=0.01)
    artist.view.display.forget_contents()
    (pins,), (drawn,) = marks(artist.view, Dots), artist.view.drawn
    selected = drawn.mesh.points[artist.view.display.picture().selected_vertices(drawn)]
    assert np.allclose([pins.points, selected], ring()[0], atol=1e-6)


def test_export_refuses_pc2_before_it_simulates(artist, monkeypatch, tmp_path):
    monkeypatch.setattr(Player, "simulate_to", lambda *_: pytest.fail("it began to simulate"))
    dialog = pick(artist.editor, "File/Export")
    confirm(dialog, path=tmp_path / "shot.pc2")
    assert (
        f"{artist.cloth}.tearing is on" in dialog.error.text()
        and "USD, Alembic or OBJ" in dialog.error.text()
    )


def test_choosing_a_heat_map_redraws_a_paused_frame_and_solves_none(artist, monkeypatch):
    cmds.select("sheet")
    pick(artist.editor, "nCloth/Simulation Data/Measure")
    mesh = go_to(artist, 3)
    solved, step = [], Simulator.step
    monkeypatch.setattr(Simulator, "step", lambda *given: solved.append(given) or step(*given))
    place, view = mesh.points[40] + (0.01, 0, 0.01), artist.view
    material, ramp = colour_at(view, place), np.array([rgb(colour) for colour in HEAT])

    def nearest_of_the_ramp():
        artist.session.announce()
        assert view.display.contents.is_final
        colour = colour_at(view, place)
        return np.linalg.norm(ramp / ramp.max(1, keepdims=True) - colour / colour.max(), axis=1).argmin()

    for name in ("Strain", "Stress"):
        pick(artist.editor, f"nCloth/Simulation Data/Show {name}")
        for share, stop in ((1, 4), (0.5, 2), (0.01, 0)):
            top = float(mesh.measures[name.lower()][40]) / share
            artist.session.run("setAttr", f"{artist.cloth}.{name.lower()}Max", top)
            assert nearest_of_the_ramp() == stop
    pick(artist.editor, "nCloth/Simulation Data/Show Damage")
    assert nearest_of_the_ramp() == 0
    pick(artist.editor, "nCloth/Simulation Data/Show Material")
    assert np.array_equal(colour_at(view, place), material)
    cmds.getAttr("nucleus1.substepsTaken")  # which waits for all that is missing
    assert not solved
    go_to(artist, 4)
    assert len(solved) == 1
