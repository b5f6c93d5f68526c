"""Attachments against closed forms, and with every kind of target."""

import numpy as np
import pytest
from constraints.seam_scenes import (
    MASS,
    SIZE,
    THICKNESS,
    G,
    bare_cloth,
    free_fall,
    panel,
    resolutions_and_qualities,
    row,
    sag,
    wall,
)
from nodes.nucleus.cloth_scenes import afresh, at, key, set_all

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("scene")
TOP = "sheet.vtx[0:2]"


def attached(**attributes):
    bare_cloth(panel())
    return cmds.constrain("attach", TOP, wall(), **attributes)


@resolutions_and_qualities
def test_a_soft_edge_sags_by_its_load_over_its_stiffness(side, quality):
    bare_cloth(panel(side), quality=quality)
    cmds.setVertexGroup("sheet", "top", range(side), weights=0.5)
    cmds.constrain("attach", "sheet.group[top]", wall(), strength=0.6)
    assert sag(16, slice(side)) == pytest.approx(MASS * G / (1e4 * 0.3**3 * SIZE), rel=0.03)


@resolutions_and_qualities
def test_soft_faces_sag_by_their_weight_over_their_stiffness(side, quality):
    bare_cloth(panel(side), quality=quality)
    cmds.constrain("attach", "sheet", wall(), strength=0.3)
    assert sag(16, slice(None)) == pytest.approx(0.2 * G / (1e4 * 0.3**3), rel=0.03)


@resolutions_and_qualities
def test_sliding_reaches_the_speed_that_its_friction_allows(side, quality):
    bare_cloth(panel(side), quality=quality)
    cmds.constrain("attach", "sheet", wall(), mode="Slide", slideFriction=0.6)
    moved = (at(12) - at(11)).mean(0) * 24
    assert moved == pytest.approx([0, -G / 15, 0], rel=0.03, abs=1e-4)


def test_full_friction_stops_the_sliding():
    attached(mode="Slide", slideFriction=1)
    assert abs(sag(6)) < 1e-3


@pytest.mark.parametrize("kind", ["mesh", "collider", "reduced collider", "cloth", "cloth elsewhere"])
def test_rigid_vertices_follow_any_target_exactly(kind):
    bare_cloth(panel())
    target = wall(side=9)
    key("wall.translateX", {1: 0, 5: 0.1})
    key("wall.rotateY", {1: 0, 5: 20})
    if kind == "cloth elsewhere":
        cmds.select(cmds.createNode("nucleus"))
    if "collider" in kind:
        set_all(cmds.nRigid(target), colliderResolution=0 if kind == "collider" else 2)
    elif kind != "mesh":
        cloth = cmds.nCloth(target)
        set_all(cloth, selfCollide=False)
        cmds.pin(cloth, range(81))
    cmds.constrain("attach", TOP, target)
    cmds.currentTime(5)
    matrix = np.reshape(cmds.getAttr("wall.worldMatrix"), (4, 4))
    assert at(5)[:3] == pytest.approx(at(1)[:3] @ matrix[:3, :3] + matrix[3, :3], abs=1e-5)


def test_a_target_that_becomes_cloth_is_followed_as_it_is_simulated():
    attached()
    set_all(cmds.nCloth("wall"), selfCollide=False)
    assert sag(7) == free_fall(6)


@pytest.mark.parametrize(("is_collider", "gap"), [(False, 0), (True, THICKNESS + 0.003)])
def test_without_its_offset_a_vertex_goes_to_the_surface(is_collider, gap):
    attached(keepOffset=False)
    if is_collider:
        set_all(cmds.nRigid("wall"), thickness=0.003)
        set_all("nClothShape1", collide=True)
    assert at(4)[:3, 2] == pytest.approx(gap - 0.02, abs=2e-4)
    assert cmds.getAttr("nucleus1.crossings") == 0


def test_a_cloth_can_be_attached_to_another_part_of_itself():
    (near, quads), (far, _) = panel(), panel()
    cmds.pin(bare_cloth((np.vstack([near, far - (0, 0, 0.02)]), np.vstack([quads, quads + 9]))), range(9, 18))
    cmds.constrain("attach", TOP, "sheet")
    assert abs(sag(6)) < 1e-3


