"""Contact between cloth, soft bodies and strands."""

import itertools
import runpy
from pathlib import Path

import attrs
import numpy as np
import pytest
from solver.contact_scenes import capsule, speeds, turned
from solver.meeting_scenes import cube, momenta, nearest, pierces, ropes
from solver.rod_scenes import helix, lengths, line, ring
from solver.scenes import WEIGHTLESS, Run, X, Y, Z, box, cloth, collider, grid, inputs, run, sphere

from dgsim.base.content import frozen_array
from dgsim.solver import parting
from dgsim.solver.inputs import Ground, Surface
from dgsim.solver.layout import Layout
from dgsim.solver.simulator import Simulator

KINDS = ("cloth", "solid", "strands")
RADIUS = 0.005


def slab(kind, height, mass=0.02, turn=0.0, **surface):
    """A level square of 0.1 m."""
    if kind == "solid":
        body = cube((0.1, 0.03, 0.1), (0, 0, 0), cells=2, density=mass / 3e-4, young=mass * 2e5, **surface)
    elif kind == "cloth":
        body = cloth(grid(0.1, 4, origin=(-0.05, 0, -0.05)), surface=Surface(**surface), density=100 * mass)
    else:
        curves = [line((0.05, 0, z), 3, (-0.05, 0, z)) for z in (-0.04, 0, 0.04)]
        body = ropes(*curves, radius=0.002, density=mass / 0.3, **surface)
    return attrs.evolve(body, points=frozen_array(turned(body.points, turn * Y) + height * Y, float))


def thrown(upper, lower, speed=1.0, frames=4):
    played = Run(inputs(upper, lower, gravity=WEIGHTLESS))
    return played.disturb(velocity=lambda at: -speed * Y * (at[:, 1:2] > 0.025)).play(frames)


@pytest.mark.parametrize("kinds", list(itertools.combinations_with_replacement(KINDS, 2))[1:])
def test_every_pairing_shares_its_momentum(kinds):
    played = thrown(slab(kinds[0], 0.05, turn=1.0), slab(kinds[1], 0))
    before, after = momenta(played, 0), momenta(played)
    assert after.sum(0) == pytest.approx(before.sum(0), abs=1e-3 * 0.02)
    assert after[1, 1] < 0.3 * before[0, 1]
    assert not any(pierces(played, frame) for frame in range(5))


@pytest.mark.parametrize(
    "kinds",
    [
        ("solid", "cloth"),
        ("solid", "strands"),
        ("strands", "strands"),
        ("strands", "cloth"),
        ("cloth", "solid"),
    ],
)
def test_a_fast_heavy_body_sweeps_a_light_one_along(kinds):
    played = thrown(slab(kinds[0], 0.05, mass=2.0, turn=1.0), slab(kinds[1], 0, mass=0.002), 10.0, 1)
    assert played.points(body=1)[:, 1].mean() < -0.3
    assert not pierces(played, 1)


@pytest.mark.parametrize(
    "surface",
    [{"collide": False}, {"interacts": False}, {"accepts": ("other",)}, {"layer": 4.0}, {"strength": 0.0}],
    ids=lambda surface: next(iter(surface)),
)
def test_strands_pass_a_soft_body_that_they_are_not_to_meet(surface):
    played = thrown(slab("strands", 0.05, **surface), slab("solid", 0, groups=("jelly",)), frames=2)
    assert np.abs(momenta(played)[1]).max() < 1e-6


def test_a_lower_layer_does_not_yield_to_strands():
    played = thrown(slab("strands", 0.05, layer=1.0, accepts=("jelly",)), slab("solid", 0, groups=("jelly",)))
    assert np.abs(momenta(played)[1]).max() < 1e-4 and played.points()[:, 1].min() > 0.015


@pytest.mark.parametrize(
    "start, end",
    [
        ((0.013, 0.04, -0.05), (0.013, 0.04, 0.05)),  # across
        ((-0.03, 0.04, 0), (0.07, 0.04, 0)),  # along
        ((-0.03, 0.04, -0.0002), (0.07, 0.04, 0.0002)),  # nearly so
        ((0.013, 0.04, 0), (0.013, 0.14, 0)),  # a tip on an edge
        ((0.1, 0.04, 0), (0.1, 0.14, 0)),  # and on a tip
    ],
)
def test_a_strand_stops_a_diameter_from_another(start, end):
    rail = ropes(line((0.1, 0, 0), 2, (-0.1, 0, 0)), pinned=slice(None))
    played = thrown(ropes(line(end, 2, start), friction=1.0), rail, 0.2, 6)
    least = min(nearest(played.points(frame), rail.points) for frame in range(7))
    assert least == pytest.approx(2 * RADIUS, rel=0.05)


