"""Force fields, against sums and integrals worked out apart from the kernels."""

import functools

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, key, nucleus, set_all, sheet, table

import dgsim
from dgsim import cmds
from dgsim.nodes.nucleus.falloff import sampled

G = 9.8
DURATION = 0.05 / 24  # s: so short a frame that nothing moves far in it


def probe(*places):
    """Loose points that meet nothing, in no gravity or air. The cloth's one face is far away."""
    points = np.append(places, 9 + 0.01 * np.eye(3), axis=0)
    cloth = cmds.nCloth(cmds.createMesh(points, [len(places) + np.arange(3)], name="sheet"))
    set_all(cloth, collide=False, selfCollide=False)
    set_all("nucleus1", gravity=0, airDensity=0, timeScale=0.05, maxSubSteps=3)
    return cloth


def velocities(index=0):
    return cmds.getAttr("nucleus1.snapshot", time=2).motions["inputActive", index][1]


def pushes():
    """On each loose point, in units of gravity."""
    return velocities()[:-3] / DURATION / G


def facing_up(side=2, size=2.0, kind="nRigid"):
    points, quads = grid(side, size)
    return getattr(cmds, kind)(cmds.createMesh(points, quads[:, ::-1], name="source"))


@pytest.mark.parametrize("kind", ["nRigid", "nCloth"])
@pytest.mark.parametrize(
    ("mode", "below", "beside"),
    [("AlongNormal", 1, (0, 1, 0)), ("Single Sided", 0, (0.6, 0.8, 0)), ("Double Sided", -1, (0.6, 0.8, 0))],
)
def test_a_surface_pushes_from_its_nearest_place_and_less_with_distance(mode, below, beside, kind):
    probe((0, 0.1, 0), (0, -0.1, 0), (1.12, 0.16, 0), (0, 0.5, 0))
    set_all(facing_up(9, kind=kind), forceField=mode, fieldMagnitude=2, fieldDistance=0.4)
    expected = [(0, 1.5, 0), (0, 1.5 * below, 0), beside, (0, 0, 0)]
    assert pushes() == pytest.approx(np.array(expected), abs=2e-3)


@pytest.mark.parametrize("resolution", ["full", "50%"])
def test_the_map_the_weight_and_the_scene_scale_all_count(resolution):
    cloth, source = probe((-0.5, 0.1, 0), (0.25, 0.1, 0.3)), facing_up(9)
    set_all(source, forceField="Double Sided", fieldMagnitude=-4, fieldDistance=0.4)
    set_all(source, fieldMagnitudeMapType="Per-vertex", colliderResolution=resolution)
    cmds.setAttr(f"{source}.fieldMagnitudePerVertex", (grid(9, 2)[0][:, 0] + 1) / 2)
    set_all(cloth, dynamicsWeight=0.5)
    set_all("nucleus1", spaceScale=2)
    assert pushes()[:, 1] == pytest.approx([-1.5 * 0.25, -1.5 * 0.625], abs=2e-3)


def test_the_ramp_shapes_the_field():
    probe((0, 0.1, 0), (0, 0.4, 0), (0, 0.7, 0), (0, 0.9, 0))
    source = facing_up()
    set_all(source, forceField="Single Sided")
    for index, entry in enumerate([(0.8, -1, 1), (0.2, 2, 0), (0.6, 1, 1)]):
        cmds.setAttr(f"{source}.fieldScale[{index}]", *entry)
    assert pushes()[:, 1] == pytest.approx([2, 2, 0, -1], abs=2e-3)


def test_smooth_and_spline_ramps_match_scipy():
    from scipy.interpolate import CubicHermiteSpline

    x, y, along = [0, 0.25, 1], [1, 2, 0.5], np.linspace(0, 1, 257)
    for kind, slopes in ((2, [0, 0, 0]), (3, [4, -0.5, -2])):
        ramp = {k: (x[k], y[k], kind) for k in range(3)}
        assert sampled(ramp) == pytest.approx(CubicHermiteSpline(x, y, slopes)(along))


