"""Pins and contact together."""

import numpy as np
import pytest
from solver.contact_scenes import crossing_frames, ease
from solver.scenes import X, Y, Z, cloth, collider, grid, inputs, moved, run, sphere

pytestmark = pytest.mark.usefixtures("device")


def test_a_flag_stays_on_a_pole_at_ten_metres_a_second():
    points, quads = grid((0.6, 0.4), (18, 12), axes=(X, Y))
    on_pole = points[:, 0] == 0
    flag = cloth((points, quads), pinned=on_pole, drag=0.24, stretch_damping=1e-3)
    played = run(lambda frame: inputs(moved(flag, points + Z * frame * 10 / 24), air_density=1.2), 24)
    for frame in range(25):
        assert (played.points(frame)[on_pole] == played.scene(frame).bodies[0].points[on_pole]).all()
    assert crossing_frames(played) == []


def test_a_cape_whose_pins_stop_dead_keeps_its_stretch_limit():
    points, quads = grid((0.5, 1.0), (10, 20), origin=(0, -1, 0), axes=(X, Y))
    cape = cloth(
        (points, quads), pinned=points[:, 1] == 0, stretch_warp=50, stretch_weft=50, stretch_limit=0.05
    )
    played = run(lambda frame: inputs(moved(cape, points - Y * min(9.81 / 2 * (frame / 24) ** 2, 3))), 36)
    path = played.path().reshape(-1, 21, 11, 3)
    longest = max(np.linalg.norm(np.diff(path, axis=axis), axis=3).max() for axis in (1, 2))
    assert 1.03 < longest / 0.05 < 1.06


def test_soft_pins_whose_targets_pass_through_a_body_leave_the_cloth_outside():
    points, quads = grid(0.4, 16, origin=(-0.2, 0.12, -0.2))
    sheet = cloth((points, quads), pinned=slice(None), strength=0.5, stretch_damping=1e-3)
    ball = collider(sphere(0.1))

    def scene(frame):
        return inputs(moved(sheet, points - Y * 0.09 * (ease(frame, 0, 12) - ease(frame, 24, 36))), ball)

    played = run(scene, 48)
    assert crossing_frames(played) == []
    is_rim = np.abs(points[:, [0, 2]]).max(1) > 0.19  # it ripples, so no one point is at its target
    assert played.points(24)[is_rim, 1].mean() == pytest.approx(0.03 - 9.81 / 30**2, abs=0.005)
    assert played.points(24)[:, 1].max() > 0.1
    assert np.abs(played.points() - points).max() < 0.015
