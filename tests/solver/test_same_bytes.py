"""A frame depends on the state before it and on the inputs, and on nothing else."""

import functools

import attrs
import numpy as np
import pytest
from solver.scenes import X, Y, Z, cloth, collider, grid, inputs, irregular, moved, run, sphere

import dgsim
from dgsim.base.content import content_key, frozen_array
from dgsim.solver.inputs import Ground, Pin
from dgsim.solver.simulator import Simulator

FRAMES = 12
# Large enough that its colours are shared among the workers.
_SHEET = cloth(grid(0.8, 40, origin=(-0.4, 0.27, -0.4)), pinned=[0, 40], stretch_damping=1e-3, drag=0.3)
SHEET = attrs.evolve(_SHEET, pins=(*_SHEET.pins, Pin(frozen_array([1640, 1641], np.int32), 0.5)))
SCRAP = cloth(irregular(0.3, 10, origin=(-0.2, 0.3, -0.1)), bend_damping=1e-3)
BALL = collider(sphere(0.12, centre=0.13 * Y))


def scene(frame):
    sheet, ball = moved(SHEET, SHEET.points + 0.02 * frame * Z), moved(BALL, BALL.points + 0.01 * frame * X)
    return inputs(sheet, ball, SCRAP, ground=Ground(), air_density=1.2)


def keys(states):
    return [content_key(state) for state in states]


@functools.cache
def reference(kind):
    return run(scene, FRAMES, workers=1)


@pytest.fixture
def on_cpu():
    dgsim.configure(device="cpu")
    yield reference("cpu")
    dgsim.configure()


def test_the_scene_touches_the_ground_the_ball_and_other_cloth(on_cpu):
    sheet, scrap = on_cpu.points(), on_cpu.points(body=2)
    assert on_cpu.path()[..., 1].min() == pytest.approx(0.002, abs=5e-4)
    assert np.linalg.norm(sheet - 0.13 * Y - 0.01 * FRAMES * X, axis=1).min() == pytest.approx(0.12, abs=0.01)
    assert np.linalg.norm(sheet[:, None] - scrap, axis=2).min() < 0.01


@pytest.mark.parametrize(("workers", "backwards"), [(2, False), (3, False), (1, True), (2, True)])
def test_any_schedule_gives_the_same_bytes(on_cpu, workers, backwards):
    assert keys(run(scene, FRAMES, workers=workers, backwards=backwards).states) == keys(on_cpu.states)


def test_frames_restored_into_a_new_simulator_in_any_order(device):
    states, simulator = reference(device.type).states, Simulator(scene(0))
    for frame in (9, 11, 0, 6, 10):
        stepped = simulator.step(states[frame], scene(frame), scene(frame + 1))
        assert content_key(stepped) == content_key(states[frame + 1])