def test_crossed_free_strands_keep_their_whole_gap():
    under = ropes(line((0.11, 0, 0), 3, (-0.1, 0, 0)), pinned=[0, -1])
    over = ropes(line((0, 0.011, 0.1), 3, (0, 0.011, -0.1)), bend=0.05, friction=1.0)
    played = run(inputs(under, over), 6)
    assert nearest(played.points(), played.points(body=1)) == pytest.approx(2 * RADIUS, rel=0.03)


def test_a_spike_does_not_pass_between_a_strands_points():
    spike = collider(sphere(0.003, cells=2))
    played = run(inputs(ropes(line((0.05, 0.02, 0), 1, (-0.05, 0.02, 0)), friction=1.0), spike), 3)
    assert played.points()[:, 1].mean() == pytest.approx(0.003 + 0.002 + RADIUS, rel=0.05)


@pytest.mark.parametrize("cyclic", [False, True])
def test_neighbours_along_a_thick_strand_do_not_push_each_other(cyclic):
    curve = ring(0.03, 200)[: 200 if cyclic else 150]  # five segments to a radius
    played = run(inputs(ropes(curve, cyclic=cyclic, self_collide=True), gravity=WEIGHTLESS), 3)
    assert np.abs(played.points() - curve).max() < 1e-5


def test_turns_of_a_coil_and_separate_strands_that_overlap_part_gently():
    coil, side = helix(0.04, 2 * RADIUS, 2, 48), line((0.3, 0, 0), 5, (0.2, 0, 0))
    played = run(inputs(ropes(coil, side, side + RADIUS * Z, self_collide=True), gravity=WEIGHTLESS), 6)
    turns, first, second = np.split(played.points(), [49, 55])
    assert min(nearest(turns[:20], turns[24:44]), nearest(first, second)) > 1.9 * RADIUS
    assert speeds(played).max() < 0.15


@pytest.mark.parametrize("depth", [0.0, 0.015])
def test_roots_on_or_in_a_scalp_stay_calm(depth):
    ways = np.array(
        [[np.sin(a) * np.cos(5 * a), np.cos(a), np.sin(a) * np.sin(5 * a)] for a in np.linspace(0.1, 1.5, 8)]
    )
    hair = [line(0.3 * way, 20, (0.1 - depth) * way) for way in ways]
    strands = ropes(*hair, radius=0.0005, pinned=slice(None, None, 21))
    head = collider(sphere(0.1), surface=Surface(push_out=1.0, push_out_radius=0.02))
    still = run(inputs(strands, head, gravity=WEIGHTLESS), 3)
    assert np.abs(still.points() - strands.points).max() < 1e-5
    assert [state.crossings for state in still.states] == [0] * 4


def test_a_free_strand_through_a_sheet_is_drawn_out():
    sheet = cloth(grid(0.2, 4, origin=(-0.1, 0, -0.1)), pinned=slice(None))
    played = run(
        inputs(ropes(line((0.02, 0.2, 0.01), 20, (0.01, -0.025, 0.03))), sheet, gravity=WEIGHTLESS), 8
    )
    assert played.states[0].crossings == 1 and played.state.crossings == 0
    assert played.points()[:, 1].min() > 0


def test_a_strand_that_dips_into_a_soft_body_is_sent_out():
    dipping = line((0.2, 0.07, 0.004), 40, (-0.2, 0.07, 0.004))
    dipping[:, 1] -= 0.035 * np.exp(-((dipping[:, 0] / 0.03) ** 2))
    played = run(inputs(ropes(dipping), cube(0.1, (0, 0, 0), cells=2), gravity=WEIGHTLESS), 8)
    assert pierces(played, 0) and not pierces(played, 8)


def test_a_strand_that_comes_in_late_across_another_is_thinned():
    scene = inputs(
        ropes(line((0.1, 0, 0), 1, (-0.1, 0, 0))), ropes(line((0, 0.004, 0.1), 1, (0, 0.004, -0.1)))
    )
    layout = Layout(scene.bodies)
    assert parting.overlaps(layout, scene, layout.start, [1])[1] == pytest.approx(0.006)


