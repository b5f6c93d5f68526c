"""Balls and zones on every kind of body, and zones together with edges and faces."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, set_all
from nodes.nucleus.contact_scenes import (
    GAP,
    RIBBONS,
    THICKNESS,
    cloth_of,
    collider_of,
    floor,
    height,
    jelly,
    patch,
    rectangle,
    spikes,
    stacked_jellies,
    two_pieces,
)

from dgsim import cmds


def facing_up(mesh):
    return mesh[0], mesh[1][:, ::-1]


def crossed_frames(last):
    return sum(cmds.getAttr("nucleus1.crossings", time=frame) > 0 for frame in range(1, last + 1))


def test_a_soft_body_rests_on_its_own_balls():
    body = stacked_jellies(ballSelfCollide=True, ballSizeCalculation="Manual", ballSize=0.015)
    points = at(12)
    assert points[8:, 1].min() - points[:8, 1].max() == pytest.approx(0.03, rel=0.1)
    set_all(body, ballStiffness=0)
    assert at(12)[8:, 1].max() < -0.1


def test_strands_rest_on_their_balls():
    lines = [np.linspace((-0.2, level, 0), (0.2, level, 0), 3) for level in (0, 0.12)]
    body = cmds.nStrands(cmds.createCurves(lines, name="sheet"))
    cmds.pin(body, range(3))
    set_all(body, selfCollide=True, friction=2, ballSelfCollide=True, ballSize=0.1)
    assert at(9)[3:, 1] == pytest.approx(2 * 0.1 * 0.2, rel=0.03)


def test_a_firm_ball_slows_stops_or_throws_back():
    thrown = {"initialVelocity": (0, -1, 0), "ballSelfCollide": True, "ballSize": 0.1}
    cloth = two_pieces(rectangle(0.2, 0.2), rectangle(0.2, 0.2, 0.1), **thrown)
    set_all("nucleus1", gravity=0)
    for damping, speed in ((0.5, 0), (0.75, 0.5), (1, 1)):
        set_all(cloth, ballDamping=damping)
        assert 24 * (at(5) - at(4))[4:, 1] == pytest.approx(speed, abs=0.05)

    set_all("nucleus1", gravity=500)
    set_all(cloth, ballDamping=0, friction=2)
    assert 0.04 - at(5)[4:, 1] == pytest.approx(500 / 900**2, rel=0.1)  # a spring of 900 rad/s


def test_balls_leave_contact_with_others_as_it_is():
    cloth = patch(0.1, collideStrength=0.3, ballSelfCollide=True, ballSize=0.1)
    floor()
    usual = at(6)
    set_all(cloth, ballDamping=1)
    assert np.array_equal(at(6), usual)


def test_a_soft_bodys_zone_holds_cloth_off_but_not_the_ground():
    jelly("table", (0.4, 0.1, 0.4), 0.05 + THICKNESS, useZones=True, outerZone=0.04)
    patch(0.2)
    set_all("nucleus1", usePlane=True)
    table = at(16, "table")[:, 1]
    assert table.min() == pytest.approx(THICKNESS, abs=5e-4)
    assert height(16) - table.max() == pytest.approx(0.04 + THICKNESS, abs=2e-3)


def test_a_soft_body_is_pushed_back_through_its_zone():
    jelly("table", (0.2, 0.1, 0.2), 0, useZones=True, outerZone=0.03)
    jelly("sheet", (0.1, 0.1, 0.1), 0.2, initialVelocity=(0, -1, 0))
    set_all("nucleus1", gravity=0, airDensity=0)
    centres = [(4 * height(frame, "table") + height(frame)) / 5 for frame in (8, 12)]
    assert 6 * (centres[1] - centres[0]) == pytest.approx(-1 / 5, rel=0.05)
    assert height(12, "table") < -0.03
    assert np.array_equal(at(12), afresh(12))


@pytest.mark.parametrize(("depth", "is_lifted"), [(0.02, True), (0.05, False)])
def test_cloth_is_brought_out_of_a_soft_body_only_from_its_inner_zone(depth, is_lifted):
    jelly("table", (0.4, 0.2, 0.4), -0.1, useZones=True, innerZone=0.03)
    patch(-depth)
    set_all("nucleus1", gravity=0)
    assert (height(4) > 0) == is_lifted


def test_cloth_that_comes_in_within_a_soft_bodys_zone_rises_slowly():
    jelly("table", (0.4, 0.2, 0.4), -0.1, useZones=True, outerZone=0.05)
    cmds.pin("table", range(8))
    cmds.setStartFrame(patch(0.015), 20)
    assert height(26) == pytest.approx(0.015 + 0.05 * 6 / 24, abs=3e-3)


@pytest.mark.parametrize("kind", ["collider", "cloth"])
@pytest.mark.parametrize(
    ("lower", "upper", "least", "rest"),
    [
        (rectangle(2, 2), rectangle(0.1, 0.1, 0.05, 0.5), 1, 0.02 + THICKNESS),
        (*RIBBONS, 2, GAP),
        (spikes(), rectangle(1, 1, 0.03), 3, GAP),
    ],
    ids=["points in the zone", "edges on edges", "faces on points"],
)
def test_zones_repel_points_while_edges_and_faces_meet_the_surface(kind, lower, upper, least, rest):
    cloth = cloth_of(upper, friction=1, bendResistance=200)
    zones = {"useZones": True, "outerZone": 0.02, "friction": 1}
    if kind == "collider":
        collider_of(facing_up(lower), **zones)
    else:
        cmds.pin(cloth_of(facing_up(lower), "table", **zones), range(len(lower[0])))
    for level in (1, 2, 3):
        set_all(cloth, zoneCollisionFlag=level)
        if level < least:
            assert height(8) < -0.1
        else:
            assert height(8) == pytest.approx(rest, abs=0.4 * THICKNESS), level


def test_with_faces_nothing_gets_through_a_thin_zone():
    cloth = cloth_of(grid(4, 0.2, 0.1), initialVelocity=(0, -40, 0))
    floor(useZones=True, outerZone=0.001, innerZone=0, choke=0)
    set_all("nucleus1", subSteps=400)
    assert height(3) < -1
    set_all(cloth, zoneCollisionFlag="Face")
    assert at(3)[:, 1].min() > 0
    assert crossed_frames(3) == 0
