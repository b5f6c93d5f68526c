"""Smoke in the editor."""

import numpy as np
import pytest
from pyro.smoke_scenes import box, same_bytes, source
from ui.menu_driving import confirm, pick, replay
from ui.test_menus import described
from ui.test_player import LONG, play_to_end
from ui.view_driving import colour_at

from dgsim import cmds
from dgsim.geometry.fog import SMOKE_DEPTH
from dgsim.nodes.nucleus.waiting import patience
from dgsim_ui import menus, viewport
from dgsim_ui.lists.entries import list_entries
from dgsim_ui.player import Player
from dgsim_ui.viewport.layers.smoke import BOX, SOURCE
from dgsim_ui.viewport.marks import Lines, Slices


@pytest.fixture
def view(editor_with, monkeypatch):
    """Its scene is solved in this process, and only when a test goes to a frame."""
    monkeypatch.setattr(Player, "_advance", lambda self: None)
    editor = editor_with(viewport)
    patience.worker = None
    editor.resize(300, 260)
    view = viewport.of(editor)
    view.display.overlays -= {"Grid"}
    return view


def still_smoke(view, **values):
    """A block of it, 0.5 across, in the upper right of the box."""
    box(useColor=True)
    source(volumeShape="Box", translate=(0.25, 0.75, 0), scale=(0.5,) * 3, temperature=0, **values)
    cmds.currentTime(2)
    view.camera.look("Front")
    view.camera.centre, view.camera.distance = (0.0, 0.5, 0.0), 2.5
    return cmds.volume()


def lines(view, colour):
    found = [mark for mark in view.display.marks() if isinstance(mark, Lines) and mark.colour == colour]
    points = np.vstack([mark.points for mark in found])
    return points.min(0), points.max(0)


def test_smoke_is_where_the_volume_has_it_and_dims_by_its_depth_up_to_a_mesh(view):
    depth = still_smoke(view, density=3, color=(0, 0, 0)).dense("density").max() * SMOKE_DEPTH * 0.5
    wall = cmds.polyPlane(width=2, height=2)[0]
    for z, share in ((-0.4, 1), (0, 0.5), (0.4, 0)):
        cmds.xform(wall, rotation=(90, 0, 0), translation=(0, 0.5, z))
        clear = colour_at(view, (-0.25, 0.75, 0))
        assert np.array_equal(colour_at(view, (0.25, 0.25, 0)), clear)
        np.testing.assert_allclose(
            colour_at(view, (0.25, 0.75, 0)) / clear, np.exp(-depth * share), atol=0.04
        )


def test_it_has_its_colour_from_every_side_and_can_be_turned_off(view):
    still_smoke(view, density=24, color=(0, 0, 1))
    for view.camera.yaw, view.camera.pitch in ((0, 0), (130, 35), (0, 90), (-45, -20)):
        red, _, blue = colour_at(view, (0.25, 0.75, 0))
        assert blue > 0.6 > 0.05 > red
    view.display.overlays -= {"Smoke"}
    assert colour_at(view, (0.25, 0.75, 0))[0] > 0.2


def test_the_box_and_the_source_show_even_with_the_simulation_off_and_are_framed(view):
    still_smoke(view)
    cmds.select(clear=True)
    view.camera.centre = (9.0, 9.0, 9.0)
    view.frame()
    np.testing.assert_allclose(view.camera.centre, (0, 0.5, 0), atol=1e-6)
    for is_on in (True, False):
        view.window().player.set_simulating(is_on)
        np.testing.assert_allclose(lines(view, BOX), [(-0.5, 0, -0.5), (0.5, 1, 0.5)], atol=1e-6)
        np.testing.assert_allclose(lines(view, SOURCE), [(0, 0.5, -0.25), (0.5, 1, 0.25)], atol=1e-6)
        assert any(isinstance(mark, Slices) for mark in view.display.marks()) == is_on


def test_the_last_frame_stands_in_while_smoke_catches_up(view):
    last = still_smoke(view)
    cmds.currentTime(9)
    contents = view.display.contents
    assert contents.lagging_frame == 2
    assert [same_bytes(last, shown) for shown in contents.volumes.values()] == [True]


def test_smoke_is_made_played_and_exported_from_the_menus(editor_with, qtbot, tmp_path):
    editor = editor_with(viewport, menus)
    editor.action("File/Export Volumes").trigger()
    assert "no smoke" in editor.messages[-1].text
    editor.session.run("playbackOptions", minTime=11, maxTime=14)
    confirm(pick(editor, "Smoke/Create Pyro", options=True), resolution=8)
    pick(editor, "Smoke/Create Source"), pick(editor, "Smoke/Create Source")
    rows = [(entry.text, entry.icon) for entry in list_entries(editor.session)]
    assert rows[1:] == [("pyro1", "pyro"), ("pyroSource1", "source"), ("pyroSource2", "source")]
    assert cmds.getAttr("nucleus1.startFrame") == 11

    editor.player.is_looping = False
    play_to_end(editor, qtbot)
    contents = viewport.of(editor).display.contents
    (played,) = contents.volumes.values()
    assert (contents.is_final, played.dense("density").max() > 0.1) == (True, True)

    confirm(pick(editor, "File/Export Volumes"), path=tmp_path / "s.vdb")
    qtbot.waitUntil((tmp_path / "s.0014.vdb").exists, timeout=LONG)
    dialog = pick(editor, "File/Export Volumes")
    confirm(dialog, path=tmp_path / "s.vdb")
    assert dialog.isVisible()  # it asks before it replaces them
    dialog.close()
    written, made = (tmp_path / "s.0014.vdb").read_bytes(), described()
    patience.worker = None
    replay(editor)
    assert ((tmp_path / "s.0014.vdb").read_bytes(), described()) == (written, made)


def test_the_menu_couples_bodies_with_the_gas(editor_with):
    editor = editor_with(menus)
    cloth = cmds.nCloth(cmds.polyPlane()[0])
    for item, is_on in (("Interact With Smoke", True), ("Ignore Smoke", False)):
        pick(editor, f"Smoke/{item}")
        assert cmds.getAttr(f"{cloth}.pyroInteraction") == is_on


def test_a_box_that_cannot_be_simulated_shows_with_its_error(view):
    box(8)
    cmds.setAttr("pyro1.rotateY", 45)
    cmds.select(clear=True)
    assert ["is turned" in failure.text for failure in view.display.contents.failures] == [True]
    np.testing.assert_allclose(lines(view, BOX)[1], (0.5**0.5, 1, 0.5**0.5), atol=1e-6)


def test_an_edit_during_play_is_previewed_and_then_simulated_truly(editor_with, qtbot):
    box(8), source(temperature=0)
    cmds.playbackOptions(maxTime=500)
    editor = editor_with(viewport)
    display = viewport.of(editor).display

    def peak():
        return max(shown.fields["density"].max(initial=0) for shown in display.contents.volumes.values())

    editor.player.play()
    qtbot.waitUntil(lambda: editor.session.graph.time > 4, timeout=LONG)
    editor.session.run("setAttr", "pyroSource1.density", 0)
    qtbot.waitUntil(lambda: display.contents.is_preview, timeout=LONG)
    assert peak() > 0.1
    editor.player.stop()
    editor.player.go_to(3)
    qtbot.waitUntil(lambda: display.contents.is_final, timeout=LONG)
    assert peak() == 0
