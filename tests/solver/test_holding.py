"""Rigidity, resistance to denting, and damping that leaves a body's own motion alone."""

import attrs
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from solver.scenes import NO_CONTACT, WEIGHTLESS, G, Run, Y, cloth, grid, inputs, run, sphere, topology

from dgsim.solver.guide_inputs import Holding
from dgsim.solver.inputs import Ground, Surface

pytestmark = pytest.mark.usefixtures("device")
LIMP = {"stretch_warp": 1e-6, "stretch_weft": 1e-6, "compression": 1e-6, "shear": 0, "bend": 0}


def held(mesh, holding, **options):
    return attrs.evolve(cloth(mesh, **{"surface": NO_CONTACT} | options), effects=(holding,))


@pytest.mark.parametrize("holding", [Holding(rigidity=500.0), Holding(firmness=300.0), Holding(damping=50.0)])
def test_a_thrown_and_spinning_sheet_keeps_its_speed_and_its_spin(holding):
    played = Run(inputs(held(grid(0.5, 6, origin=(-0.25, 100, -0.25)), holding), quality="high"))
    played.disturb(velocity=lambda at: np.cross(3 * Y, at) + np.array([2, 0, 0])).play(24)
    points, velocities = played.points(), played.velocities()
    assert velocities.mean(0) == pytest.approx([2, -G, 0], abs=0.005)
    arms = points - points.mean(0)
    assert np.cross(arms, velocities).sum(0)[1] / np.square(arms).sum() == pytest.approx(3, rel=0.02)


def test_damping_takes_out_relative_motion_at_its_rate():
    played = Run(inputs(held(grid(0.5, 6), Holding(damping=4.0), **LIMP), gravity=WEIGHTLESS))
    played.disturb(velocity=lambda at: 0.01 * np.cos(4 * np.pi * at[:, :1]) * Y).play(12)
    assert np.ptp(played.velocities()[:, 1]) / np.ptp(played.velocities(0)[:, 1]) == pytest.approx(
        np.exp(-2), rel=0.02
    )


def test_a_rigid_sheet_on_pins_sags_by_g_over_the_frequency_squared():
    points, quads = grid(0.5, 6)
    rim = (np.abs(points[:, [0, 2]] - 0.25) > 0.24).any(1)
    played = run(
        inputs(held((points, quads), Holding(rigidity=60.0), pinned=rim, **LIMP), quality="reference"), 20
    )
    assert played.points()[~rim, 1] == pytest.approx(-G / 60**2, rel=0.04)


@pytest.mark.parametrize("last_above", [(np.inf, np.inf), (0.0, 0.0)])
def test_a_rigid_ball_lands_and_stays_round(last_above):
    ball = held(
        sphere(0.2, centre=(0, 0.4, 0), cells=10),
        Holding(rigidity=900.0, last_above=last_above),
        surface=Surface(self_collide=False),
    )
    played = run(inputs(ball, ground=Ground()), 36)
    assert played.path()[..., 1].min() > 0.0019
    assert np.abs(pdist(played.points()) - pdist(ball.points)).max() < 0.01
    assert np.abs(played.velocities()).max() < 0.05


def test_a_dent_stays_and_the_rest_keeps_its_shape():
    ball = held(sphere(0.2, cells=10), Holding(firmness=200.0), **LIMP)
    top = ball.points[:, 1] > 0.17
    played = (
        Run(inputs(ball, gravity=WEIGHTLESS))
        .disturb(velocity=lambda at: -10 * (at[:, 1:2] > 0.17) * Y)
        .play(12)
    )
    assert np.ptp(played.points()[:, 1]) < 0.39
    assert pdist(played.points(-1)) == pytest.approx(pdist(played.points(-4)), abs=2e-4)
    assert pdist(played.points()[~top]) == pytest.approx(pdist(ball.points[~top]), abs=0.006)
    again = Run(played.scene, workers=3)
    again.states = played.states[:3]
    assert again.play(10).state.positions.tobytes() == played.state.positions.tobytes()


@pytest.mark.parametrize("by_shell", [False, True])
def test_shells_move_apart_only_by_themselves(by_shell):
    points, quads = grid(0.2, 2)
    faces = quads.indices.reshape(-1, 4)
    mesh = np.concatenate([points, points + 0.3 * Y]), topology(np.concatenate([faces, faces + 9]))
    played = run(inputs(held(mesh, Holding(rigidity=300.0, by_shell=by_shell), pinned=range(9))), 6)
    assert 0.3 - played.points()[9:, 1] == pytest.approx(G / 32 * by_shell, abs=0.006)
