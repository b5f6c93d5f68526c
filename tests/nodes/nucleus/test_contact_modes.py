"""What each cheaper kind of contact catches, and what it lets through."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, flag, grid, set_all
from nodes.nucleus.contact_scenes import (
    GAP,
    RIBBONS,
    cloth_of,
    collider_of,
    floor,
    height,
    heights,
    patch,
    rectangle,
    spikes,
    two_pieces,
)

from dgsim import DgsimError, cmds

QUAD = np.array([[0, 1, 2, 3]])
DIAMOND = np.array([[-0.1, 0.03, 0], [0, 0.03, -0.1], [0.1, 0.03, 0], [0, 0.03, 0.1]]), QUAD


@pytest.mark.parametrize(
    ("lower", "upper", "least"),
    [
        (rectangle(2, 2), rectangle(0.1, 0.1, 0.03, 0.5), 1),
        (*RIBBONS, 2),
        (spikes(), rectangle(1, 1, 0.03), 3),
    ],
    ids=["points on a face", "edges on edges", "faces on points"],
)
def test_each_collision_flag_adds_one_kind_of_element(lower, upper, least):
    cloth = cloth_of(upper, friction=1, bendResistance=200)
    collider_of(lower, friction=1)
    for level in (1, 2, 3):
        set_all(cloth, collisionFlag=level)
        assert (height(6) > -0.1) == (level >= least), level


@pytest.mark.parametrize(
    ("lower", "upper", "least"),
    [
        (rectangle(0.2, 0.2), rectangle(0.2, 0.2, 0.03), 1),
        (rectangle(0.2, 0.2), DIAMOND, 2),
        (rectangle(2, 2), rectangle(0.1, 0.1, 0.03, 0.5), 3),
        (*RIBBONS, 4),
    ],
    ids=["points on points", "points on edges", "points on a face", "edges on edges"],
)
def test_each_self_collision_flag_adds_one_kind_of_pair(lower, upper, least):
    cloth = two_pieces(lower, upper, friction=1, bendResistance=200)
    for level in (1, 2, 3, 4):
        set_all(cloth, selfCollisionFlag=level)
        assert (at(6)[4:, 1].mean() > -0.1) == (level >= least), level


@pytest.mark.parametrize("scale", [0.5, 2])
def test_the_width_scale_sets_the_gap_to_itself(scale):
    two_pieces(grid(3, 0.5), grid(3, 0.2, 0.04), selfCollideWidthScale=scale)
    assert at(9)[9:, 1] == pytest.approx(scale * GAP, rel=0.05)


def stacked_balls(**values):
    """Vertex 4 falls on vertex 0. The edges at each are 0.1, 0.24 and 0.26 long."""
    triangles = np.array([[0, 1, 3], [0, 3, 2]])
    lower, upper = ((rectangle(0.1, 0.24, level)[0], triangles) for level in (0, 0.12))
    return two_pieces(lower, upper, ballSelfCollide=True, friction=2, **values)


def ball_gap(frame=9):
    points = at(frame)
    return np.linalg.norm(points[4] - points[0])


@pytest.mark.parametrize(
    ("sizing", "length"), [("Average", 0.2), ("Min", 0.1), ("Max", 0.26), ("Average Min Max", 0.18)]
)
def test_a_balls_radius_is_a_share_of_the_edges_at_its_vertex(sizing, length):
    stacked_balls(ballSizeCalculation=sizing, ballSize=0.1)
    assert ball_gap() == pytest.approx(2 * 0.1 * length, rel=0.03)


@pytest.mark.parametrize("space_scale", [1, 2])
def test_a_manual_radius_is_in_scene_units(space_scale):
    stacked_balls(ballSizeCalculation="Manual", ballSize=0.022)
    set_all("nucleus1", spaceScale=space_scale)
    assert ball_gap() == pytest.approx(0.044, rel=0.03)


def test_softer_balls_give_way_and_rebound_as_damping_rises():
    cloth = stacked_balls(ballSizeCalculation="Manual", ballSize=0.04, ballStiffness=0.3, ballDamping=0)
    set_all("nucleus1", timeScale=0.25)
    calm = [ball_gap(frame) for frame in range(12, 24)]
    assert 0.04 < calm[-1] < 0.0799
    set_all(cloth, ballDamping=1)
    assert np.ptp([ball_gap(frame) for frame in range(12, 24)]) > 2 * np.ptp(calm)
    set_all(cloth, ballStiffness=0)
    assert at(24)[4, 1] < -0.1


def test_balls_of_the_default_size_leave_flat_cloth_flat():
    patch(0, ballSelfCollide=True)
    set_all("nucleus1", gravity=0)
    assert at(5) == pytest.approx(at(1), abs=1e-6)


def test_cloth_comes_to_rest_within_the_outer_zone():
    patch(0.08)
    floor(useZones=True, outerZone=0.05)
    assert 0.03 < height(19) < 0.05 + GAP / 2


@pytest.mark.parametrize(("depth", "is_lifted"), [(0.03, True), (0.07, False)])
def test_cloth_is_brought_back_only_from_the_inner_zone(depth, is_lifted):
    patch(-depth)
    floor(useZones=True, outerZone=0.01, innerZone=0.05)
    assert (height(9) > 0) == is_lifted


def test_zones_let_cloth_in_from_behind():
    patch(-0.1)
    floor(useZones=True)
    set_all("nucleus1", gravityDirection=(0, 1, 0))
    assert height(9) > 0.2


def test_choke_takes_the_rebound_out_of_the_zone():
    patch(0.2)
    collider = floor(useZones=True, outerZone=0.05, choke=0)
    set_all("nucleus1", timeScale=0.5, subSteps=192)
    springy = heights(range(10, 16)).max() - 0.055
    set_all(collider, choke=1)
    assert springy > 0.02
    assert heights(range(10, 16)).max() - 0.055 < 0.1 * springy


def substeps_and_stretch():
    return [
        max(cmds.getAttr(f"nucleus1.{name}", time=frame) for frame in range(2, 13))
        for name in ("sstk", "stre")
    ]


def test_the_error_limit_buys_less_stretch_with_more_substeps_up_to_the_most():
    cmds.fabric(flag(side=12), stretchWarp=1e5, stretchWeft=1e5)
    set_all("nucleus1", errorLimit=0.05)
    few, loose = substeps_and_stretch()
    set_all("nucleus1", errorLimit=0.003)
    many, tight = substeps_and_stretch()
    assert many > 1.5 * few
    assert tight < min(0.005, loose)
    assert loose < 0.06
    set_all("nucleus1", maxSubSteps=few)
    assert substeps_and_stretch()[0] == few


def test_the_most_substeps_cannot_be_below_the_fewest():
    patch(0)
    set_all("nucleus1", subSteps=8, maxSubSteps=7)
    with pytest.raises(DgsimError, match=r"nucleus1\.maxSubSteps is 7, below nucleus1\.subSteps, which is 8"):
        at(2)
    set_all("nucleus1", maxSubSteps=8)
    assert cmds.getAttr("nucleus1.substepsTaken") == 8
