"""Hinges give a plate's stiffness, and keep the shape in which the cloth began."""

import numpy as np
import pytest
from solver.scenes import (
    NO_CONTACT,
    WEIGHTLESS,
    G,
    Run,
    X,
    Y,
    box,
    cloth,
    grid,
    inputs,
    irregular,
    run,
    sphere,
    topology,
)

from dgsim.solver.layout import Layout

pytestmark = pytest.mark.usefixtures("device")
# A heavy cantilever's tip drop over its reach, by weight over stiffness (Bickley 1934).
DROOP = {1: 0.1246, 5: 0.5857, 10: 1.0668, 20: 1.8639, 50: 3.7056, 100: 5.8881}


def droop(gamma, *, cells=40, bend_damping=0.0, **world):
    """The clamp is at x = 0, midway between the two pinned rows."""
    length, bend = 0.1, 0.2 * G * 0.1**3 / gamma
    cell = length / (cells + 0.5)
    mesh = grid((length + cell / 2, 0.02), (cells + 1, cells // 5), origin=-cell / 2 * X)
    frequency = max(3.516 * np.sqrt(bend / 0.2) / length**2, 12)
    material = {"bend": bend, "bend_damping": bend_damping, "drag": 1.6 * 0.2 * frequency}
    strip = cloth(mesh, surface=NO_CONTACT, pinned=mesh[0][:, 0] < cell, **material)
    played = Run(inputs(strip, air_density=1, **world)).settle()
    reach, height, _ = played.points()[mesh[0][:, 0] > length - cell / 2].mean(0)
    return -height / reach


@pytest.mark.parametrize("gamma", DROOP)
@pytest.mark.parametrize("cells", [20, 40])
def test_cantilever(gamma, cells, measured):
    found = droop(gamma, cells=cells, quality="high", duration=1 / 240)
    assert measured(found) == pytest.approx(DROOP[gamma], rel=0.05)


@pytest.mark.parametrize("gamma", [20, 50, 100])
def test_cantilever_at_the_default_quality(gamma, measured):
    assert measured(droop(gamma)) == pytest.approx(DROOP[gamma], rel=0.25)


def test_damping_does_not_change_the_droop(measured):
    damped = droop(10, cells=20, quality="reference", bend_damping=0.01)
    assert measured(damped) == pytest.approx(droop(10, cells=20, quality="reference"), rel=0.02)


@pytest.mark.parametrize("degrees", [0, 45, 90, 135, 20])
@pytest.mark.parametrize("cells", [(40, 40), (60, 20)], ids=["squares", "oblongs"])
def test_quads_are_equally_stiff_in_every_direction(cells, degrees):
    """Rolling a unit square to a curvature k stores D k^2 / 2."""
    points, quads = grid(1, cells)
    along = points @ [np.cos(np.radians(degrees)), 0, np.sin(np.radians(degrees))]
    rolled = cloth((points + 0.01 * along[:, None] ** 2 / 2 * Y, quads))
    ((_, sheet),) = Layout([rolled]).cloths
    assert sheet.hinge_weights @ sheet.hinge_angles**2 == pytest.approx(0.01**2, rel=0.06)


def _waves(kind):
    points, faces = kind(0.3, 12)
    return points + 0.03 * np.sin(30 * points[:, :1]) * np.cos(20 * points[:, 2:]) * Y, faces


def _mixed_winding():
    points, quads = _waves(grid)
    faces = quads.indices.reshape(-1, 4).copy()
    faces[::5] = faces[::5, ::-1]
    return points, topology(faces)


CURVED = {
    "waves": _waves(grid),
    "irregular waves": _waves(irregular),
    "mixed winding": _mixed_winding(),
    "sphere": sphere(0.2),
    "box": box(0.3, cells=4),
}


@pytest.mark.parametrize("name", CURVED)
def test_a_curved_shape_stays_at_rest(name, measured):
    shell = cloth(CURVED[name], bend=1e-3)
    assert measured(np.abs(run(inputs(shell, gravity=WEIGHTLESS), 24).points() - shell.points).max()) < 1e-4


@pytest.mark.parametrize("degrees", [-150, -60, 60, 150])
def test_a_flattened_crease_folds_back_the_way_that_it_was(degrees):
    def folded(at):
        turn = np.cos(np.radians(degrees)) * X + np.sin(np.radians(degrees)) * Y
        return at + np.maximum(at[:, :1], 0) * (turn - X)

    def unfolding(at):
        flat = np.hypot(at[:, :1], at[:, 1:2]) * X + at * [0, 0, 1]
        return (flat - at) * (at[:, 1:2] != 0)

    points, quads = grid(0.1, 4, origin=-0.05 * X)
    card = cloth((folded(points), quads), surface=NO_CONTACT, pinned=points[:, 0] <= 0, bend=1e-3, drag=10.0)
    played = Run(inputs(card, gravity=WEIGHTLESS, air_density=1)).disturb(displacement=unfolding)
    assert played.points() == pytest.approx(points)
    assert played.settle().points() == pytest.approx(card.points, abs=1e-4)
