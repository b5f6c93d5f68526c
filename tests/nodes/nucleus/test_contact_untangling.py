"""Cloth that starts on the wrong side: the report of it, and the ways out."""

import re

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, set_all
from nodes.nucleus.contact_scenes import (
    GAP,
    cloth_of,
    collider_of,
    floor,
    height,
    patch,
    rectangle,
    two_pieces,
)

from dgsim import DgsimError, DgsimWarning, cmds

pytestmark = pytest.mark.filterwarnings("ignore:.*at the start frame:dgsim.DgsimWarning")
MIDDLE = 24


def dented():
    """A sheet just over a height of 0, whose middle vertex is 3 mm below it."""
    points, quads = grid(7, 0.3, GAP)
    points[MIDDLE, 1] = -0.003
    return points + np.array([0.3, 0, 0.02]), quads


def crossings(frame):
    return cmds.getAttr("nucleus1.crossings", time=frame)


def near_the_dent(component):
    vertex = int(re.fullmatch(r"sheet\.vtx\[(\d+)\]", component)[1])
    return np.abs(np.subtract(divmod(vertex, 7), 3)).max() <= 1


def test_the_warning_and_the_command_say_where():
    floor(), cloth_of(dented())
    with pytest.warns(DgsimWarning, match=r"6 edges pass .* 1, on nClothShape1 at sheet\.vtx\[\d+\]"):
        found = cmds.crossings("nucleus1")
    assert found
    assert all(map(near_the_dent, found))
    cmds.select(found)
    assert len(cmds.ls(selection=True, flatten=True)) == len(found)
    cmds.rename("sheet", "skirt")
    assert cmds.crossings() == [name.replace("sheet", "skirt") for name in found]


def test_a_collider_is_named_where_its_edges_go_through_cloth():
    cloth_of(grid(2, 1.0))
    collider_of(([[0.2, 0.1, 0], [0.3, 0.1, 0], [0.25, -0.1, 0]], [[0, 1, 2]]), "thorn")
    assert {name.partition(".")[0] for name in cmds.crossings()} == {"thorn"}


def test_there_is_nothing_to_list_in_a_clean_an_empty_or_a_stopped_scene():
    assert cmds.crossings() == []
    floor()
    assert cmds.crossings() == []
    patch(0.1)
    assert cmds.crossings(time=3) == []
    cloth_of(dented(), "other")
    set_all("nucleus1", enable=False)
    assert cmds.crossings() == []
    with pytest.raises(DgsimError, match="sheet is not a nucleus"):
        cmds.crossings("sheet")


def test_asking_where_does_not_change_the_result():
    floor(), cloth_of(dented())
    expected = at(5)
    afresh(2)
    assert cmds.crossings(time=1)
    assert np.array_equal(at(5), expected)


@pytest.mark.parametrize("help_", [{"trappedCheck": True}, {"trappedCheck": True, "crossoverPush": 1}])
def test_cloth_comes_out_of_a_collider_only_with_help(help_):
    none = {"trappedCheck": False, "crossoverPush": 0}
    collider = floor(**none)
    cloth_of(dented(), **none)
    assert crossings(11) > 0
    set_all(collider, **help_)
    assert crossings(11) == 0
    assert at(11)[:, 1].min() > 0


def test_a_stronger_crossover_push_parts_two_cloths_sooner():
    shirt, jacket = cloth_of(grid(2, 2.0), "shirt"), cloth_of(dented())
    cmds.pin(shirt, range(4))
    set_all("nucleus1", gravity=0)

    def crossed_frames(push):
        set_all(shirt, crossoverPush=push), set_all(jacket, crossoverPush=push)
        return sum(crossings(frame) > 0 for frame in range(1, 12))

    assert crossed_frames(1) < crossed_frames(0.02) <= crossed_frames(0) == 11
    crossed_frames(1)
    assert at(11)[:, 1].min() > 0


def test_cloth_comes_out_of_itself_only_with_help():
    cloth = two_pieces(grid(2, 2.0), dented())
    assert crossings(1) > crossings(11) == 0
    assert at(11)[4:, 1].min() > 0
    set_all(cloth, selfTrappedCheck=False, selfCrossoverPush=0)
    assert crossings(11) > 0


@pytest.mark.parametrize(
    "mode", [{"selfCollisionFlag": flag} for flag in (1, 2, 3)] + [{"ballSelfCollide": True}], ids=str
)
def test_cloth_comes_out_of_itself_in_the_cheaper_modes(mode):
    cloth = two_pieces(grid(2, 2.0), dented(), ballSize=0.1, **mode)
    set_all("nucleus1", gravity=0)
    assert crossings(1) > crossings(6) == 0
    assert at(6)[4:, 1].min() > 0
    set_all(cloth, selfCrossoverPush=0)
    assert crossings(6) > 0


def test_new_crossings_are_undone_with_balls_and_left_with_fewer_elements():
    points, quads = grid(5, 0.2, 0.05)
    points[:, 1] += points[:, 0] / 4
    sinking = {"initialVelocity": (0, -0.1, 0), "ballSize": 0.01, "selfCollisionFlag": "Vertex"}
    cloth = two_pieces(rectangle(2, 2, x=0.5), (points, quads), **sinking)
    set_all("nucleus1", gravity=0)
    left = at(12)
    assert crossings(12) > 0
    set_all(cloth, ballSelfCollide=True)
    assert at(12)[4:, 1].min() > left[4:, 1].min() + 0.01
    set_all(cloth, ballSelfCollide=False, selfCrossoverPush=0, selfTrappedCheck=False)
    assert np.array_equal(at(12), left)


def test_crossover_push_alone_cleans_a_mesh_that_does_not_meet_itself():
    cloth = two_pieces(grid(2, 2.0), dented())
    set_all("nucleus1", gravity=0)
    set_all(cloth, selfCollide=False)
    assert at(11)[4 + MIDDLE, 1] < 0
    set_all(cloth, selfTrappedCheck=False)
    assert crossings(1) > crossings(11) == 0
    assert at(11)[4:, 1].min() > 0
    set_all(cloth, selfCrossoverPush=0)
    assert at(11)[4 + MIDDLE, 1] < 0


@pytest.mark.parametrize("side", [1, -1])
def test_push_out_lifts_cloth_within_its_radius_to_one_side(side):
    patch(-side * 0.03)
    collider = floor(pushOut=side, pushOutRadius=0.02)
    set_all("nucleus1", gravity=0)
    assert height(5) == pytest.approx(-side * 0.03, abs=1e-5)
    set_all(collider, pushOutRadius=0.04)
    assert 0.9 * GAP < side * height(5) < 3 * GAP
    set_all(collider, pushOut=-side)
    assert side * height(5) <= -0.0299


def test_a_small_push_out_is_gradual():
    patch(-0.03)
    collider = floor(pushOut=1, pushOutRadius=0.04)
    set_all("nucleus1", gravity=0)
    at_once = height(2)
    set_all(collider, pushOut=0.02)
    assert -0.03 < height(2) < 0 < at_once
