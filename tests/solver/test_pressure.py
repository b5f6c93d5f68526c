"""Pressure and trapped gas against Laplace's, Boyle's and the orifice law."""

import attrs
import numpy as np
import pytest
from solver.air_scenes import balloon, icosphere, radius, volume, with_effects
from solver.scenes import NO_CONTACT, WEIGHTLESS, Run, Y, cloth, grid, inputs, irregular, run, sphere

from dgsim import DgsimError
from dgsim.solver.air_inputs import Gas, Pressure, Wind
from dgsim.solver.gas import GAS

pytestmark = pytest.mark.usefixtures("device")
POINTS, FACES = icosphere(2)


def floating(*bodies, frames=6, **world):
    return run(inputs(*bodies, gravity=WEIGHTLESS, **world), frames)


def gas_of(played, frame=-1):
    """The free volume, the volume and the pressure of each shell."""
    return played.states[frame].memory[0, GAS].T


def pierced(points, faces, area):
    """The mesh with a triangular hole of this area in its first face."""
    corners = points[faces[0]]
    whole = np.linalg.norm(np.cross(*(corners[1:] - corners[0]))) / 2
    rim = corners.mean(0) + (corners - corners.mean(0)) * np.sqrt(area / whole)
    outer, inner = faces[0], len(points) + np.arange(3)
    frame = [[outer[k - 1], outer[k], inner[k], inner[k - 1]] for k in range(3)]
    return np.concatenate([points, rim]), [*faces[1:], *frame]


def test_a_balloon_grows_as_laplace_says(measured):
    body = balloon(*icosphere(4), Pressure(pascals=80.0), drag=40.0)
    played = floating(body, frames=4, air_density=1.0, quality="reference", duration=1 / 96)
    assert measured(radius(played.points()) / 0.5 - 1) == pytest.approx(0.010205, rel=0.05)


def test_a_hole_leaks_by_the_orifice_law(measured):
    grown = 1.010205**3  # as under 80 Pa
    gas = Gas(modulus=1000.0, start_pressure=1000 * (1.08 * grown - 1), is_sealed=False)
    body = balloon(*pierced(*icosphere(3), 1e-4), gas, drag=40.0)
    played = floating(body, frames=4, air_density=1.2, quality="reference", duration=1 / 96)
    assert gas_of(played)[2] == pytest.approx(80, rel=0.02)
    assert measured((gas_of(played, -2)[0] - gas_of(played)[0]).item() * 96) == pytest.approx(
        6.928e-4, rel=0.05
    )


@pytest.mark.parametrize("modulus", [1e3, 1e5])
def test_a_leak_ends_at_no_pressure(modulus):
    gas = Gas(modulus=modulus, start_pressure=80.0, is_sealed=False)
    played = floating(balloon(POINTS, FACES[3:], gas, drag=40.0), frames=24, air_density=1.2)
    pressures = np.ravel([gas_of(played, frame)[2] for frame in range(1, 25)])
    assert pressures.min() > -0.1
    assert pressures[-1] < 0.1


def test_pumped_gas_obeys_boyles_law_and_laplaces():
    body = balloon(*icosphere(3), Gas(modulus=1000.0, pump=0.4), drag=40.0)
    played = floating(body, air_density=1.0, quality="reference")
    start, end = played.points(0), played.points()
    pressure = 1000 * ((volume(start) + 0.1 * np.pi / 6) / volume(end) - 1)
    assert radius(end) / 0.5 - 1 == pytest.approx(pressure * radius(end) / 4000, rel=0.05)


def test_pressure_pushes_an_open_sheet_along_its_normals():
    sheet = with_effects(cloth(grid(1, 4), surface=NO_CONTACT), Pressure(pascals=2.0))
    played = floating(sheet, frames=1, duration=1e-3)
    assert np.average(played.velocities(), axis=0, weights=np.outer(*[[1, 2, 2, 2, 1]] * 2).ravel()) == (
        pytest.approx(-Y * 2 / 0.2 * 1e-3, abs=1e-6)
    )


def _flipped(faces):
    return np.where(np.random.default_rng(0).random((len(faces), 1)) < 0.4, faces[:, ::-1], faces)


AWKWARD = {
    "inward": (POINTS, FACES[:, ::-1]),
    "flipped": (POINTS, _flipped(FACES)),
    "two-sided": (POINTS, np.concatenate([FACES, FACES[:, ::-1]])),
    "every face apart": (POINTS[FACES.ravel()], np.arange(FACES.size).reshape(-1, 3)),
}


