"""A clean scene stays clean, whatever hits the cloth and however fast."""

import numpy as np
import pytest
from solver.contact_scenes import capsule, crossing_frames, ease, speeds, tube, turned
from solver.scenes import WEIGHTLESS, Run, X, Y, Z, box, cloth, collider, grid, inputs, moved, run, sphere

from dgsim.base.content import frozen_array
from dgsim.solver import contact
from dgsim.solver.inputs import Ground, Surface

pytestmark = pytest.mark.usefixtures("device")
SHIRT = {"stretch_damping": 1e-3, "bend_damping": 1e-3, "drag": 0.24}


def test_a_strip_squeezed_between_pads_does_not_slip():
    rough = Surface(thickness=0.001, friction=1.0)
    strip = cloth(grid((0.04, 0.2), (4, 20), origin=(-0.02, -0.18, 0), axes=(X, Y)), surface=rough, **SHIRT)
    pads = [
        collider(box((0.06, 0.035, 0.02), centre=(0, 0.005, side * 0.0112)), surface=rough)
        for side in (1, -1)
    ]
    played = run(inputs(strip, *pads), 240)
    held = strip.points[:, 1] > -0.005
    assert np.abs(played.points() - strip.points)[held, 1].max() < 1e-4


@pytest.mark.slow
def test_a_sheet_wrung_by_two_turns_never_crosses_and_unwinds():
    points, quads = grid(0.6, 39, origin=(-0.3, 0, -0.3))
    ends = np.abs(points[:, 0]) > 0.2999
    sheet = cloth((points, quads), pinned=ends, surface=Surface(thickness=0.0023), **SHIRT)

    def scene(frame):
        done = ease(frame, 0, 48) - ease(frame, 48, 96)
        wrung = turned(points, np.outer(2 * np.pi * done * np.sign(points[:, 0]), X))
        return inputs(moved(sheet, wrung), air_density=1.2)

    played = run(scene, 120)
    assert np.linalg.norm(played.points(48)[np.abs(points[:, 0]) < 0.03, 1:], axis=1).max() < 0.15
    assert crossing_frames(played) == []
    assert np.abs(played.points() - points).max() < 0.03


def test_ten_sheets_pile_up_alike_however_small_the_lists_begin(monkeypatch):
    sheets = [
        cloth((turned(points, Y * 0.3 * k), quads), name=f"sheet{k}", **SHIRT)
        for k in range(10)
        for points, quads in [grid(0.2, 8, origin=(-0.1, 0.01 + 0.02 * k, -0.1))]
    ]
    ends = []
    for room in (0.001, 200):
        monkeypatch.setattr(contact, "PAIRS_PER_POINT", room)
        played = run(inputs(*sheets, ground=Ground()), 24)
        ends.append(played.state.positions)
    assert ends[0].tobytes() == ends[1].tobytes()
    assert crossing_frames(played) == []
    heights = [played.points(body=k)[40, 1] for k in range(10)]
    assert (np.diff(heights) > 0.002).all()
    assert heights[-1] < 0.04


def test_a_corner_does_not_poke_through_the_middle_of_a_face():
    points, quads = grid(0.5, 5, origin=(-0.25, 0.25, -0.25))
    cube, faces = box(0.2)
    on_corner = turned(cube, np.cross((1, 1, 1), Y) / np.sqrt(2) * np.arccos(1 / np.sqrt(3)))
    sheet = cloth((points + 0.01 * X, quads), surface=Surface(thickness=0.005, friction=1.0), **SHIRT)
    played = run(inputs(sheet, collider((on_corner, faces))), 24)
    assert crossing_frames(played) == []
    assert played.points()[:, 1].max() > 0.15