def test_a_ball_of_many_faces_pushes_from_its_centre():
    directions = np.random.default_rng(0).normal(size=(40, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    radii = np.linspace(0.6, 1.4, 40)[:, None]
    probe(*directions * radii)
    ball = cmds.polySphere(radius=0.5, subdivisionsX=120, subdivisionsY=60)[0]
    set_all(cmds.nRigid(ball), forceField="Single Sided")
    assert pushes() == pytest.approx(directions * (1.5 - radii), abs=0.03)  # a facet spans 3 degrees


def test_a_crumpled_surface_pushes_as_far_as_its_nearest_place_is():
    from scipy.spatial import cKDTree

    random = np.random.default_rng(2)
    points, quads = grid(14, 1.0)
    points = (points + random.normal(0, 0.03, points.shape)).astype(np.float32)
    triangles = np.concatenate([quads[:, :3], quads[:, [2, 1, 3]]])  # wound against each other
    places = random.uniform(-0.6, 0.6, (60, 3))
    places[:, 1] += 0.2 * np.sign(places[:, 1])
    probe(*places)
    set_all(cmds.nRigid(cmds.createMesh(points, triangles)), forceField="Double Sided")
    weights = np.array([(a, b, 20 - a - b) for a in range(21) for b in range(21 - a)]) / 20
    distances = cKDTree((weights @ points[triangles]).reshape(-1, 3)).query(places)[0]
    assert np.linalg.norm(pushes(), axis=1) == pytest.approx(1 - distances, abs=2e-3)


@pytest.mark.parametrize(
    ("mode", "distance", "side"), [("Worldspace", 0.6, 91), ("ThicknessRelative", 60, 31)]
)
def test_points_push_as_the_integral_over_their_surface_at_any_resolution(mode, distance, side):
    heights = np.array([0.1, 0.2, 0.4, 0.7])
    probe(*[(0.01, height, 0.02) for height in heights])
    source = facing_up(side)
    set_all(source, pointForceField=mode, pointFieldDistance=distance, pointFieldMagnitude=3, thickness=0.01)
    z = np.minimum(heights / 0.6, 1)
    assert pushes() == pytest.approx(np.outer(3 * z * (1 - z) ** 2, (0, 1, 0)), abs=0.02)


def test_a_small_body_pushes_as_one_point_through_its_dropoff():
    probe((0.3, 0.4, 0), (0, -1.5, 0))
    source = facing_up(4, size=0.01)
    set_all(source, pointForceField="Worldspace", pointFieldMagnitude=-2)
    assert pushes() == pytest.approx(np.array([(-0.9, -1.2, 0), (0, 0.5, 0)]), abs=2e-3)
    cmds.setAttr(f"{source}.pointFieldDropoff[0]", 0, 1, 0)
    assert pushes() == pytest.approx(np.array([(-1.2, -1.6, 0), (0, 2, 0)]), abs=2e-3)


def test_self_attraction_is_the_sum_over_all_pairs_and_leaves_other_cloth_alone():
    places = np.random.default_rng(1).uniform(-0.4, 0.4, (900, 3))
    cloth = probe(*places)
    sheet("other")
    set_all(cloth, pointForceField="Worldspace", pointFieldDistance=0.5, selfAttract=5, pointFieldMagnitude=0)
    points = at(1).astype(float)
    ways = points[None] - points[:, None]
    lengths = np.linalg.norm(ways, axis=2, keepdims=True)
    expected = 5 * (ways / np.maximum(lengths, 1e-9) * np.maximum(1 - lengths / 0.5, 0)).mean(1)
    assert pushes() == pytest.approx(expected[:-3], abs=0.03 * np.abs(expected).max())
    assert velocities(1) / DURATION / G == pytest.approx(0, abs=2e-3)


@pytest.mark.parametrize("collide", [False, True])
def test_cloth_bobs_on_a_moving_field_as_on_a_spring_and_gains_no_energy(collide):
    cloth = sheet(side=3, height=0.17)
    set_all(cloth, collide=collide, selfCollide=collide, initialVelocity=(0, 0.24, 0))
    set_all("nucleus1", airDensity=0)
    set_all(facing_up(), forceField="Single Sided", fieldMagnitude=4, fieldDistance=0.2)
    key("source.translateY", {1: 0, 101: 1})
    frames = np.arange(49)
    heights = np.array([at(frame + 1)[:, 1].mean() for frame in frames]) - frames / 100
    assert heights == pytest.approx(0.15 + 0.02 * np.cos(np.sqrt(4 * G / 0.2) * frames / 24), abs=3e-3)


def test_fields_give_the_same_bytes_backwards_on_two_threads_in_a_new_solver(monkeypatch):
    from dgsim.solver import cast

    cloth = sheet(side=28, height=0.1)
    set_all(cloth, selfCollide=False, pointForceField="Worldspace", pointFieldDistance=0.2, selfAttract=1)
    set_all(cmds.nRigid(cmds.polySphere(radius=0.05)[0]), forceField="Double Sided", fieldDistance=0.3)
    dgsim.configure(threads=1)
    expected = at(4)
    nucleus().simulation.timeline.kept.drop_from(2)
    cmds.dgdirty("nucleus1.currentTime")
    dgsim.configure(threads=2)
    monkeypatch.setattr(cast, "Simulator", functools.partial(cast.Simulator, backwards=True))
    assert np.array_equal(at(4), expected)


@pytest.mark.parametrize(
    ("on_source", "on_cloth", "is_on"),
    [
        ({"forceField": 3}, {}, True),
        ({"fieldMagnitude": 5, "pointFieldMagnitude": 5}, {"selfAttract": 1}, False),
        ({"forceField": 3, "fieldMagnitude": 0}, {}, False),
        ({"forceField": 3, "pointForceField": 2}, {"dynamicsWeight": 0}, False),
        ({"pointForceField": 1, "thickness": 0}, {"forceField": 3, "pointForceField": 2}, False),
    ],
)
def test_a_field_that_is_off_or_that_nothing_feels_records_no_launch(on_source, on_cloth, is_on, monkeypatch):
    from dgsim.gpu.launch.program import Program

    modules, run = set(), Program.run

    def noted(self):
        modules.update(work.kernel.module.name for work in self.passes)
        run(self)

    monkeypatch.setattr(Program, "run", noted)
    set_all(sheet(side=2), **on_cloth)
    set_all(table(), **on_source)
    at(2)
    assert ("dgsim.gpu.fields" in modules) == is_on