def test_cloth_teleports_calmly_with_a_collider_that_it_is_attached_to():
    attached()
    for body, name in ("nClothShape1", "sheet"), (cmds.nRigid("wall"), "wall"):
        key(f"{body}.teleport", {1: 0, 4: 1, 5: 0}, "step")
        key(f"{name}.translateX", {1: 0, 4: 10}, "step")
    assert at(5) - at(1) == pytest.approx(np.tile([10, 0, 0], (9, 1)), abs=1e-3)


def test_the_later_of_two_attachments_wins():
    bare_cloth(panel())
    for name, way in ("left", -1), ("right", 1):
        cmds.constrain("attach", "sheet", wall(name=name), name=f"to_{name}")
        key(f"{name}.translateX", {1: 0, 3: 0.1 * way})
    assert at(3)[4, 0] == pytest.approx(0.1, abs=1e-5)
    for source, array in ("evalCurrent", "inputCurrent"), ("evalStart", "inputStart"):
        cmds.disconnectAttr(f"to_left.{source}[0]", f"nucleus1.{array}[0]")
        cmds.connectAttr(f"to_left.{source}[0]", f"nucleus1.{array}[2]")
    assert at(3)[4, 0] == pytest.approx(-0.1, abs=1e-5)


def test_keyed_on_it_takes_hold_where_the_cloth_is_and_keeps_earlier_frames():
    node = attached()
    key(f"{node}.active", {1: 0, 4: 1, 8: 0}, "step")
    assert sag(3) == free_fall(2)
    assert sag(7) == pytest.approx(sag(3), abs=1e-5)
    assert sag(11) - sag(7) == free_fall(4)
    assert at(11).tobytes() == afresh(11).tobytes()


def test_it_feels_the_same_in_centimetres_at_another_frame_rate():
    cmds.currentUnit(linear="cm", time="ntsc")
    bare_cloth(panel(unit=0.01))
    node = cmds.constrain("attach", TOP, wall(unit=0.01), strength=0.3)
    assert sag(20) == pytest.approx(100 * MASS * G / (1e4 * 0.3**3 * SIZE), rel=0.03)
    assert cmds.getAttr(f"{node}.breakDistance") == pytest.approx(2)


@pytest.mark.parametrize(
    "edit",
    [
        lambda: cmds.delete("wall"),
        lambda: cmds.setAttr("attach1.vertices", []),
        lambda: cmds.setAttr("attach1.strength", 0),
        lambda: cmds.delete("attach1"),
    ],
)
def test_without_a_target_or_vertices_it_is_as_if_absent_until_that_is_undone(edit):
    attached()
    held = at(4)
    edit()
    assert sag(4) == free_fall(3)
    cmds.undo()
    assert at(4).tobytes() == held.tobytes()


def test_a_vertex_out_of_range_is_named():
    node = attached()
    cmds.setAttr(f"{node}.vertices", [1, 9])
    with pytest.raises(DgsimError, match=r"attach1.vertices holds the vertex 9, but nClothShape1 .* 0 to 8"):
        at(2)
    with pytest.raises(DgsimError, match="the mesh has 9 vertices"):
        cmds.constrain("attach", row("sheet", 8, 2), "wall")
    assert cmds.ls(type="attach") == [node]


def test_a_target_whose_topology_changes_is_named_with_the_frame():
    bare_cloth(panel())
    target, history = cmds.polyPlane(subdivisionsX=2, subdivisionsY=2)
    cmds.constrain("attach", TOP, target)
    key(f"{history}.subdivisionsWidth", {1: 2, 3: 3}, "step")
    assert abs(sag(2)) < 1e-5
    with pytest.raises(DgsimError, match=r"attach1.targetMesh, from pPlaneShape1, .* at frame 3"):
        at(4)


def test_a_target_with_no_whole_face_is_refused():
    bare_cloth(panel())
    cmds.constrain("attach", TOP, f"{wall()}.vtx[0:1]")
    with pytest.raises(DgsimError, match=r"attach1.targetVertices has no whole face"):
        at(2)
