"""Grains against theory."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, key, nucleus, set_all, sheet, table
from particles.grain_scenes import RADIUS, SHAPE, block, grains, ground, pour, read, sand
from scipy.spatial import cKDTree

import dgsim
from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")
G = float(np.float32(9.8))


def test_a_thrown_grain_follows_its_parabola(device):
    sand([(0, 0, 0)], initialVelocity=(1, 2, 0))
    assert grains(25)[0] == pytest.approx([1, 2 - G / 2, 0], abs=1e-5)
    assert read("velocity", 25)[0] == pytest.approx([1, 2 - G, 0], abs=1e-4)


def test_a_light_grain_falls_at_a_balls_terminal_speed():
    sand([(0, 0, 0)], pointMass=1e-5)
    set_all("nucleus1", airDensity=1.2)
    terminal = np.sqrt(2e-5 * G / (1.2 * 0.47 * np.pi * RADIUS**2))
    assert -read("velocity", 25)[0, 1] == pytest.approx(terminal, rel=0.01)


@pytest.mark.parametrize("floor", ["ground", "collider"])
@pytest.mark.parametrize(("degrees", "slides"), [(25, False), (35, True)])
def test_a_grain_on_a_slope_obeys_coulomb(floor, degrees, slides):
    sand([(0, RADIUS, 0)], friction=0.5)
    if floor == "ground":
        ground(0.5)
    else:
        set_all(cmds.nRigid(cmds.createMesh(*grid(21, 2, -0.002))), friction=0.5, thickness=0.002)
    slope = np.radians(degrees)
    set_all("nucleus1", gravityDirection=(np.sin(slope), -np.cos(slope), 0))
    expected = slides * G * (np.sin(slope) - 0.5 * np.cos(slope)) * 0.5**2 / 2
    assert grains(13)[0] == pytest.approx([expected, RADIUS, 0], rel=0.01, abs=2e-5)


def heap_angle(friction):
    """The slope of a line through the highest grain of each ring, short of the tip and the foot."""
    cmds.file(new=True, force=True)
    sand(friction=friction, maxCount=1200)
    ground(2 - friction)
    spout = pour(type="volume", position=(0, 0.1, 0), rate=400, awayFromCenter=0)
    set_all(spout, scale=(0.025, 0.01, 0.025))
    key(f"{spout}.translateY", {1: 0.06, 24: 0.15, 72: 0.2})
    points = grains(96)
    creep = np.linalg.norm(grains(120) - points, axis=1)
    assert np.percentile(creep, 95) < 0.02 * RADIUS, "the heap stands"
    out = np.linalg.norm(points[:, ::2] - points[:, ::2].mean(0), axis=1)
    rings = np.linspace(0.2, 0.9, 6) * np.percentile(out, 95)
    tops = [points[(out > inner) & (out < outer), 1].max() for inner, outer in itertools.pairwise(rings)]
    return np.degrees(np.arctan(-np.polyfit(rings[1:], tops, 1)[0]))


def test_a_heap_stands_and_is_steeper_with_more_friction(measured):
    angles = [measured(heap_angle(friction)) for friction in (0.1, 0.3, 0.5)]
    assert (np.diff(angles) > 4).all()
    assert 28 < angles[1] < 42, "as dry sand does"


def test_grains_in_a_pile_keep_their_distance(device):
    sand(block((6, 12, 6), RADIUS))
    ground()
    points = grains(48)  # its columns have buckled by then
    assert cKDTree(points).query(points, 2)[0][:, 1].min() > 1.9 * RADIUS
    assert points[:, 1].min() > 0.99 * RADIUS


def test_grains_that_are_born_inside_each_other_part_gently():
    sand(np.random.default_rng(0).normal(0, 0.3 * RADIUS, (60, 3)))
    set_all("nucleus1", gravity=0)
    assert np.linalg.norm(read("velocity", 12), axis=1).max() < 1
    assert np.abs(read("velocity", 12).sum(0)).max() < 1e-3
    points = grains(24)
    assert np.median(cKDTree(points).query(points, 2)[0][:, 1]) > 1.9 * RADIUS


def test_two_systems_of_unequal_grains_keep_their_momentum():
    sand(block(), pointMass=0.01, initialVelocity=(0, -1, 0))
    other = sand(block(bottom=-0.15, pitch=0.035), "big", radius=0.014, pointMass=0.05)
    set_all("nucleus1", gravity=0)
    theirs = 0.05 * np.array(cmds.getAttr(f"{other}.velocity", time=8)).sum(0)
    assert theirs[1] < -0.3
    assert theirs + 0.01 * read("velocity", 8).sum(0) == pytest.approx([0, -0.64, 0], abs=1e-3)


def free_body(kind):
    """Level, just under the origin, and called sheet."""
    if kind == "cloth":
        return sheet(side=16, size=0.3)
    if kind == "strands":
        rope = np.linspace((-0.15, 0, 0), (0.15, 0, 0), 20)
        return cmds.nStrands(
            cmds.createCurves([np.add(rope, (0, 0, z)) for z in np.arange(-5, 6) * 0.012], name="sheet")
        )
    cmds.polyCube(width=0.2, height=0.06, depth=0.2, name="sheet")
    cmds.setAttr("sheet.translateY", -0.03)
    if kind == "dynamic collider":
        return cmds.nDynamicCollider("sheet", mass=0.2)
    set_all(body := cmds.nSoftBody("sheet"), volumeResolution=6, density=100)
    return body


def momentum_of_bodies(frame):
    simulation = nucleus().simulation
    at(frame)
    state = simulation.timeline.state(simulation.sampler, frame - 1)
    layout = simulation.timeline.simulator(simulation.sampler, state).layout
    return layout.masses(simulation.sampler.sample(frame - 1).roll.inputs.bodies) @ state.solved.velocities


@pytest.mark.parametrize("kind", ["cloth", "strands", "soft body", "dynamic collider"])
@pytest.mark.parametrize(("mass", "substeps", "bounce"), [(2e-4, 3, 0), (1e-2, 3, 0), (2e-3, 400, 0.8)])
def test_momentum_is_kept_between_grains_and_a_free_body(kind, mass, substeps, bounce, device, measured):
    body = free_body(kind)
    sand(block(), pointMass=mass, initialVelocity=(0.2, -1.5, 0), bounce=bounce)
    set_all("nucleus1", gravity=0, subSteps=substeps)
    if "damping" in dgsim.current_scene().node(body):
        set_all(body, damping=0)
    start, passed = mass * read("velocity", 1).sum(0), momentum_of_bodies(8)
    assert passed[1] < 0.02 * start[1], "the body is carried off"
    error = np.linalg.norm(passed + mass * read("velocity", 8).sum(0) - start) / np.linalg.norm(start)
    assert measured(error) < 0.01


def held_sheet(side=16, size=0.3):
    cloth = sheet(side=side, size=size)
    cmds.fabric(cloth, "cotton")
    cmds.pin(cloth, (np.abs(grid(side, size)[0]) > 0.499 * size).any(1))
    return cloth


@pytest.mark.parametrize("speed", [1, 10, 40])
@pytest.mark.parametrize("kind", ["cloth", "collider"])
def test_no_grain_passes_through_a_surface(kind, speed):
    held_sheet() if kind == "cloth" else table(0)
    sand(block((4, 2, 4), 0.1), pointMass=1e-3, initialVelocity=(0, -speed, 0))
    for frame in range(2, 8):
        points = grains(frame)
        assert points[(np.abs(points[:, ::2]) < 0.1).all(1), 1].min(initial=0) > -0.05


@pytest.mark.parametrize("friction", [0, 0.45])
def test_grains_that_slide_over_a_sheet_gain_no_energy(friction, measured):
    cloth = held_sheet(31, 0.6)
    cmds.fabric(cloth, "denim")
    set_all(cloth, friction=friction, thickness=0.003)
    turns, height = np.arange(11) * 2 * np.pi / 11, 0.0085
    ways = np.c_[np.cos(turns), 0 * turns, np.sin(turns)]
    places = np.add(-0.25 * ways, (0, height, 0))
    sand(places, radius=0.005, friction=friction, startVelocities=1.5 * ways, selfCollide=False)
    squares = [(read("velocity", f) ** 2).sum(1) + 2 * G * (grains(f)[:, 1] - height) for f in range(2, 8)]
    assert measured(np.sqrt(np.max(squares))) < 1.05 * 1.5


def test_a_light_sheet_on_a_table_bears_a_heavy_pile():
    cmds.fabric(sheet(side=31, size=0.8, height=-0.09), "silk")
    table()
    sand(block((4, 6, 4), 0))
    assert grains(20)[:, 1].min() > at(20)[:, 1].min() + RADIUS
    assert cmds.getAttr("nucleus1.crossings") == 0


def test_a_rising_collider_carries_grains():
    table(0)
    key("table.translateY", {1: 0, 25: 0.5})
    sand(block((3, 1, 3), 0.02))
    assert grains(13)[:, 1] == pytest.approx(0.25 + RADIUS + cmds.getAttr("nRigidShape1.thickness"), abs=2e-4)


def test_grains_that_touch_nothing_move_exactly_as_without_the_switch():
    """The others load the cloth, which then takes more substeps."""
    cloth, apart = held_sheet(), np.add(block((2, 2, 2), 0.3, 0.1), (1, 0, 0))
    sand(np.vstack([apart, block((5, 5, 5))]), initialVelocity=(0, -2, 0))
    set_all("nucleus1", airDensity=1, windSpeed=2)
    cmds.connectDynamic("sand", fields=cmds.turbulence(magnitude=1))
    with_it, counts = grains(8), [cmds.getAttr("nucleus1.substepsTaken", time=f) for f in range(2, 9)]
    set_all(cloth, particleInteraction=False)
    assert np.array_equal(grains(8)[:8], with_it[:8])
    assert counts != [cmds.getAttr("nucleus1.substepsTaken", time=f) for f in range(2, 9)]
    assert (grains(8)[8:, 1] < with_it[8:, 1] - 0.3).all()


def test_a_pile_beside_a_cloth_is_the_same_with_the_switch_and_without():
    cloth = held_sheet()
    cmds.setAttr("sheet.translateY", 0.5)
    sand(block())
    ground()
    with_it = grains(10)
    set_all(cloth, particleInteraction=False)
    assert np.array_equal(grains(10), with_it)


@pytest.mark.parametrize(
    ("on_cloth", "on_sand", "meets"),
    [
        ({"filterCollisionGroups": True, "particleGroup": "dust, sand"}, {}, True),
        ({"filterCollisionGroups": True, "particleGroup": "dust", "acceptedGroups": "sand"}, {}, False),
        ({"deformableInteraction": False}, {}, True),
        ({"collide": False}, {}, False),
        ({"collisionGroup": "bag"}, {"filterCollisionGroups": True, "acceptedGroups": "bag"}, True),
        ({}, {"filterCollisionGroups": True, "acceptedGroups": "bag"}, False),
    ],
)
def test_each_side_must_accept_the_other(on_cloth, on_sand, meets):
    set_all(held_sheet(6), **on_cloth)
    sand([(0, 0.03, 0)], collisionGroup="sand", **on_sand)
    assert (grains(6)[0, 1] > -0.05) == meets


def test_fields_act_as_their_laws_say():
    sand([(0, 0, 0)], ignoreSolverGravity=True, dynamicsWeight=0.5)
    (pull,) = cmds.gravity(magnitude=4, directionX=1, directionY=0)
    assert cmds.connectDynamic("sand", fields=pull) == [SHAPE]
    assert grains(25)[0] == pytest.approx([1, 0, 0], abs=1e-5)
    cmds.connectDynamic("sand", fields=pull, delete=True)
    cmds.force("flowField", "nucleus1", direction=(0, 0, 1), speed=2, strength=2, kinds="particles")
    assert read("velocity", 25)[0] == pytest.approx([0, 0, 2 * (1 - np.exp(-1))], abs=0.01)


def busy():
    held_sheet()
    sand(block((5, 3, 5)), lifespanMode="Random range", lifespan=0.5, lifespanRandom=0.5)
    pour(position=(0, 0.15, 0), rate=2500.5, speed=0.5, maxDistance=0.05)


def test_scrubbing_and_a_new_solver_give_the_same_bytes(device):
    busy()
    played = grains(14), at(14)
    timeline = nucleus().simulation.timeline
    timeline.kept.drop_from(9)
    timeline._cast = None
    grains(3)
    assert all(map(np.array_equal, (grains(14), at(14)), played))
    assert np.array_equal(afresh(14, "sand"), played[0])


@pytest.mark.parametrize(("workers", "backwards"), [(2, False), (1, True)])
def test_threads_and_the_order_of_passes_change_nothing(workers, backwards, monkeypatch):
    from dgsim.solver import cast

    busy()
    usual, simulator = grains(5), cast.Simulator
    monkeypatch.setattr(
        cast, "Simulator", lambda *a, **k: simulator(*a, **k, workers=workers, backwards=backwards)
    )
    assert np.array_equal(afresh(5, "sand"), usual)


def test_no_two_runs_of_a_search_overlap_in_the_smallest_table():
    from dgsim.gpu.grains.neighbours import _ROW, _SLAB

    cells = {(x + y * _ROW + z * _SLAB) % 2048 for x, y, z in itertools.product((-1, 0, 1), repeat=3)}
    assert len(cells) == 27


@pytest.mark.slow
def test_the_hammock_holds_its_own_assertions(monkeypatch):
    monkeypatch.setattr("sys.argv", ["hammock"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/hammock.py"), run_name="__main__")


def test_the_benchmark_prints_its_row(capsys):
    from benchmarks.grains import main

    main(["--grains", "200", "--size", "8", "--frames", "3"])
    assert capsys.readouterr().out.splitlines()[-1].startswith("| 200 | 0.139 | 64 |")