@pytest.mark.parametrize("effect", [Pressure(pascals=80.0), Gas(modulus=1e3, start_pressure=110.0)])
@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_balloon_inflates_as_a_clean_one(name, effect):
    clean, awkward = (
        floating(balloon(*mesh, effect, drag=40.0), frames=3, air_density=1.0, least_substeps=100)
        for mesh in ((POINTS, FACES), AWKWARD[name])
    )
    assert volume(clean.points()) / volume(POINTS) > 1.025
    assert volume(awkward.points()) == pytest.approx(volume(clean.points()), rel=2e-3)


def test_capped_holes_hold_the_gas_and_give_no_thrust():
    holed = _flipped(FACES[np.abs(POINTS[FACES, :2]).max((1, 2)) < 0.499][2:])
    played = floating(balloon(POINTS, holed, Gas(modulus=1e3, start_pressure=100.0)), frames=12)
    assert gas_of(played)[0] == gas_of(played, 1)[0]
    assert gas_of(played)[2] > 50
    assert np.abs(played.points().mean(0)).max() < 0.005


def test_an_open_hole_drives_the_balloon_the_other_way():
    corners = POINTS[FACES[0]]
    hole = np.cross(*(corners[1:] - corners[0])) / 2
    gas = Gas(modulus=1e3, start_pressure=100.0, is_sealed=False)
    played = floating(balloon(POINTS, FACES[1:], gas, drag=0.0), frames=48, duration=1 / 480)
    impulse = sum(gas_of(played, frame)[2] for frame in range(1, 49)) / 480 * -hole
    mass = 0.2 * 4 * np.pi * 0.5**2
    assert played.velocities().mean(0) == pytest.approx(
        impulse / mass, abs=0.1 * np.abs(impulse).max() / mass
    )


@pytest.mark.parametrize(("wind", "pressure"), [(5.0, 0.5 * 1.2 * 5**2), (-5.0, 0.0)])
def test_a_mouth_that_faces_the_wind_takes_in_its_ram_pressure(wind, pressure):
    faces = FACES[POINTS[FACES, 1].min(1) > -0.3]
    mouth = POINTS[:, 1] < -0.2
    bag = balloon(POINTS, faces, Gas(modulus=1e3, is_sealed=False), pinned=mouth)
    played = floating(bag, air_density=1.2, effects=(Wind(velocity=(0, wind, 0)),))
    assert gas_of(played)[2] == pytest.approx(pressure, abs=0.5)


def test_each_shell_holds_its_own_gas_and_a_fin_holds_none():
    count, (a, b, _) = len(POINTS), FACES[0]
    points = np.concatenate([POINTS, POINTS + np.array([2, 0, 0]), [POINTS[a] + POINTS[b]]])
    faces = [*FACES, *FACES[1:, ::-1] + count, [a, b, 2 * count]]
    gas = Gas(modulus=1e3, start_pressure=100.0, is_sealed=False)
    played = floating(balloon(points, faces, gas, drag=40.0), frames=36, air_density=1.0)
    assert radius(played.points()[:count]) > 0.504
    assert radius(played.points()[count:-1]) < 0.5005


@pytest.mark.parametrize(
    "mesh", [grid(1, 4), irregular(1, 5, origin=(50, 9, 3), axes=[(0.6, 0.8, 0), (0, 0, 1)])]
)
def test_a_flat_mesh_is_refused(mesh):
    with pytest.raises(DgsimError, match=r"sheet.pressureMethod .* flat"):
        Run(inputs(with_effects(cloth(mesh, name="sheet"), Gas())))


def test_a_shell_that_is_pumped_empty_stays_whole():
    body = with_effects(cloth(sphere(0.3, cells=10), surface=NO_CONTACT), Gas(modulus=1e3, pump=-4.0))
    played = floating(body, frames=12, air_density=0.0)
    assert gas_of(played)[0] == 0
    assert abs(gas_of(played)[1]) < 0.02 * volume(played.points(0))
    assert np.ptp(played.points(), axis=0).max() < 1


def test_pressure_holds_across_a_change_of_material():
    body = balloon(POINTS, FACES, Gas(modulus=1e3, start_pressure=100.0))
    limp = attrs.evolve(body, material=attrs.evolve(body.material, stretch_warp=200.0, stretch_weft=200.0))
    played = run(lambda frame: inputs(body if frame < 3 else limp, gravity=WEIGHTLESS), 6)
    assert gas_of(played)[0] == pytest.approx(1.1 * volume(POINTS))
