"""Cloth that takes several substeps to each step of its grains."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, set_all, sheet
from particles.grain_scenes import RADIUS, block, grains, read, sand

from dgsim import cmds
from dgsim.solver.grains.pacing import strides
from dgsim.solver.substeps import TOLERANCE

pytestmark = pytest.mark.usefixtures("scene")


def sling(load, stiffness=5e3):
    """Between two rails, with a few heavy grains about to fall into it."""
    points, faces = grid(31, 0.3)
    x, _, z = points.T
    turn = x / 0.15
    points = np.c_[0.15 * np.sin(turn * np.pi / 2) / (np.pi / 2), -0.3 * np.cos(turn * np.pi / 2) / np.pi, z]
    cloth = cmds.nCloth(cmds.createMesh(points, faces, name="sheet"))
    cmds.fabric(cloth, density=0.1, stretchWarp=stiffness, stretchWeft=stiffness, shear=200, bend=1e-6)
    cmds.pin(cloth, np.abs(x) > 0.149)
    set_all(cloth, friction=1)
    places = block((3, 1, 13), -0.07, 2.2 * RADIUS)
    sand(places, pointMass=load / len(places), friction=1)


@pytest.mark.parametrize("load", np.linspace(3.7, 4.3, 7))
def test_cloth_that_snaps_taut_does_not_cut_through_heavy_grains(load):
    sling(load)
    assert grains(10)[:, 1].min() > at(10)[:, 1].min()


def test_a_heavy_load_stretches_cloth_as_its_stiffness_says(measured):
    """The sling's tension follows from the weight and its slope."""
    load, stiffness = 4.0, 5e3
    sling(load, stiffness)

    def near_rails(frame):
        rows = at(frame).reshape(31, 31, 3)
        return np.stack([rows[:, 5] - rows[:, 0], rows[:, -6] - rows[:, -1]])

    rest, excesses = np.linalg.norm(near_rails(1), axis=2), []
    for frame in range(18, 30):
        yarns = near_rails(frame)
        lengths = np.linalg.norm(yarns, axis=2)
        tension = 9.8 * load / (2 * 0.3 * np.mean(-yarns[..., 1] / lengths))
        excesses.append(np.mean(lengths / rest - 1) - tension / stiffness)
    assert grains(29)[:, 1].min() > at(29)[:, 1].min()
    assert 0 < measured(np.mean(excesses)) < TOLERANCE["normal"]


def test_a_pile_comes_to_the_same_rest_in_strides(device):
    cloth = sheet(side=12, size=0.3)
    cmds.fabric(cloth, "cotton")
    cmds.pin(cloth, (np.abs(grid(12, 0.3)[0]) > 0.149).any(1))
    sand(block(bottom=0.02), pointMass=2e-3, friction=0.8)
    usual = at(90)[:, 1].min()
    set_all("nucleus1", subSteps=400)
    assert at(90)[:, 1].min() == pytest.approx(usual, rel=0.1)
    assert np.median(np.linalg.norm(read("velocity", 90), axis=1)) < 0.01
    assert np.array_equal(grains(5), afresh(5, "sand"))


@pytest.mark.parametrize("are_dearer", [False, True])
def test_strides_keep_to_the_bounds(are_dearer):
    for count in range(1, 301):
        stride, steps = strides(count, 51, 300, are_dearer)
        assert 0.98 * count <= stride * steps <= 300
        assert steps >= min(count, 51)
        assert are_dearer or strides(count, 2, count, False)[0] <= 4
