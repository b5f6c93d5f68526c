"""Curves, strands and soft bodies in the editor. Only the broken rope is simulated."""

import numpy as np
import pytest
from ui.menu_driving import confirm, pick, replay
from ui.view_driving import chosen, frame_of, marks

import dgsim
from dgsim import cmds
from dgsim_ui.lists.entries import list_entries
from dgsim_ui.viewport.layers.constraints import LINK
from dgsim_ui.viewport.layers.proxies import PROXY, SOURCE
from dgsim_ui.viewport.marks import Lines, Ribbons, Surface

# Five upright strands of eleven points, from x = -1 to 1.
FENCE = np.stack(np.broadcast_arrays(np.linspace(-1, 1, 5)[:, None], np.linspace(1, -1, 11), 0), axis=-1)


def test_the_menus_make_each_kind_and_the_lists_name_it(artist):
    editor = artist.editor
    pick(editor, "Create/Rope")
    confirm(pick(editor, "nCloth/Make Strands"), preset="Cable")
    pick(editor, "Create/Cube")
    pick(editor, "nCloth/Make Strands")
    assert "Select curves" in editor.messages[-1].text
    pick(editor, "nCloth/Make Soft Body")
    editor.session.run("select", "pCube1.vtx[0:2]")
    pick(editor, "Create/Hair")
    confirm(pick(editor, "nCloth/Make Strands"), preset="Hair")
    editor.session.run("select", "rope1.cv[0]")
    pick(editor, "Constraints/Pin")
    editor.session.run("select", "pCube1", editor.session.run("createRope", 0.5, name="bone"))
    pick(editor, "Constraints/Skeleton")
    replay(editor)
    assert cmds.listConnections("nSoftBodyShape1.skeleton") == ["bone"]
    rows = [(entry.text, entry.icon) for entry in list_entries(editor.session) if entry.node][1:]
    assert rows == [("rope1", "strands"), ("pin1", "pin"), ("pCube1", "soft body"), ("hair1", "strands")]
    assert [len(cmds.getAttr(f"nStrandsShape{k}.currentState").pins) for k in (1, 2)] == [1, 1]
    assert "cmds.nStrands('rope1', preset='Cable')" in editor.session.script