@pytest.mark.parametrize("friction", [0.3, 1.0])
def test_soft_cubes_that_meet_off_centre_keep_their_momenta(friction):
    cubes = [cube(0.1, centre, friction=friction) for centre in ((0, 0, 0), (0.13, 0.04, 0.02))]
    played = (
        Run(inputs(*cubes, gravity=WEIGHTLESS)).disturb(velocity=lambda at: X * (at[:, :1] < 0.06)).play(4)
    )
    masses = played.simulator.layout.masses(cubes)
    before, after = (
        masses @ np.cross(s.positions - (0.065, 0.02, 0.01), s.velocities) for s in played.states[::4]
    )
    errors = (
        np.linalg.norm(momenta(played).sum(0) - X),
        np.linalg.norm(after - before) / np.linalg.norm(before),
    )
    assert errors[0] < 1e-3 and errors[1] < 1e-3 and momenta(played)[1, 0] > 0.4


@pytest.mark.parametrize("kind", ["solid", "strands"])
def test_a_body_that_bounces_on_undamped_cloth_gains_no_energy(kind):
    sheet = grid(0.3, 6, origin=(-0.15, 0, -0.15))
    scene = inputs(slab(kind, 0.1, mass=0.5, turn=1.0), cloth(sheet, pinned=[0, 6, -7, -1]))
    played = run(scene, 48)
    energies = np.array([sum(played.simulator.energies(state, scene)) for state in played.states])
    assert np.diff(played.path()[:, :, 1].mean(1)).max() > 0.01, "it does bounce"
    assert (np.diff(energies[1:].reshape(4, 12).max(1), prepend=energies[0]) < 0).all()


def capstan_slip(ratio, frames=12):
    """How far the heavier end falls in the second half of the time."""
    friction, bar, gap = 0.3, 0.05, 0.003
    way = np.linspace(-0.2, 0.2 + np.pi * (bar + gap), 57)
    angle = np.clip(way / (bar + gap), 0, np.pi)
    hanging = np.abs(way - angle * (bar + gap))
    curve = (bar + gap) * np.c_[-np.cos(angle), np.sin(angle), 0 * angle] - hanging[:, None] * Y + 0.003 * Z
    density = np.full(len(way), 0.01)
    density[[0, -1]] = 100 * 0.01 * np.ptp(way) / (lengths(curve)[0] / 2) * np.array([1, ratio])
    strand = ropes(curve, radius=0.001, density=frozen_array(density, float), bend=1e-7, friction=friction)
    points, faces = capsule(bar, 0.1, 48)
    rod = collider((turned(points, np.pi / 2 * X), faces), surface=Surface(friction=friction))
    played = run(inputs(strand, rod), frames)
    return played.points(frames // 2)[-1, 1] - played.points()[-1, 1]


def test_a_strand_over_a_bar_slips_at_the_capstan_ratio():
    limit = np.exp(0.3 * np.pi)
    assert abs(capstan_slip(0.9 * limit)) < 5e-4
    assert capstan_slip(1.1 * limit) > 0.01


def test_all_kinds_together_give_the_same_bytes_however_they_are_run():
    bodies = [slab(kind, 0.02 + 0.025 * k, turn=k) for k, kind in enumerate(KINDS)]
    coil = ropes(helix(0.03, 0.03, 2, 30) + 0.11 * Y, self_collide=True)
    scene = inputs(
        *bodies, coil, collider(box(0.03, centre=(0, -0.01, 0))), ground=Ground(origin=(0, -0.02, 0))
    )
    played = run(scene, 4)
    again = Simulator(scene, workers=2, backwards=True).step(played.states[3], scene, scene)
    assert played.simulator.pairs_listed() and again.positions.tobytes() == played.state.positions.tobytes()


def test_hair_slips_off_a_fast_bar():
    hair = [line((0.02 * k, -0.3, 0.01 * k), 15, (0.02 * k, 0, 0.01 * k)) for k in range(4)]
    strands = ropes(
        *hair, radius=5e-5, density=2.4e-6, bend=5e-7, pinned=slice(None, None, 16), friction=0.15
    )
    bars = [collider(box((0.08, 0.08, 0.5), centre=(0.37 * frame - 0.1, -0.14, 0))) for frame in range(3)]
    played = run(lambda frame: inputs(strands, bars[frame]), 2)
    assert lengths(played.path().reshape(-1, 16, 3)).sum(1).max() < 1.02 * 0.3
    assert not any(state.crossings for state in played.states)


@pytest.mark.parametrize("name", ["trampoline", "net", "knot", "snapping_rope"])
def test_an_example_holds_its_own_assertions(name, monkeypatch):
    monkeypatch.setattr("sys.argv", [name])
    runpy.run_path(str(Path(__file__).parents[2] / f"examples/{name}.py"), run_name="__main__")
