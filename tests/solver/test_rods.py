"""Strands against theory."""

import attrs
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from solver.rod_scenes import helix, lengths, line, ring, strands
from solver.scenes import WEIGHTLESS, G, Run, X, inputs, moved, run

from dgsim.base.content import frozen_array
from dgsim.solver.inputs import Ground, Surface
from dgsim.solver.simulator import Simulator

DENSITY = 0.01  # the default, in kg/m
THICK_AIR = {"air_density": 1.0}


def bend_for(gamma, length):
    return DENSITY * G * length**3 / gamma


def beam(gamma, segments=40, **rod):
    return strands(line((0.1, 0, 0), segments), pinned=[0], **{"bend": bend_for(gamma, 0.1), **rod})


def settled(body, frames=24, drag=50.0, **world):
    """Air stills a strand without changing where it rests."""
    body = attrs.evolve(body, material=attrs.evolve(body.material, drag=drag))
    return run(inputs(body, **THICK_AIR, **world), frames).points()


def test_a_pendulum_keeps_time():
    angle = np.radians(10)
    link = strands(line((np.sin(angle), -np.cos(angle), 0), 1), pinned=[0], clamps_ends=False)
    x = run(inputs(link), 62).path()[:, 1, 0]
    before = np.flatnonzero(x[:-1] * x[1:] < 0)
    crossings = (before + x[before] / (x[before] - x[before + 1])) / 24
    assert crossings[2] - crossings[0] == pytest.approx(2.00989, rel=0.005)


def slack(span):
    low = (span / 2, -np.sqrt(1 - span**2) / 2, 0)
    return np.vstack([line(low, 50), line((span, 0, 0), 50, low)[1:]])


def sags(**rod):
    ends = [0, 100, 101, 201, 202, 302]
    ropes = strands(*map(slack, (0.5, 0.8, 0.9)), pinned=ends, clamps_ends=False, **rod)
    return -settled(ropes, drag=40.0)[:, 1].reshape(3, -1).min(1)


def test_a_chain_hangs_as_a_catenary():
    assert sags(bend=0, twist=0) == pytest.approx([0.398194, 0.265438, 0.190709], rel=0.01)


def test_damping_leaves_a_ropes_sag_alone():
    assert sags(stretch=5, damping=0.2) == pytest.approx(sags(stretch=5), rel=0.01)


def test_cantilevers_droop_as_bickleys():
    gammas = np.array([1, 5, 10, 20, 50, 100])
    bend = frozen_array(np.repeat(bend_for(gammas, 0.1), 41), float)
    tips = settled(strands(*[line((0.1, 0, 0), 40)] * 6, pinned=np.s_[::41], bend=bend))[40::41]
    expected = [0.1246, 0.5857, 1.0668, 1.8639, 3.7056, 5.8881]
    assert -tips[:, 1] / tips[:, 0] == pytest.approx(expected, rel=0.03)


def test_two_pinned_points_clamp_midway_between_them():
    h = 0.1 / 40.5
    rod = strands(
        line((0.1, 0, 0), 41, (-h / 2, 0, 0)), pinned=[0, 1], bend=bend_for(10, 0.1), clamps_ends=False
    )
    x, y, _ = settled(rod)[-1]
    assert -y / x == pytest.approx(1.0668, rel=0.03)


def test_a_heavy_steel_bar_sags_as_beam_theory_says():
    bar = strands(
        line((1, 0, 0), 200), pinned=[0], density=2.5, stretch=6e7, bend=1500, twist=1200, damping=0.02
    )
    assert -settled(bar, 12)[-1, 1] == pytest.approx(2.5 * G / (8 * 1500), rel=0.01)


def test_a_material_is_alike_at_two_resolutions():
    curls = helix(0.01, 0.1, 3, 36), helix(0.01, 0.1, 3, 144)
    drawn = line((0.1, 0, 0), 6), line((0.1, 0, 0), 60), *curls
    ends = np.cumsum([len(curve) for curve in drawn]) - 1
    body = strands(*drawn, pinned=[0, *ends[:-1] + 1], bend=2e-5, twist=2e-5)
    drops = (settled(body) - body.points)[ends, 1]
    assert drops.max() < -0.002
    assert drops[::2] == pytest.approx(drops[1::2], rel=0.1)