@pytest.mark.parametrize(("points", "kind"), [(10, Surface), (5000, Ribbons)])
def test_a_strand_is_drawn_as_wide_as_it_is_and_round(artist, points, kind):
    view = artist.view
    view.display.overlays.clear()
    empty = frame_of(view)
    cmds.createCurves([np.linspace((0, -1, 0), (0, 1, 0), points)], width=0.4)
    assert len(marks(view, kind)) == 1
    row, background = (frame[view.camera.height // 2, :, 0] for frame in (frame_of(view), empty))
    across = row[np.abs(row - background) > 0.02]
    assert len(across) == pytest.approx(0.4 / view.camera.pixel_size((0, 0, 0)), abs=3)
    assert across[len(across) // 3] > across[-3] + 0.15 and across[len(across) // 3] > across[2]


@pytest.mark.parametrize(("radius", "kind"), [(0.05, Surface), (0.002, Ribbons)])
def test_a_broken_rope_is_drawn_in_two_pieces_and_whole_again_before_its_break(artist, radius, kind):
    view = artist.view
    view.display.overlays.clear()
    empty = frame_of(view)
    body = cmds.nStrands(cmds.createCurves([np.linspace((0, 1, 0), (0, -0.4, 0), 29)], name="rope"))
    for name, value in {"radius": radius, "pinPoints": "Roots", "breakage": True}.items():
        cmds.setAttr(f"{body}.{name}", value)
    cmds.setMap(body, "breakStrain", np.arange(29) != 14)
    cmds.select(clear=True)

    def pieces_drawn(frame):
        cmds.currentTime(frame)
        cmds.points("rope")
        is_drawn = (np.abs(frame_of(view) - empty) > 0.02).any(axis=(1, 2))
        assert len(marks(view, kind)) == 1
        return np.count_nonzero(np.diff(is_drawn.astype(int), prepend=0) > 0)

    assert [pieces_drawn(frame) for frame in (1, 7, 1)] == [1, 2, 1]


def test_software_draws_a_share_of_a_dense_groom_until_the_camera_rests(artist):
    cmds.growHair(cmds.polySphere()[0], count=3000, segments=15)
    display = artist.view.display

    def strands_drawn(is_slow):
        (ribbons,) = (mark for mark in display.marks(is_slow=is_slow) if isinstance(mark, Ribbons))
        return len(ribbons.indices) // 30

    for is_slow, moving in ((False, 3000), (True, 1500)):
        artist.view.camera.tumble(5, 0)
        assert (strands_drawn(is_slow), display.is_unfinished) == (moving, is_slow)
        assert strands_drawn(is_slow) == 3000


def test_strands_are_picked_between_their_points_and_painted_across(artist):
    body = cmds.nStrands(cmds.createCurves(FENCE, name="fence"))
    artist.drag((0.25, 0.5))
    assert cmds.ls(selection=True) == []
    artist.drag((0.5, 0.5))
    assert cmds.ls(selection=True) == ["fence"]
    artist.toolbox.selection.set_vertex_mode(True)
    artist.drag((0.5, 0.55))
    assert np.flatnonzero(chosen(55)).tolist() == [35]
    artist.toolbox.selection.extend(dgsim.geometry.regions.Regions.grown)
    assert np.flatnonzero(chosen(55)).tolist() == [34, 35, 36]

    cmds.select("fence")
    artist.toolbox.paint(dgsim.current_scene().node(body), "pinStrength")
    artist.toolbox.options.set("radius", 0.58)
    artist.drag((0, 0.6))
    painted = np.array(cmds.getAttr(f"{body}.pinStrengthPerVertex")) > 0
    distances = np.linalg.norm(FENCE.reshape(-1, 3) - (0, 0.6, 0), axis=1)
    assert painted[distances < 0.51].all() and not painted[distances > 0.59].any()


def test_the_resolution_menu_changes_the_proxy_on_show(artist):
    editor, view = artist.editor, artist.view
    sheet, coarse = (cmds.polyPlane(sx=cells, sy=cells)[0] for cells in (12, 2))
    cmds.nCloth(sheet)
    editor.action("Display/Proxies").trigger()
    confirm(pick(editor, "nCloth/Resolution/Reduce"), resolution="25%")
    assert 30 < len(marks(view, Lines, PROXY)[0].points) < 70
    cmds.select(sheet, coarse)
    pick(editor, "nCloth/Resolution/Use Custom Mesh")
    assert len(marks(view, Lines, PROXY)[0].points) == 9
    pick(editor, "nCloth/Resolution/Back to Full")
    assert not marks(view, Lines, PROXY)


def test_switches_show_the_source_and_the_lattice(artist):
    view = artist.view
    body = cmds.nSoftBody(cmds.polySphere(radius=0.5)[0])
    cmds.setAttr(f"{body}.volumeResolution", 3)
    assert len(marks(view, Surface)) == 1 and not marks(view, Lines, SOURCE) + marks(view, Lines, PROXY)
    for switch in ("Sources", "Proxies"):
        artist.editor.action(f"Display/{switch}").trigger()
    (source,), lattice = marks(view, Lines, SOURCE), marks(view, Lines, PROXY)[0]
    np.testing.assert_allclose(source.points, cmds.getAttr(f"{body}.inputMesh").points)
    assert 8 < len(lattice.points) < len(source.points)
    assert np.ptp(lattice.points, axis=0) == pytest.approx(1, abs=0.35)


def test_a_body_shows_its_own_source(artist):
    shown, _ = (cmds.nCloth(cmds.polyPlane(sx=cells, sy=cells)[0]) for cells in (2, 3))
    cmds.setAttr(f"{shown}.hideSourceDuringSimulation", False)
    assert [len(lines.points) for lines in marks(artist.view, Lines, SOURCE)] == [9]
    artist.editor.action("Display/Sources").trigger()
    assert sorted(len(lines.points) for lines in marks(artist.view, Lines, SOURCE)) == [9, 16]


def test_the_preview_leaves_out_fixes_and_scripts_keep_them(artist):
    sheet, raised = (cmds.polyPlane(sx=2, sy=2)[0] for _ in range(2))
    cloth = cmds.nCloth(sheet)
    cmds.blendShape(
        cmds.createMesh(cmds.points(raised) + 1, cmds.faces(raised), name="sculpt"), sheet, w=(0, 1)
    )
    cmds.hide(raised, "sculpt")
    for display, height in (("Geometry", 1), ("GPU Preview", 0)):
        cmds.setAttr(f"{cloth}.display", display)
        (surface,) = marks(artist.view, Surface)
        assert surface.points[:, 1] == pytest.approx(height) and cmds.points(sheet)[:, 1] == pytest.approx(1)


def test_the_links_of_attached_strands_are_drawn(artist):
    body = cmds.nStrands(cmds.createCurves(FENCE), attachTo=cmds.polyPlane(width=3)[0])
    cmds.setAttr(f"{body}.attachmentMode", "Slide")
    display = artist.view.display
    (links,) = (
        it for it in display.exported_marks(artist.view.camera) if isinstance(it, Lines) and it.colour is LINK
    )
    assert sorted(links.points[:, 1].round(3)) == [0] * 5 + [1] * 5
