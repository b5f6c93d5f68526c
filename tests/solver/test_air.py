"""Lift, drag and wind against the law, and the same bytes whatever the schedule."""

import attrs
import numpy as np
import pytest
from solver.air_scenes import balloon, icosphere, with_effects
from solver.scenes import (
    NO_CONTACT,
    WEIGHTLESS,
    G,
    X,
    Y,
    Z,
    cloth,
    collider,
    grid,
    inputs,
    irregular,
    moved,
    run,
    sphere,
    topology,
)

from dgsim.solver.air_inputs import Aerodynamics, AirPush, Gas, OwnMotion, Pressure, Wind, WindShadow
from dgsim.solver.simulator import Simulator

pytestmark = pytest.mark.usefixtures("device")
AIR = Aerodynamics()


def sheet(mesh, air=AIR, **options):
    return with_effects(cloth(mesh, surface=NO_CONTACT, **options), air)


def _with_flipped_faces(mesh):
    quads = mesh[1].indices.reshape(-1, 4)
    return mesh[0], topology([quad[:: 1 if k % 3 else -1] for k, quad in enumerate(quads)])


@pytest.mark.parametrize("mesh", [grid(1, 20), irregular(1, 6), _with_flipped_faces(grid(1, 6))])
def test_terminal_speed(mesh, measured):
    played = run(inputs(sheet(mesh), air_density=1.2), 24)
    assert measured(-played.velocities()[:, 1].mean()) == pytest.approx(1.65076, rel=0.02)
    assert np.ptp(played.points()[:, 1]) < 1e-3


def test_a_sheet_gathers_speed_as_the_hyperbolic_tangent():
    played = run(inputs(sheet(grid(1, 4)), air_density=1.2), 12)
    speeds = [-played.velocities(frame)[0, 1] for frame in range(13)]
    assert speeds == pytest.approx(1.65076 * np.tanh(G * np.arange(13) / 24 / 1.65076), abs=0.04)


@pytest.mark.parametrize("degrees", [0, 30, 90])
@pytest.mark.parametrize(("drag", "lift", "tangential"), [(1.2, 1.2, 0), (1, 0, 0), (0, 1, 0), (1, 0, 1)])
def test_the_force_on_a_tilted_sheet(degrees, drag, lift, tangential):
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    air = Aerodynamics(drag=drag, lift=lift, tangential=tangential)
    plate = sheet(grid(1, 2, axes=(cosine * X - sine * Y, Z)), air, density=2.0)
    world = {"gravity": WEIGHTLESS, "duration": 1e-3, "effects": (Wind(velocity=(5, 0, 0)),)}
    force = run(inputs(plate, air_density=1.2, **world), 1).velocities().mean(0) * 2.0 / 1e-3
    coefficients = drag * (sine**2 + tangential * cosine**2), lift * sine * cosine, 0
    assert force / (0.5 * 1.2 * 5**2) == pytest.approx(coefficients, abs=0.01)


def test_a_sheet_falls_freely_edge_on():
    played = run(inputs(sheet(grid(1, 4, axes=(X, Y))), air_density=1.2), 24)
    assert played.velocities()[:, 1] == pytest.approx(-G, rel=2e-3)


@pytest.mark.parametrize("direction", [X, Y])
def test_slow_motion_dies_away_in_any_direction(direction):
    played = run(inputs(sheet(grid(1, 2)), air_density=1.0, gravity=WEIGHTLESS), 0)
    assert np.abs(played.disturb(velocity=0.1 * direction).play(48).velocities()).max() < 0.02


@pytest.mark.parametrize("air", [Aerodynamics(drag=50, lift=50), Aerodynamics(drag=1.2, lift=50)])
def test_light_cloth_never_outruns_a_storm(air):
    scrap = sheet(grid(0.2, 4, axes=(0.6 * X + 0.8 * Y, Z)), air, density=0.01)
    played = run(inputs(scrap, air_density=1.2, gravity=WEIGHTLESS, effects=(Wind(velocity=(40, 0, 0)),)), 4)
    for frame in range(1, 5):
        assert np.linalg.norm(played.velocities(frame) - 40 * X, axis=1).max() < 40 * 1.01


