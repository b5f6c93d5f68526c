"""Stitch and sew against closed forms, and how constraints reach the solver."""

import numpy as np
import pytest
from constraints.seam_scenes import (
    MASS,
    SIZE,
    THICKNESS,
    G,
    bare_cloth,
    free_fall,
    one_cloth,
    panel,
    resolutions_and_qualities,
    sag,
    two_cloths,
    wall,
)
from nodes.nucleus.cloth_scenes import afresh, at, key, set_all

from dgsim import DgsimError, cmds
from dgsim.nodes.constraints.stitch import SeamDescription
from dgsim.nodes.nucleus import gathering

pytestmark = pytest.mark.usefixtures("scene")
LOAD = MASS * G / SIZE  # N/m on the seam


def opening(frame, side=3):
    return -float(at(frame)[:side, 1].mean())


def components(vertices):
    return [f"sheet.vtx[{vertex}]" for vertex in vertices]


@resolutions_and_qualities
def test_a_soft_seam_opens_by_its_load_over_its_stiffness(side, quality):
    cmds.constrain(
        "stitch", *two_cloths(side, upper_side=side, quality=quality), stiffness=0.3, distance=0.01
    )
    assert opening(16, side) - 0.01 == pytest.approx(LOAD / (1e4 * 0.3**3), rel=0.03)


def test_a_coarse_seam_between_different_counts_is_nearly_as_stiff():
    cmds.constrain("stitch", *two_cloths(7, upper_side=4), stiffness=0.3, distance=0.01)
    assert opening(16, 7) - 0.01 == pytest.approx(LOAD / (1e4 * 0.3**3), rel=0.1)


def test_the_weights_of_both_sides_scale_the_stiffness():
    two_cloths()
    upper = cmds.setVertexGroup("upper", "seam", [6, 7, 8], weights=0.5)
    cmds.constrain("stitch", upper, cmds.setVertexGroup("sheet", "seam", [0, 1, 2], weights=0.6), dst=0.01)
    assert opening(16) - 0.01 == pytest.approx(LOAD / (1e4 * 0.3**3), rel=0.03)
    cmds.removeVertexGroup("upper", "seam")
    assert sag(5) == free_fall(4)


