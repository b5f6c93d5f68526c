"""Coulomb's law, on the ground plane and on a mesh."""

import numpy as np
import pytest
from solver.scenes import G, Run, X, Y, Z, cloth, collider, grid, inputs

from dgsim.solver.inputs import Ground, Surface

pytestmark = [
    pytest.mark.usefixtures("device"),
    pytest.mark.parametrize("floor", ["ground", "mesh"]),
    pytest.mark.parametrize("cells", [4, 10]),
]
FRICTION = 0.5
SURFACE = Surface(thickness=0.002, friction=FRICTION)


def patch_on_slope(degrees, floor, cells):
    """The run, and the direction downhill. The mesh's edges lie askew to the patch's path."""
    angle = np.radians(degrees)
    down, normal = np.cos(angle) * X - np.sin(angle) * Y, np.sin(angle) * X + np.cos(angle) * Y
    gap = SURFACE.thickness * (1 if floor == "ground" else 2)
    patch = cloth(grid(0.1, cells, origin=gap * normal, axes=(down, Z)), surface=SURFACE)
    if floor == "ground":
        return Run(inputs(patch, ground=Ground(normal=tuple(normal), friction=FRICTION))), down
    axes = np.array([0.96 * down + 0.28 * Z, 0.96 * Z - 0.28 * down])
    slope = grid(1, 14, origin=np.array([-0.2, -0.5]) @ axes, axes=axes)
    return Run(inputs(patch, collider(slope, surface=SURFACE))), down


def distances(played, down):
    return (played.path() - played.points(0)).mean(1) @ down


def test_sticking(floor, cells, measured):
    played, _ = patch_on_slope(25, floor, cells)
    assert measured(np.linalg.norm(played.play(240).points() - played.points(0), axis=1).max()) < 1e-4


def test_slipping_just_past_the_limit(floor, cells, measured):
    played, down = patch_on_slope(28, floor, cells)
    assert measured(distances(played.play(24), down)[-1]) > 0.1


def test_sliding(floor, cells, measured):
    played, down = patch_on_slope(30, floor, cells)
    acceleration = 2 * np.polyfit(np.arange(25) / 24, distances(played.play(24), down), 2)[0]
    expected = G * (np.sin(np.pi / 6) - FRICTION * np.cos(np.pi / 6))
    assert measured(acceleration) == pytest.approx(expected, rel=0.03)


def test_stopping(floor, cells, measured):
    played, along = patch_on_slope(0, floor, cells)
    travelled = distances(played.play(6).disturb(velocity=along).play(12), along)
    assert measured(travelled[-1]) == pytest.approx(1 / (2 * FRICTION * G), rel=0.03)
    assert travelled[-1] == pytest.approx(travelled[-4], abs=1e-5)