def test_a_flag_flies_at_the_same_angle_at_any_frame_rate(measured):
    points, quads = grid((0.6, 0.4), (12, 8), axes=(X, Y))
    flag = sheet((points, quads), pinned=points[:, 0] == 0, stretch_damping=1e-3, bend_damping=1e-3)
    angles = []
    for rate in (24, 30, 60):
        scene = inputs(flag, air_density=1.2, duration=1 / rate, effects=(Wind(velocity=(6, 0, 0)),))
        reach = (run(scene, 5 * rate).path()[2 * rate :].mean((0, 1))) - 0.2 * Y
        angles.append(np.degrees(np.arctan2(-reach[1], reach[0])))
    assert max(angles) < 30
    assert measured(np.ptp(angles)) < 3


def _scraps_in_gusts(rate, frames):
    """[frames, scraps, 3] the air's velocity, as scraps that are far lighter than it tell it."""
    corners, places = grid(0.05, 1)[0], np.random.default_rng(0).uniform(-20, 20, (300, 1, 3))
    mesh = (corners + places).reshape(-1, 3), topology(np.arange(1200).reshape(-1, 4)[:, [0, 1, 3, 2]])
    scraps = sheet(mesh, Aerodynamics(drag=50, lift=0, tangential=1), density=0.01)
    world = {"gravity": WEIGHTLESS, "duration": 1 / rate, "most_substeps": 1920 // rate}
    played = run(
        inputs(scraps, air_density=1.2, effects=(Wind(velocity=(2, 0, 0), gusts=0.5),), **world), frames
    )
    return np.array([played.velocities(frame)[::4] for frame in range(1, frames + 1)])


def test_gusts_have_their_strength_no_bias_and_ignore_the_frame_rate():
    slow, quick = _scraps_in_gusts(24, 4), _scraps_in_gusts(48, 8)
    assert slow[-1].mean(0) == pytest.approx(2 * X, abs=0.15)
    assert np.sqrt(slow[-1].var(0).sum()) == pytest.approx(1.0, rel=0.15)
    assert slow[-1].std(0).min() > 0.35
    assert np.abs(slow[-1] - slow[0]).mean() > 0.02
    assert np.abs(slow[-1] - quick[-1]).mean() < 0.005


def _passes(*bodies, **world):
    return {work.name for work in run(inputs(*bodies, **world), 1).simulator._program.passes}


def test_a_vacuum_records_no_pass():
    mesh = grid(1, 2)
    plain = _passes(cloth(mesh, surface=NO_CONTACT), air_density=1.2)
    assert _passes(sheet(mesh), air_density=0.0, effects=(Wind(velocity=(5, 0, 0)),)) == plain
    assert _passes(sheet(mesh), air_density=1.2) - plain == {"share_area", "meet_air", "blow", "keep_beat"}


def _everything(frame):
    points, faces = icosphere(2, 0.3)
    flag = with_effects(
        cloth(grid(0.8, 20, origin=(0.5, 0, 0), axes=(X, Y)), surface=NO_CONTACT, pinned=[0, 420]),
        AIR,
        WindShadow(distance=1.0, on_itself=True),
        OwnMotion(acceleration=(0, 1, 0), conserve=0.9),
        Pressure(pascals=1.0),
    )
    jet = balloon(points, faces[3:], AIR, AirPush(distance=1.0), Gas(modulus=1e3, pump=2.0, is_sealed=False))
    wall = attrs.evolve(
        collider(sphere(0.2, centre=(0, 0.6, 0), cells=8), surface=NO_CONTACT),
        effects=(WindShadow(distance=2.0, diffusion=0.3), AirPush(distance=1.0, vorticity=1.0)),
    )
    wind = Wind(velocity=(3.0 + frame, 0, 1), gusts=0.4)
    return inputs(flag, moved(wall, wall.points + 0.05 * frame * Z), jet, air_density=1.2, effects=(wind,))


def test_the_same_bytes_on_any_schedule_and_in_a_new_solver(device):
    played = run(_everything, 4, workers=1)
    if device.type == "cpu":
        assert np.array_equal(
            run(_everything, 4, workers=2, backwards=True).state.positions, played.state.positions
        )
    resumed = Simulator(_everything(0)).step(played.states[3], _everything(3), _everything(4))
    assert np.array_equal(resumed.positions, played.state.positions)