@pytest.mark.parametrize(("gamma", "leans"), [(7, False), (8.7, True)])
def test_a_column_stands_up_to_greenhills_height(gamma, leans):
    column = strands(line((0, 0.1, 0), 20), pinned=[0], bend=bend_for(gamma, 0.1), damping=0.02)
    tip = Run(inputs(column)).disturb(velocity=lambda at: 0.1 * at[:, 1:2] * X).play(36).points()[-1, 0]
    assert tip > 0.02 if leans else abs(tip) < 0.001


@pytest.mark.parametrize("share", [0.96, 1.04])
def test_a_twisted_ring_buckles_at_michells_limit(share):
    points = ring(0.1, 64)
    points[:, 1] = 1e-4 * np.sin(np.arange(64) * np.pi / 16)
    loop = strands(points, cyclic=True, is_straight=True, loop_twist=share * 10.8828, damping=0.002)
    warp = np.ptp(run(inputs(loop, gravity=WEIGHTLESS), 40).path()[..., 1], axis=1).max()
    assert warp > 0.01 if share > 1 else warp < 0.001


@pytest.mark.parametrize("twist", [2e-3, 8e-3])
def test_a_crank_twists_its_shaft_by_torque_times_length_over_gj(twist):
    crank = np.vstack([line((0.2, 0, 0), 20), line((0.2, 0, 0.05), 5, (0.2, 0, 0))[1:]])
    points = settled(strands(crank, pinned=[0], bend=10, twist=twist, damping=0.02), 8)
    angle = (points[20, 1] - points[-1, 1]) / 0.05
    assert angle == pytest.approx(DENSITY * G * 0.05**2 / 2 * 0.2 / twist, rel=0.05)


def test_damping_gives_the_ratio_that_it_promises():
    def peak(damping):
        drop = -run(inputs(beam(1, 10, damping=damping), duration=1 / 240, least_substeps=40), 26).path()
        return drop[:, -1, 1].max() / 0.0124 - 1

    ratio = 0.01 / 2 * 3.516 * np.sqrt(G / 0.1)
    assert peak(0.01) / peak(0) == pytest.approx(np.exp(-np.pi * ratio / np.sqrt(1 - ratio**2)), rel=0.1)


def test_a_coil_holds_as_drawn_and_springs_back():
    coil = strands(helix(0.02, 0.1, 4, 64), pinned=[0], bend=1e-3, twist=1e-3, damping=0.02)
    played = run(inputs(coil, gravity=WEIGHTLESS), 4)
    assert played.points() == pytest.approx(coil.points, abs=1e-5)
    played.disturb(velocity=lambda at: 20 * at[:, 1:2] * X).play(30)
    assert np.abs(played.path() - coil.points).max() > 0.01
    assert played.points() == pytest.approx(coil.points, abs=5e-4)


def test_a_coil_that_is_straight_at_rest_uncoils_without_a_burst():
    coil = strands(helix(0.02, 0.1, 4, 64), is_straight=True, bend=1e-2, twist=1e-2, damping=0.01)
    path = run(inputs(coil, gravity=WEIGHTLESS), 30).path()
    assert np.linalg.norm(path[-1, -1] - path[-1, 0]) == pytest.approx(lengths(coil.points).sum(), rel=0.01)
    assert 24 * np.abs(np.diff(path, axis=0)).max() < 1


def test_a_swinging_rope_carries_a_hundred_times_its_weight():
    density = frozen_array([*[0.05] * 50, 100 * 0.05 / 0.01], float)
    rope = strands(line((1, 0, 0), 50), pinned=[0], clamps_ends=False, density=density, stretch=2e4)
    path = run(inputs(rope), 30).path()
    # At the bottom of the swing it bears three times the weight.
    assert lengths(path).max() / 0.02 - 1 == pytest.approx(3 * 5 * G / 2e4, rel=0.1)
    assert np.linalg.norm(path[:, -1], axis=1).min() > 0.995
    assert path[20:, -1, 1].max() > -0.1


