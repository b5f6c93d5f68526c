"""Fine, light cloth has its true stiffness off the grain at the default quality, and no more than that."""

import attrs
import numpy as np
import pytest
from solver.scenes import NO_CONTACT, WEIGHTLESS, Run, X, Y, Z, cloth, grid, inputs, irregular, topology

from dgsim.base.content import frozen_array
from dgsim.solver.material_inputs import Order, Rest
from dgsim.solver.ripping import parted
from dgsim.solver.simulator import Simulator

pytestmark = pytest.mark.usefixtures("device")
EDGE, TENSION = 0.01, 3.0


def hung_strip(kind, degrees, across, *, along=60, cell=EDGE, frames=40, effects=(), substeps=1, **material):
    """Its grain is turned by `degrees`. Half way down it bears TENSION."""
    points, faces = kind((along * cell, across * cell), (along, across), axes=(X, Y))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    uvs = points[:, :2] @ [[cos, sin], [-sin, cos]]
    mesh = points, topology(faces.indices.reshape(len(faces.counts), -1), uvs)
    strip = cloth(mesh, surface=NO_CONTACT, pinned=points[:, 0] == 0, drag=8.0, **material)
    gravity = TENSION / (0.2 * along * cell / 2)
    world = {"gravity": (gravity, 0, 0), "air_density": 1.2, "least_substeps": substeps}
    return Run(inputs(attrs.evolve(strip, effects=effects), **world)).play(frames)


def modulus(played, along=60):
    before, after = (played.points(frame)[:, 0].reshape(-1, along + 1).mean(0) for frame in (0, -1))
    middle = [int(0.35 * along), along - int(0.35 * along)]
    return TENSION / (np.ptp(after[middle]) / np.ptp(before[middle]) - 1)


@pytest.mark.parametrize("kind", [grid, irregular])
@pytest.mark.parametrize(("degrees", "along", "across"), [(45, 100, 30), (22, 100, 30), (45, 60, 5)])
def test_a_strip_cut_off_the_grain_has_its_modulus_and_needs_no_more_substeps(
    kind, degrees, along, across, measured
):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    theory = 1 / ((cos**4 + sin**4) / 2000 + (cos * sin) ** 2 / 100)
    played = hung_strip(kind, degrees, across, along=along)
    assert measured(modulus(played, along) / theory) == pytest.approx(1, abs=0.15)
    assert played.state.substeps == played.states[1].substeps


@pytest.mark.parametrize(("order", "substeps"), [("sorted", 1), ("parallel", 250)])
def test_the_bias_is_as_stiff_in_any_order(order, substeps, measured):
    """In parallel everything needs more substeps."""
    ordered = modulus(hung_strip(grid, 45, 12, effects=(Order(order),), substeps=substeps))
    assert measured(ordered) == pytest.approx(1 / (1 / 4000 + 1 / 400), rel=0.15)


@pytest.mark.parametrize("kind", [grid, irregular])
@pytest.mark.parametrize("shear", [5, 100, 1000])
def test_shear_does_not_stiffen_the_yarns(kind, shear, measured):
    played = hung_strip(kind, 0, 12, stretch_warp=100, stretch_weft=100, shear=shear)
    assert measured(modulus(played)) == pytest.approx(100, rel=0.05)


def test_a_band_that_is_painted_soft_in_shear_gives_way():
    x = grid((60 * EDGE, 12 * EDGE), (60, 12), axes=(X, Y))[0][:, 0]
    shear = frozen_array(np.where(np.abs(x - 0.3) < 0.155, 25, 100), float)
    assert modulus(hung_strip(grid, 45, 12, shear=shear)) == pytest.approx(1 / (1 / 4000 + 1 / 100), rel=0.15)


def floating(**material):
    return cloth(grid(0.2, 20), surface=NO_CONTACT, **material)


def test_a_fold_along_the_bias_is_not_resisted():
    def folded(points):
        beyond = np.maximum(points @ (X - Z), 0)[:, None] / np.sqrt(2)
        return beyond * (np.sin(0.7) * Y + (np.cos(0.7) - 1) * (X - Z) / np.sqrt(2))

    played = Run(inputs(floating(bend=0), gravity=WEIGHTLESS)).disturb(displacement=folded).play(6)
    assert np.abs(played.points() - played.points(0)).max() < 1e-4


def test_a_sheared_sheet_springs_back_with_no_momentum_and_no_gain():
    played = Run(inputs(floating(), gravity=WEIGHTLESS, air_density=0))
    played.disturb(displacement=lambda points: 0.1 * np.outer(points[:, 2] - 0.1, X)).play(48)
    masses, points = played.simulator.layout.masses(played.scene(0).bodies), played.points()
    assert np.abs(masses @ played.state.velocities).max() < 1e-4 * masses.sum()
    assert np.ptp(np.linalg.norm(points[[0, 20]] - points[[-1, -21]], axis=1)) < 1e-3
    energies = [played.simulator.energies(state, played.scene(0))[0] for state in played.states]
    assert max(energies) < 100 * 0.1**2 / 2 * 0.2**2


@pytest.mark.parametrize("scale", [0.8, 1.3])
def test_the_bias_grows_with_the_rest_lengths(scale):
    grown = attrs.evolve(floating(drag=4.0), effects=(Rest(length_scale=scale),))
    points = Run(inputs(grown, gravity=WEIGHTLESS, air_density=1.2)).play(24).points().reshape(21, 21, 3)
    diagonals = np.linalg.norm(points[4:, 4:] - points[:-4, :-4], axis=2)
    assert diagonals == pytest.approx(scale * 4 * EDGE * np.sqrt(2), rel=0.005)


def test_a_ribbon_between_two_tears_keeps_its_shear(measured):
    """The strip is slit lengthwise, which cuts every brace. Triangles alone fall a little short."""
    played = hung_strip(grid, 45, 12, frames=0, cell=0.04, along=24)
    simulator = Simulator(played.scene(0), rooms=[256])
    splitting = simulator.layout.parts[0].splitting
    rows, pinned = np.rint(splitting.shape.points[:, 1] / 0.04), splitting.shape.points[:, 0] == 0
    is_cut = np.isin(rows, (3, 6, 9))[splitting.edges].all(1)
    torn = splitting.split(splitting.whole, is_cut, pinned, np.zeros(len(rows), int), 256)
    tear = parted(simulator.layout.parts[0], torn, simulator.start, played.scene(0).bodies[0])
    played.simulator, played.states = simulator, [simulator.torn(simulator.start, {0: tear}, played.scene(0))]
    assert measured(modulus(played.play(40), 24)) == pytest.approx(1 / (1 / 4000 + 1 / 400), rel=0.2)