@pytest.mark.parametrize("side", [3, 7])
def test_a_stitch_at_one_vertex_is_as_stiff_at_any_resolution(side):
    two_cloths(side)
    cmds.constrain("stitch", "upper.vtx[7]", f"sheet.vtx[{side // 2}]", stiffness=0.5, distance=0.01)
    swinging = [sag(frame, side // 2) for frame in range(13, 21)]
    assert np.mean(swinging) == pytest.approx(MASS * G / (1e4 * 0.5**3 * 0.05), rel=0.03)


@resolutions_and_qualities
def test_a_sew_is_half_closed_at_half_its_duration(side, quality):
    cmds.constrain("sew", *two_cloths(side, 0.1, 4, quality=quality), duration=0.5, distance=0.02)
    assert [opening(frame, side) for frame in (7, 13)] == pytest.approx([0.06, 0.02], rel=0.03)


def test_a_sew_takes_the_same_time_in_centimetres_at_another_frame_rate():
    cmds.currentUnit(linear="cm", time="ntsc")
    cmds.constrain("sew", *two_cloths(gap=0.1, unit=0.01), duration=0.4, distance=2)
    assert [opening(frame) for frame in (7, 13)] == pytest.approx([6, 2], rel=0.03)


def test_sides_of_different_counts_close_to_the_thickness_with_no_crossing():
    cmds.constrain("stitch", *two_cloths(6, 0.05, 4, collide=True, selfCollide=True))
    assert -at(8)[:6, 1].min() < 1.03 * THICKNESS  # it only pulls, so it may be slack while it rebounds
    assert -at(16)[:6, 1] == pytest.approx(THICKNESS, rel=0.03)
    assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(1, 17))


def test_listed_pairs_are_joined_in_their_order_and_may_repeat_a_vertex():
    pairs = one_cloth(gap=0.05)
    first, second = components([2, 0, 2]), components(pairs[[1, 0, 1], 1])
    cmds.constrain("sew", first, second, pairing="listed", duration=0.3)
    points = at(12)
    assert np.linalg.norm(points[[2, 0]] - points[pairs[[1, 0], 1]], axis=1) == pytest.approx(
        THICKNESS, abs=5e-4
    )
    cmds.setAttr("sew1.secondVertices", pairs[:2, 1])
    with pytest.raises(DgsimError, match=r"sew1.pairing is 'listed', but the sides have 3 and 2 vertices"):
        at(2)


@pytest.mark.parametrize("side", [3, 7])
@pytest.mark.parametrize(("share", "breaks"), [(0.7, True), (2.0, False)])
def test_a_full_seam_breaks_at_the_documented_load_even_where_its_sides_coincide(side, share, breaks):
    pairs = one_cloth(side)
    cmds.constrain("stitch", *map(components, pairs.T), breakDistance=share * LOAD / 1e4, breakDelay=0.25)
    assert sag(6, slice(side)) == pytest.approx(LOAD / 1e4, rel=0.1)
    assert sag(13, slice(side)) == (free_fall(6) if breaks else pytest.approx(LOAD / 1e4, rel=0.1))


def test_a_seam_bends_as_whole_cloth_does():
    def droop(**attributes):
        cmds.file(new=True, force=True)
        pairs = one_cloth(6, bendResistance=100, damp=2)
        set_all("nucleus1", gravityDirection=(0, 0, -1))
        if attributes:
            cmds.constrain("stitch", *map(components, pairs.T), **attributes)
        return -np.mean([at(frame)[30:36, 2].mean() for frame in range(4, 12)])

    assert droop(bend=1) == pytest.approx(droop(), rel=0.1)


def test_a_scene_with_constraints_is_saved_whole(tmp_path):
    cmds.constrain("sew", *two_cloths(), duration=0.1)
    cmds.constrain("attach", cmds.setVertexGroup("sheet", "hem", [6, 7], weights=0.4), wall())
    expected = at(5)
    cmds.file(cmds.file(tmp_path / "sewn.dgs", save=True), open=True)
    assert at(5).tobytes() == expected.tobytes()


def test_a_deleted_side_leaves_the_seam_inactive_and_the_command_is_one_undo_step():
    sides = two_cloths()
    before = cmds.ls()
    cmds.constrain("stitch", *sides)
    cmds.undo()
    assert cmds.ls() == before
    cmds.redo()
    cmds.removeNCloth("upper")
    assert sag(5) == free_fall(4)


def test_the_selection_gives_the_sides():
    cmds.select(list(two_cloths()))
    cmds.constrain("stitch")
    assert opening(4) == pytest.approx(THICKNESS, abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "attributes", "message"),
    [
        (("stitch", "sheet.vtx[0:2]"), {}, "needs two sides"),
        (("sew", "sheet.vtx[0:2]", []), {}, "needs two sides"),
        (("stich", "sheet", "upper"), {}, "no type 'stich'.*stitch"),
        (("sew", "sheet", "wall"), {}, "wall is not simulated"),
        (("attach", "wall", "sheet"), {}, "wall is not cloth"),
        (("sew", ["sheet.vtx[0]", "upper.vtx[0]"], "upper"), {}, "names both sheet and upper"),
        (("sew", "sheet.group[hem]", "upper"), {}, "no vertex group 'hem'"),
        (("sew", "sheet", "upper"), {"stifness": 1}, "invalid flag 'stifness'.*stiffness"),
        (("sew", "sheet", "upper"), {"stiffness": 2}, "sew1.stiffness cannot be 2"),
        (("sew", "sheet", "other"), {}, "do not share a nucleus"),
    ],
)
def test_a_bad_call_is_refused_and_leaves_nothing(arguments, attributes, message):
    two_cloths()
    wall()
    cmds.createNode("nucleus")
    bare_cloth(panel(), "other")
    before = cmds.ls()
    with pytest.raises(DgsimError, match=message):
        cmds.constrain(*arguments, **attributes)
    assert cmds.ls() == before


def test_ties_are_converted_and_hashed_only_when_they_change(monkeypatch):
    node = cmds.constrain("stitch", *two_cloths())
    key("upper.translateX", {1: 0, 9: 0.1})
    calls, ties, content_key = [], SeamDescription.ties, gathering.content_key
    monkeypatch.setattr(SeamDescription, "ties", lambda *given: calls.append("made") or ties(*given))
    monkeypatch.setattr(
        gathering, "content_key", lambda *given: calls.append("hashed") or content_key(*given)
    )
    held = at(6)
    assert calls == ["made", "hashed"]
    key(f"{node}.stiffness", {1: 1, 7: 0}, "step")
    assert at(6).tobytes() == held.tobytes()
    assert at(9).tobytes() == afresh(9).tobytes()
    assert opening(9) > 0.05


@pytest.mark.parametrize("gap", [0.02, 0.1])
def test_a_seam_that_keeps_its_distance_ends_there_from_either_side(gap):
    cmds.constrain("sew", *two_cloths(gap=gap), duration=0.2, distance=0.05, keepDistance=True)
    set_all("nucleus1", gravity=0)
    assert np.linalg.norm(at(12)[:3] - at(12, "upper")[-3:], axis=1) == pytest.approx(0.05, rel=0.02)
