"""Attraction to the input mesh, and limits around it."""

import attrs
import numpy as np
import pytest
from solver.scenes import NO_CONTACT, WEIGHTLESS, G, X, Z, cloth, grid, inputs, moved, run

from dgsim.solver.guide_inputs import Attraction, Limits
from dgsim.solver.inputs import Ground, Surface

pytestmark = pytest.mark.usefixtures("device")
UP = grid(0.2, 3, axes=(Z, X))  # its normals point up


def guided(effect, surface=NO_CONTACT):
    return attrs.evolve(cloth(UP, surface=surface), effects=(effect,))


@pytest.mark.parametrize("last_above", [np.inf, 0.0])
@pytest.mark.parametrize(("damping", "overshoot"), [(0.0, 1.0), (0.5, 0.163), (1.0, 0.0)])
def test_attraction_is_a_damped_spring(damping, overshoot, last_above):
    sheet = guided(Attraction(frequency=8.0, damping=damping, last_above=last_above))
    drop = -run(inputs(sheet, least_substeps=100), 30).path()[:, 0, 1]
    assert drop.max() * 64 / G == pytest.approx(1 + overshoot, abs=0.03)


@pytest.mark.parametrize("last_above", [np.inf, 0.0])
@pytest.mark.parametrize("frequency", [15.0, 100.0])
def test_full_damping_never_passes_an_input_that_stops(frequency, last_above):
    sheet = guided(Attraction(frequency=frequency, damping=1.0, last_above=last_above))
    played = run(
        lambda frame: inputs(moved(sheet, sheet.points + X * min(frame, 12) / 24), gravity=WEIGHTLESS), 30
    )
    travel = played.path()[:, 0, 0] - sheet.points[0, 0]
    assert travel.max() == pytest.approx(0.5, abs=1e-4)
    assert 0.5 - travel[12] == pytest.approx(1 / frequency, rel=0.25)


def test_motion_drag_takes_on_the_inputs_speed_but_does_not_catch_up():
    sheet = guided(Attraction(drag=10.0))
    played = run(lambda frame: inputs(moved(sheet, sheet.points + X * frame / 24), gravity=WEIGHTLESS), 24)
    assert played.velocities() == pytest.approx(np.tile(X, (16, 1)), abs=1e-3)
    assert played.points()[0, 0] == pytest.approx(1 - 1 / 10, abs=0.005)


def test_attraction_that_acts_last_presses_cloth_into_the_ground():
    def height(last_above):
        sheet = guided(Attraction(frequency=100.0, last_above=last_above), Surface(self_collide=False))
        return run(inputs(sheet, ground=Ground(origin=(0, 0.01, 0))), 12).points()[0, 1]

    assert height(np.inf) == pytest.approx(0.012, abs=1e-4)
    assert height(0.0) < 0.0115


def test_a_point_stays_within_reach_of_its_moving_input():
    sheet = guided(Limits(reach=0.05))
    path = run(lambda frame: inputs(moved(sheet, sheet.points + X * 0.2 * frame)), 12).path()
    distances = np.linalg.norm(path - sheet.points - X * 0.2 * np.arange(13)[:, None, None], axis=2)
    assert distances.max() == pytest.approx(0.05, abs=1e-5)


def test_a_reach_that_closes_suddenly_flings_nothing():
    def scene(frame):
        return inputs(guided(Limits(reach=1.0 if frame < 9 else 0.01)))

    heights = run(scene, 24).path()[:, 0, 1]
    assert np.diff(heights).max() < 2.1 / 24
    assert np.abs(heights[-6:]).max() < 0.0101


@pytest.mark.parametrize(("offset", "gravity"), [(0.02, -G), (0.0, -G), (-0.03, G)])
def test_a_backstop_holds_cloth_at_its_offset_along_the_normal(offset, gravity):
    played = run(
        inputs(guided(Limits(backstop_radius=0.5, backstop_offset=offset)), gravity=(0, gravity, 0)), 8
    )
    assert played.points()[:, 1] == pytest.approx(-offset, abs=1e-4)
