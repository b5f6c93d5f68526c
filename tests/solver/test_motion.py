"""Cloth as a whole obeys Newton's laws, and damping and drag take only what they should."""

import numpy as np
import pytest
from solver.scenes import NO_CONTACT, WEIGHTLESS, G, Run, X, Y, Z, cloth, grid, inputs, irregular, run

pytestmark = pytest.mark.usefixtures("device")
DAMPED = {"stretch_damping": 0.01, "bend_damping": 0.01}


def masses(cells):
    """Each point's share of a grid's mass."""
    along = np.array([0.5, *[1] * (cells - 1), 0.5]) / cells
    return np.outer(along, along).ravel()


@pytest.mark.parametrize("height", [0, 100])
@pytest.mark.parametrize("cells", [10, 20])
def test_free_fall(height, cells, measured):
    sheet = cloth(grid(1, cells, origin=height * Y), **DAMPED)
    fall = run(inputs(sheet), 24).points() - sheet.points
    assert measured(-fall[:, 1].mean()) == pytest.approx(G / 2, rel=0.005)
    assert measured(np.abs(fall - fall[:, 1].mean() * Y).max()) < 1e-4


@pytest.mark.parametrize("damping", [{}, DAMPED], ids=["undamped", "damped"])
def test_momentum_is_kept(damping, measured):
    def momenta(frame):
        points, moves = played.points(frame), masses(12)[:, None] * played.velocities(frame)
        return moves.sum(0), np.cross(points - masses(12) @ points, moves).sum(0)

    def flutter(at):
        return X + np.cross(3 * Y + Z, at - 0.25) + 0.3 * np.sin(12 * at[:, :1]) * Y

    sheet = cloth(grid(0.5, 12), surface=NO_CONTACT, **damping)
    played = Run(inputs(sheet, gravity=WEIGHTLESS, quality="reference"))
    played.disturb(velocity=flutter).play(24)
    for before, after, tolerance in zip(momenta(0), momenta(-1), (0.001, 0.02), strict=True):
        assert measured(np.linalg.norm(after - before) / np.linalg.norm(before)) < tolerance


@pytest.mark.parametrize(
    "moduli", [{}, {"stretch_warp": 200.0, "stretch_weft": 200.0}], ids=["stiff", "soft"]
)
def test_damping_leaves_rigid_motion_alone(moduli, measured):
    sheet = cloth(grid(0.5, 10), surface=NO_CONTACT, stretch_damping=0.1, bend_damping=0.1, **moduli)
    played = Run(inputs(sheet, gravity=WEIGHTLESS, quality="reference"))
    played.disturb(velocity=lambda at: Y + np.cross(np.pi * Y, at - 0.25)).play(24)
    half_turn = (sheet.points - 0.25) * [-1, 1, -1] + 0.25 + Y
    assert measured(np.abs(played.points() - half_turn).max()) < 0.002


def damping_ratio(swing):
    """From a series of samples that rings in one mode."""
    steps = np.diff(swing)
    fit = np.linalg.lstsq(np.stack([steps[1:-1], steps[:-2]], axis=1), steps[2:])[0]
    exponent = np.log(np.roots([1, *-fit])[0])
    return -exponent.real / abs(exponent)


@pytest.mark.parametrize("ratio", [0, 0.05, 0.2])
def test_stretch_damping_gives_its_damping_ratio(ratio, measured):
    frequency = np.pi / 2 * np.sqrt(100 / 0.2)
    mesh = grid((1, 0.1), (10, 1))
    material = {"stretch_warp": 100, "compression": 100, "stretch_damping": 2 * ratio / frequency}
    strip = cloth(mesh, surface=NO_CONTACT, pinned=mesh[0][:, 0] == 0, **material)
    played = Run(inputs(strip, gravity=WEIGHTLESS, duration=1 / 96, least_substeps=100))
    played.disturb(displacement=lambda at: 0.005 * np.sin(np.pi / 2 * at[:, :1]) * X).play(36)
    assert measured(damping_ratio(played.path()[:, -1, 0])) == pytest.approx(ratio, rel=0.05, abs=0.002)


@pytest.mark.parametrize("ratio", [0, 0.05, 0.2])
def test_bend_damping_gives_its_damping_ratio(ratio, measured):
    def first_mode(at):
        along = 18.75 * np.maximum(at[:, :1], 0)
        return 5e-4 * (np.cosh(along) - np.cos(along) - 0.7341 * (np.sinh(along) - np.sin(along))) * Y

    frequency, cell = 3.516 * np.sqrt(2e-3 / 0.2) / 0.1**2, 0.1 / 10.5
    mesh = grid((11 * cell, 0.02), (11, 2), origin=-cell / 2 * X)
    material = {"bend": 2e-3, "bend_damping": 2 * ratio / frequency}
    strip = cloth(mesh, surface=NO_CONTACT, pinned=mesh[0][:, 0] < cell, **material)
    played = Run(inputs(strip, gravity=WEIGHTLESS, duration=1 / 192, least_substeps=4000))
    path = played.disturb(displacement=first_mode).play(72).path()[::4]
    swing = path[..., 1] @ path[0, :, 1]  # along the first mode, so that higher ones do not show
    assert measured(damping_ratio(swing)) == pytest.approx(ratio, rel=0.05, abs=0.002)
    if not ratio:
        spectrum = np.abs(np.fft.rfft(swing * np.hanning(len(swing)), 48_000))
        assert measured(spectrum.argmax() / 1000) == pytest.approx(frequency / (2 * np.pi), rel=0.03)


@pytest.mark.parametrize("mesh", [grid(0.5, 5), irregular(0.5, 12)], ids=["grid", "irregular"])
def test_drag_sets_the_terminal_speed(mesh, measured):
    played = run(inputs(cloth(mesh, drag=2.0), air_density=1.2), 24)
    speeds = -played.velocities()[:, 1]
    measured(speeds.mean())
    assert speeds == pytest.approx(0.2 * G / (1.2 * 2.0), rel=0.02)
