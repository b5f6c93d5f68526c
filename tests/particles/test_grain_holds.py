"""Sticky surfaces hold grains. A hold of 1 bears twice a grain's weight."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, set_all
from particles.grain_scenes import RADIUS, grains, read, sand

from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")
G, THICKNESS = 9.8, 0.002
GAP = RADIUS + THICKNESS


def surface(kind, side=9, **values):
    """Level, at a height of 0. Cloth is held by its border."""
    points, faces = grid(side, 0.4, 0)
    body = getattr(cmds, kind)(cmds.createMesh(points, faces, name="roof"))
    set_all(body, thickness=THICKNESS, friction=0, **values)
    if kind == "nCloth":
        cmds.fabric(body, "cotton")
        cmds.pin(body, (np.abs(points) > 0.199).any(1))
    return body


@pytest.mark.parametrize("hold", ["stickiness", "adhesion"])
@pytest.mark.parametrize(
    ("kind", "value", "hangs"),
    # Cloth falls with the grain at first, and then jerks it to a stop.
    [("nRigid", 0.4, False), ("nRigid", 0.6, True), ("nCloth", 0.4, False), ("nCloth", 2, True)],
)
def test_a_grain_hangs_from_a_ceiling_that_bears_its_weight(kind, hold, value, hangs, device):
    surface(kind, **{hold: value})
    sand([(0.01, -GAP, 0.02)], pointMass=1e-4)
    assert (grains(12)[0, 1] > -0.03) == hangs


def test_a_finer_mesh_holds_no_harder():
    surface("nRigid", side=60, stickiness=0.4)
    sand([(0, -GAP, 0)])
    assert grains(12)[0, 1] < -0.1


@pytest.mark.parametrize(("hold", "slowing"), [("stickiness", 0.2 * G), ("adhesion", 0)])
def test_only_stickiness_slows_a_sliding_grain(hold, slowing):
    surface("nRigid", **{hold: 0.1})
    sand([(-0.15, GAP, 0.02)], friction=0, initialVelocity=(1, 0, 0))
    assert read("velocity", 7)[0, 0] == pytest.approx(1 - slowing / 4, abs=0.01)


def test_a_sticky_ground_holds_too():
    sand([(0, RADIUS, 0)], friction=0, initialVelocity=(1, 0, 0))
    set_all("nucleus1", usePlane=True, planeFriction=0, planeStickiness=0.1)
    assert read("velocity", 7)[0, 0] == pytest.approx(1 - 0.2 * G / 4, abs=0.01)


def test_a_map_says_where_grains_stay():
    body = surface("nCloth", stickiness=2)
    cmds.setMap(body, "stickiness", cmds.points("roof")[:, 0] > 0)
    sand([(-0.1, -GAP, 0.01), (0.1, -GAP, 0.01)], pointMass=1e-3)
    assert (grains(12)[:, 1] > -0.03).tolist() == [False, True]
    assert np.array_equal(grains(12), afresh(12, "sand"))


def test_a_hanging_grain_weighs_cloth_down_as_one_on_top_does():
    surface("nCloth", stickiness=2)
    shape = sand([(0, GAP, 0)], pointMass=0.03)

    def sag():
        return np.mean([at(frame, "roof")[40, 1] for frame in range(8, 20)])

    from_above = sag()
    cmds.setAttr(f"{shape}.startPositions", [(0, -GAP, 0)])
    assert sag() == pytest.approx(from_above, rel=0.15)
    assert grains(19)[0, 1] == pytest.approx(at(19, "roof")[40, 1] - GAP, abs=2e-3)


def test_a_grain_that_drags_free_cloth_along_keeps_their_momentum():
    cloth = cmds.nCloth(cmds.createMesh(*grid(9, 0.4, 0), name="roof"))
    cmds.fabric(cloth, "cotton", density=0.2)
    set_all(cloth, thickness=THICKNESS, stickiness=5)
    sand([(0, GAP, 0)], pointMass=0.01, initialVelocity=(0.1, 0.2, 0))
    set_all("nucleus1", gravity=0)
    widths = 0.05 * np.array([0.5, *[1] * 7, 0.5])
    masses = 0.2 * np.outer(widths, widths).ravel()
    carried = 24 * masses @ (at(12, "roof") - at(11, "roof"))
    assert carried[1] > 1e-3
    assert carried + 24 * 0.01 * (grains(12) - grains(11))[0] == pytest.approx([1e-3, 2e-3, 0], abs=2e-5)