def test_a_sheet_folded_in_three_comes_to_rest():
    points, quads = grid((0.48, 0.2), (48, 12))
    x = points[:, 0]
    layer = np.minimum(x // 0.1601, 2)
    points[:, 0] = np.where(layer == 1, 0.325 - x, x - 0.16 * layer)
    points[:, 1] = 0.003 + 0.009 * layer
    sheet = cloth((points, quads), surface=Surface(thickness=0.0015), **SHIRT)
    played = run(inputs(sheet, ground=Ground(), air_density=1.0), 120)
    assert speeds(played).max() < 1e-3
    assert np.linalg.norm(played.velocities(), axis=1).max() < 1e-3
    assert crossing_frames(played) == []


def test_a_small_ball_at_fifty_metres_a_second_takes_the_sheet_along():
    sheet = cloth(
        grid(0.4, 20, origin=(-0.205, -0.193, 0), axes=(X, Y)), surface=Surface(friction=1.0), **SHIRT
    )
    ball = collider(sphere(0.005, cells=8), surface=Surface(thickness=0.0005, friction=1.0))
    played = run(lambda frame: inputs(sheet, moved(ball, ball.points + Z * (50 * frame / 24 - 1))), 3)
    assert crossing_frames(played) == []
    assert played.points(1)[:, 2].max() > 50 / 24 - 1


def test_cloth_has_no_speed_limit():
    sheet = cloth(grid(0.2, 10, origin=(-0.1, 3, -0.1)))
    floor = collider(grid(2, 2, origin=(-1, 0, -1)))
    played = Run(inputs(sheet, floor, gravity=WEIGHTLESS)).disturb(velocity=-48 * Y).play(3)
    assert played.points(1)[:, 1] == pytest.approx(1, abs=1e-4)
    assert played.points()[:, 1].min() > 0


def test_cloth_on_cloth_keeps_momentum():
    light = cloth(grid(0.2, 8, origin=(-0.1, 0.05, -0.1)), density=0.1)
    heavy = cloth(grid(0.2, 11, origin=(-0.1, 0, -0.1)), density=0.3)
    played = Run(inputs(light, heavy, gravity=WEIGHTLESS)).disturb(
        velocity=lambda at: -Y * (at[:, 1:2] > 0.01)
    )
    played.play(6)
    upper, lower = (played.velocities(body=body)[:, 1].mean() for body in (0, 1))
    assert 0.1 * upper + 0.3 * lower == pytest.approx(-0.1, rel=0.02)
    assert 0 <= upper - lower < 0.2
    assert crossing_frames(played) == []


def test_a_fast_spinning_collider_keeps_its_size_between_frames():
    drum = collider(tube([0.2] * 2, [-0.2, 0.2], 48), surface=Surface(friction=0.0))
    patch = cloth(grid(0.02, 2, origin=(0, 0, 0.19), axes=(X, Y)), surface=Surface(friction=0.0))

    def scene(frame):
        # Along chords, a third of a turn a frame would shrink the drum to half and sweep the patch inwards.
        return inputs(patch, moved(drum, turned(drum.points, Y * frame * 2.1)), gravity=WEIGHTLESS)

    assert np.abs(run(scene, 3).points() - patch.points).max() < 1e-5


def test_a_spinning_paddle_does_not_cut_a_curtain():
    points, quads = grid(0.5, 20, origin=(-0.25, -0.2, 0.1), axes=(X, Y))
    curtain = cloth((points, quads), pinned=points[:, 1] > 0.299, **SHIRT)
    paddle = collider(box((0.4, 0.1, 0.01)))
    played = run(lambda frame: inputs(curtain, moved(paddle, turned(paddle.points, Y * frame * 1.5))), 16)
    assert crossing_frames(played) == []
    assert played.path()[..., 2].max() > 0.2


@pytest.mark.slow
def test_three_skirts_on_a_turning_jumping_figure_never_cross():
    heights = np.linspace(0.55, 1.0, 16)
    flare = np.interp(heights, (0.55, 0.88, 1.0), (0.26, 0.165, 0.125))
    skirts = [
        cloth(tube(flare + 0.006 * k * (1 + 8 * (1 - heights)), heights, 40), name=f"skirt{k}", **SHIRT)
        for k in range(3)
    ]
    hips = collider(tube([0.001, 0.14, 0.155, 0.115, 0.12, 0.001], [0.76, 0.8, 0.88, 1.0, 1.15, 1.16], 24))
    leg = capsule(0.055, 0.55)

    def scene(frame):
        def posed(points):
            jump = 0.3 * max(1 - ((frame - 26) / 6) ** 2, 0)
            return turned(points, Y * 2 * np.pi * ease(frame, 4, 34)) + Y * jump

        kick = X * 0.6 * np.sin(np.pi * ease(frame, 10, 30))
        legs = [
            turned(leg[0] + np.array([side * 0.07, 0.5, 0]), side * kick, (0, 0.8, 0)) for side in (1, -1)
        ]
        parts = [moved(hips, posed(hips.points)), *(collider((posed(points), leg[1])) for points in legs)]
        return inputs(*skirts, *parts, air_density=1.2)

    played = run(scene, 48)
    assert crossing_frames(played) == []
    assert all(played.points(body=k)[:, 1].max() > 0.9 for k in range(3))


def test_a_collider_that_is_soft_in_one_place_lets_cloth_through_only_there():
    points, quads = grid((2, 1), (4, 1), origin=(-1, 0, -0.5))
    floor = collider((points, quads), surface=Surface(strength=frozen_array(points[:, 0] < 0.1, float)))
    patches = [cloth(grid(0.1, 2, origin=(x, 0.1, 0))) for x in (-0.7, 0.7)]
    played = Run(inputs(*patches, floor)).disturb(velocity=lambda at: -40.0 * (at[:, :1] < 0) * Y).play(8)
    assert played.path(0)[..., 1].min() > 0
    assert played.points(body=1)[:, 1] == pytest.approx(0.1 - 9.81 / 18, abs=0.01)
