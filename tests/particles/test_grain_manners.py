"""Grains that bounce, and that stick to each other."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, set_all, table
from particles.grain_scenes import RADIUS, block, grains, ground, read, sand

from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")
G = 9.8


def energy(frame):
    """Of each kilogram, on average."""
    return (G * grains(frame)[:, 1] + np.square(read("velocity", frame)).sum(1) / 2).mean()


@pytest.mark.parametrize("floor", ["ground", "collider", "heavy grain"])
@pytest.mark.parametrize(("own", "other"), [(0.5, 0.5), (0.6, 1), (0, 0.6), (1, 1)])
def test_a_dropped_grain_rises_to_its_bounce_squared(floor, own, other, device):
    height = 0.5
    sand([(0, height + RADIUS, 0)], bounce=own)
    if floor == "ground":
        set_all("nucleus1", usePlane=True, planeBounce=other)
    elif floor == "collider":
        set_all(table(-0.002), thickness=0.002, bounce=other)
    else:
        sand([(0, -RADIUS, 0)], "anvil", bounce=other, pointMass=1e3, ignoreSolverGravity=True)
    assert read("velocity", 10)[0, 1] > 0
    assert energy(10) / G - RADIUS == pytest.approx(((own + other) / 2) ** 2 * height, abs=0.01 * height)


@pytest.mark.parametrize("bounce", [0.3, 1])
def test_a_glancing_blow_follows_newtons_law(bounce):
    sand([(-0.1, 0, RADIUS)], pointMass=1, initialVelocity=(2, 0, 0), bounce=bounce, friction=0)
    sand([(0, 0, 0)], "ball", pointMass=3, bounce=bounce, friction=0)
    set_all("nucleus1", gravity=0)
    normal = np.array([3**0.5 / 2, 0, -0.5])
    given = (1 + bounce) * 2 * normal[0] / 4 * normal
    assert cmds.getAttr("ballShape.velocity", time=4)[0] == pytest.approx(given, abs=0.01)
    assert read("velocity", 4)[0] == pytest.approx((2, 0, 0) - 3 * given, abs=0.03)


@pytest.mark.parametrize("bounce", [0.6, 1])
def test_a_crowd_of_bouncing_grains_gains_no_energy(bounce):
    sand(block((5, 8, 5), 0.2, 2.4 * RADIUS), bounce=bounce)
    set_all("nucleus1", usePlane=True, planeBounce=bounce, planeFriction=0.5)
    energies = [energy(frame) for frame in range(1, 73)]
    assert np.diff(energies).max() < 0.005 * energies[0]
    if bounce < 1:
        assert np.abs(read("velocity", 72)[:, 1]).max() < 0.01, "they come to rest"


@pytest.mark.parametrize(("stickiness", "hangs"), [(0.2, False), (0.3, True)])
def test_a_grain_hangs_from_another_that_bears_its_weight(stickiness, hangs, device):
    sand([(0, -2 * RADIUS, 0)], stickiness=stickiness)
    sand([(0, 0, 0)], "hook", stickiness=stickiness, pointMass=1e3, ignoreSolverGravity=True)
    assert (grains(12)[0, 1] > -0.03) == hangs


@pytest.mark.parametrize(("stickiness", "hangs"), [(0.4, False), (0.6, True)])
def test_a_sticky_grain_hangs_from_a_plain_ceiling(stickiness, hangs):
    set_all(table(0), thickness=0.002)
    sand([(0.1, -RADIUS - 0.002, 0.2)], stickiness=stickiness)
    assert (grains(12)[0, 1] > -0.03) == hangs


def test_wet_sand_stands_where_dry_sand_slumps():
    shape = sand(block((5, 12, 5), RADIUS, 2.2 * RADIUS), friction=0.1)
    ground()
    dry = grains(30)[:, 1].mean()
    set_all(shape, stickiness=3)
    assert grains(30)[:, 1].mean() > 2 * dry
    assert np.abs(read("velocity", 40)).max() < 0.01


def test_they_keep_their_momentum_and_scrub_to_the_same_bytes(device):
    sand(block(), initialVelocity=(0, -2, 0), bounce=0.5, stickiness=2, pointMass=0.01)
    sand(block(bottom=-0.1), "rest", bounce=0.8, pointMass=0.03)
    set_all("nucleus1", gravity=0)
    others = np.mean(cmds.getAttr("restShape.velocity", time=6), axis=0)
    assert others[1] < -0.2
    assert read("velocity", 6).mean(0) + 3 * others == pytest.approx([0, -2, 0], abs=1e-3)
    assert np.array_equal(grains(6), afresh(6, "sand"))