def test_a_dropped_rope_comes_to_rest_on_the_ground():
    surface = Surface(thickness=0.005, self_collide=False)
    rope = strands(np.add(helix(0.1, 0.1, 2, 60), (0, 0.12, 0)), surface=surface, density=0.05, damping=0.01)
    played = run(inputs(rope, ground=Ground()), 36)
    assert played.points()[:, 1].min() == pytest.approx(0.005, abs=1e-4)
    assert np.abs(played.velocities()).max() < 1e-3
    assert lengths(played.points()) == pytest.approx(lengths(rope.points), rel=0.002)


@pytest.mark.parametrize("axis", [(0, 1, 0), (1, 0, 0), (1, 2, 3)])
def test_curls_turn_with_their_input(axis):
    """The last is straight for a while, so its roll has to come from the others."""
    hook = np.vstack([line((0, -0.05, 0), 5), line((0.03, -0.05, 0), 3, (0, -0.05, 0))[1:]])
    body = strands(helix(0.01, 0.05, 2, 16), hook, pinned=[0, 17], bend=1e-2, twist=1e-2, damping=0.01)

    def turned(frame):
        return Rotation.from_rotvec(0.4 * min(frame, 10) * np.divide(axis, np.linalg.norm(axis))).apply(
            body.points.copy()
        )

    played = run(lambda frame: inputs(moved(body, turned(frame)), gravity=WEIGHTLESS), 13)
    assert played.points() == pytest.approx(turned(13), abs=1e-4)


def test_stiffness_and_pins_may_be_keyed():
    def scene(frame):
        body = beam(1 if frame < 12 else 10, 20, drag=50.0)
        return inputs(body if frame > 1 else attrs.evolve(body, pins=()), **THICK_AIR)

    path = run(scene, 36).path()
    reaches = path[[11, 36], -1] - path[[11, 36], 0]
    assert -reaches[:, 1] / reaches[:, 0] == pytest.approx([0.1246, 1.0668], rel=0.03)


def test_repeated_points_change_nothing():
    plain = beam(10, 8)
    repeats = np.array([2, 1, 1, 3, 1, 1, 1, 1, 2])
    doubled = strands(np.repeat(plain.points, repeats, axis=0), pinned=[0], bend=plain.material.bend)
    expected = np.repeat(run(inputs(plain), 4).points(), repeats, axis=0)
    assert run(inputs(doubled), 4).points() == pytest.approx(expected, abs=1e-7)


def test_awkward_curves_fall_freely():
    folded = [(0, 0, 0), (0, 0, -1), (0, 0, 0)]
    curves = np.zeros((3, 3)), line(X, 1), line(X, 1), folded, ring(1, 3), ring(1, 4), helix(1, 0, 1, 5)
    body = strands(*curves, cyclic=[0, 0, 1, 0, 1, 1, 1])
    falls = run(inputs(body), 6).points() - body.points
    assert falls == pytest.approx(np.tile((0, -G / 32, 0), (len(falls), 1)), abs=0.004)


def test_same_bytes_with_threads_backwards_and_restored():
    rng = np.random.default_rng(0)
    curls = [helix(0.01, 0.1, 2, 7 + k % 2) + rng.random(3) for k in range(40)]
    body = strands(*curls, ring(0.1, 9), cyclic=np.arange(41) == 40, pinned=np.s_[::17], is_straight=True)

    def scene(frame):
        return inputs(moved(body, Rotation.from_rotvec((0, 0.2 * frame, 0)).apply(body.points.copy())))

    states = run(scene, 3).states
    others = (
        run(scene, 3, workers=2).state,
        run(scene, 3, backwards=True).state,
        Simulator(scene(0)).step(states[2], scene(2), scene(3)),
    )
    assert {other.positions.tobytes() for other in others} == {states[3].positions.tobytes()}
