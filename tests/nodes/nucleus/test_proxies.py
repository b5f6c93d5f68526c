"""Cloth that is solved on a reduced or a custom mesh."""

import attrs
import numpy as np
import pytest

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.cmds.current import scene
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.surface import polygon_areas
from dgsim.nodes.nucleus.errands import Errand
from dgsim.nodes.nucleus.preview import Preview
from dgsim.solver.cast import Cast

SIDE = 13
TOP, LEFT, RIGHT = np.arange(SIDE), np.arange(SIDE) * SIDE, np.arange(SIDE) * SIDE + SIDE - 1


def grid(side=SIDE, shift=(0, 0, 0), name="sheet", size=0.5):
    x, z = (part.ravel() for part in np.meshgrid(*[np.linspace(0, size, side)] * 2))
    first = np.arange(side**2).reshape(side, side)[:-1, :-1].ravel()
    quads = np.stack([first, first + side, first + side + 1, first + 1], axis=1)
    return cmds.createMesh(np.stack([x, 0 * x, z], axis=1) + shift, quads, name=name)


def cloth(resolution="25%", shift=(0, 0, 0), name="sheet"):
    body = cmds.nCloth(grid(shift=shift, name=name))
    if resolution == "custom":
        cmds.setSimulationMesh(body, grid(5, shift, "coarse"))
    else:
        cmds.setAttr(f"{body}.simulationResolution", resolution)
    return body


def at(frame, name="sheet"):
    cmds.currentTime(frame)
    return cmds.points(name)


def key(plug, keys):
    for frame, value in keys.items():
        cmds.setKeyframe(plug, time=frame, value=value)


def weightless():
    cmds.setAttr("nucleus1.gravity", 0)


def components(name, vertices):
    return [f"{name}.vtx[{vertex}]" for vertex in vertices]


def solved(step=0):
    at(1)
    return scene().node("nucleus1").simulation.sampler.sample(step).roll.members[0].body


both = pytest.mark.parametrize("resolution", ["25%", "custom"])


@both
def test_fewer_points_are_solved_and_the_rest_pose_is_exact(resolution):
    rest = cmds.points(grid(name="plain"))
    cloth(resolution)
    weightless()
    assert len(solved().points) < 0.35 * len(rest)
    assert np.array_equal(at(1), rest)
    assert at(3) == pytest.approx(rest, abs=1e-6)  # the solver's own rounding


@both
def test_pinned_vertices_follow_an_animated_transform_exactly(resolution):
    cmds.pin(cloth(resolution), TOP)
    rest = at(1)
    key("sheet.translateX", {1: 0, 5: 0.2})
    assert at(5)[TOP] == pytest.approx(rest[TOP] + (0.2, 0, 0), abs=1e-6)
    assert at(5)[-1, 1] < -0.05


def test_a_custom_mesh_leads_the_pins_by_its_own_group_and_animation():
    body = cloth("custom")
    cmds.setVertexGroup("coarse", "held", np.arange(5))
    cmds.pin(body, "held")
    key("coarse.translateY", {1: 0, 5: 0.2})
    assert solved().pins[0].vertices.tolist() == [0, 1, 2, 3, 4]
    assert at(5)[TOP, 1] == pytest.approx(0.2, abs=2e-3)


def test_a_custom_mesh_is_connected_in_one_undo_step_and_saved(tmp_path):
    body = cloth("custom")
    cmds.pin(body, TOP)
    expected = at(3)
    cmds.setSimulationMesh(body, remove=True)
    assert len(solved().points) == SIDE**2
    cmds.undo()
    cmds.file(rename=str(tmp_path / "a.dgs"))
    cmds.file(save=True)
    cmds.file(str(tmp_path / "a.dgs"), open=True, force=True)
    assert np.array_equal(at(3), expected)


def test_a_custom_mesh_that_is_missing_or_elsewhere_is_refused():
    body = cloth("full")
    with pytest.raises(DgsimError, match=r"simulationMesh .* move it onto the input"):
        cmds.setSimulationMesh(body, grid(5, (0, 3, 0), "far"))
    assert cmds.getAttr(f"{body}.simulationResolution") == 0
    cmds.setAttr(f"{body}.simulationResolution", "custom")
    with pytest.raises(DgsimError, match="connect one with setSimulationMesh"):
        at(2)


@both
def test_maps_and_graded_pins_carry_over_and_are_not_made_again(resolution):
    body = cloth(resolution)
    ramp = at(1)[:, 0] * 2
    for stem in ("mass", "pinStrength"):
        cmds.setAttr(f"{body}.{stem}PerVertex", 0.5 + ramp / 2)
        cmds.setAttr(f"{body}.{stem}MapType", 1)
    key("sheet.translateY", {1: 0, 5: 1})
    first, later = solved(), solved(2)
    expected = 0.5 + first.points[:, 0]
    assert first.material.density / first.material.density.max() == pytest.approx(expected, abs=1e-6)
    assert first.pins[0].strength == pytest.approx(expected[first.pins[0].vertices], abs=0.09)
    assert later.pins[0] is first.pins[0]


def test_the_material_is_the_same_whatever_its_scaling_relation():
    body = cloth("full")
    for relation in range(3):
        cmds.setAttr(f"{body}.scalingRelation", relation)
        found = []
        for resolution in ("full", "25%"):
            cmds.setAttr(f"{body}.simulationResolution", resolution)
            material = solved().material
            found.append([material.density, material.stretch_warp, material.shear, material.bend])
        assert found[1] == pytest.approx(found[0])


def test_a_hanging_sheet_stretches_as_at_full_resolution():
    body = cloth("full")
    cmds.pin(body, TOP)
    cmds.setAttr("nucleus1.gravityDirection", 0, 0, 1)
    cmds.setAttr(f"{body}.stretchResistance", 0.1)
    cmds.setAttr("nucleus1.solverQuality", "high")
    cmds.setAttr(f"{body}.stretchDamp", 2)
    full = at(12)[-SIDE:, 2].mean() - 0.5
    cmds.setAttr(f"{body}.simulationResolution", "25%")
    assert full > 0.005
    assert at(12)[-SIDE:, 2].mean() - 0.5 == pytest.approx(full, rel=0.1)


def test_a_force_on_some_vertices_acts_there():
    body = cloth()
    weightless()
    cmds.force("syGravity", body, TOP)
    drops = -at(3)[:, 1]
    assert drops[TOP].min() > 5 * abs(drops[-SIDE:]).max()


def test_a_spring_keeps_its_length_and_one_within_a_point_is_refused():
    body = cloth("custom")
    weightless()
    rest, spring = at(1), cmds.force("sySpring", body, [SIDE + 1, 6 * SIDE + 5])
    assert at(4) == pytest.approx(rest, abs=1e-5)
    cmds.setAttr(f"{spring}.vertices[0]", [0, 1])
    with pytest.raises(DgsimError, match="vertices 0 and 1 of nClothShape1, which are solved as one point"):
        at(2)


@pytest.mark.parametrize("pairing", ["seam", "listed"])
def test_a_stitch_closes_a_seam_without_gathering_it(pairing):
    cloth()
    cloth("50%", (0.55, 0, 0), "other")
    weightless()
    cmds.constrain("stitch", components("sheet", RIGHT), components("other", LEFT), pairing=pairing)
    own, other = at(6)[RIGHT], at(6, "other")[LEFT]
    assert np.abs(own - other)[:, 0].max() < 0.02
    assert np.linalg.norm(own[0] - own[-1]) == pytest.approx(0.5, abs=0.5 / 12)  # one visible edge


def test_a_seam_within_one_mesh_can_still_open():
    halves = [grid(shift=(x, 0, 0), name="half") for x in (0, 0.5)]
    faces = np.array(cmds.faces(halves[0]))
    points = np.concatenate([cmds.points(half) for half in halves])
    body = cmds.nCloth(cmds.createMesh(points, np.vstack([faces, faces + SIDE**2]), name="sheet"))
    cmds.setAttr(f"{body}.simulationResolution", "25%")
    cmds.pin(body, RIGHT)
    sew = cmds.force("sySew", body)
    assert at(5)[LEFT + SIDE**2, 1].min() > -0.01
    cmds.setAttr(f"{sew}.active", False)
    assert at(5)[LEFT + SIDE**2, 1].max() < -0.05


@pytest.mark.parametrize("kind", ["attach", "transform"])
def test_constraints_hold_the_vertices_that_they_name(kind):
    cloth()
    target = [grid(3, (0, 0.02, 0), "rail")] if kind == "attach" else []
    cmds.constrain(kind, components("sheet", TOP), *target)
    drops = -at(6)[:, 1]
    assert drops[TOP].max() < 0.03
    assert drops[-SIDE:].min() > 0.1


def test_a_rest_shape_is_given_for_the_visible_mesh():
    body = cloth()
    weightless()
    cmds.connectAttr(f"{grid(name='small', size=0.45)}.worldMesh", f"{body}.restShapeMesh")
    cmds.setAttr(f"{body}.stretchDamp", 2)
    assert np.ptp(at(12)[:, 0]) == pytest.approx(0.45, rel=0.03)


def test_an_initial_state_goes_on_as_the_run_did_and_outlives_a_change_of_resolution():
    body = cloth("custom")
    cmds.pin(body, [0, SIDE - 1])
    then, later = at(4), at(5)
    cmds.setInitialState(body, time=4)
    assert at(1) == pytest.approx(then, abs=1e-6)
    assert at(2) == pytest.approx(later, abs=2e-3)
    cmds.setAttr(f"{body}.simulationResolution", "50%")
    assert at(2) == pytest.approx(later, abs=0.02)


def test_it_is_switched_on_with_the_speed_of_its_input_and_teleports():
    body = cloth()
    weightless()
    cmds.setAttr("nucleus1.airDensity", 0)
    rest = at(1)
    cmds.animatePoints("sheet", [rest + np.array([x, 0, 0]) for x in (0, 0.1, 0.2, 0.2, 0.2, 9)])
    cmds.setAttr(f"{body}.teleportDistance", 1)
    for frame, value in {1: 0, 4: 1}.items():
        cmds.setKeyframe(f"{body}.active", time=frame, value=value, outTangentType="step")
    assert at(5) == pytest.approx(rest + np.array([0.4, 0, 0]), abs=0.01)
    assert at(6)[:, 0].min() > 8


def test_crossings_name_visible_vertices():
    cloth()
    cmds.nRigid(cmds.createMesh([(0.41, -1, -1), (0.41, -1, 2), (0.41, 2, 0.2)], [(0, 1, 2)]))
    with pytest.warns(DgsimWarning, match="through a face"):
        named = [name for name in cmds.crossings() if name.startswith("sheet.")]
    cmds.select(named)
    vertices = [int(name[10:-1]) for name in cmds.ls(selection=True, flatten=True)]
    assert len(vertices) > 3
    assert at(1)[vertices, 0] == pytest.approx(0.41, abs=0.17)


@pytest.mark.parametrize(("before", "after"), [("25%", "50%"), ("full", "25%"), ("25%", "full")])
def test_a_preview_carries_on_across_a_change_of_resolution(before, after, monkeypatch):
    body, nucleus = cloth(before), scene().node("nucleus1")
    cmds.pin(body, TOP)
    then, later, simulation = at(4), at(5), nucleus.simulation
    preview = Preview(nucleus, *simulation.timeline.latest(3))
    cmds.setAttr(f"{body}.simulationResolution", after)
    at(1)
    assert simulation.meshes_of(preview.states[3])[0].points == pytest.approx(then, abs=5e-3)

    def solve_here(_errand, _name, task):
        state, *rolls = attrs.astuple(task(), recurse=False)[:3]
        return Cast(rolls[0].world).step(state, *rolls), None

    monkeypatch.setattr(Errand, "result", solve_here)
    preview.advance(simulation.sampler)
    assert simulation.meshes_of(preview.states[4])[0].points == pytest.approx(later, abs=0.02)


def test_a_wrinkled_cloth_keeps_its_weight():
    flat = grid(name="flat")
    points = cmds.points(flat)
    points[:, 1] = 0.006 * np.random.default_rng(0).normal(size=len(points))
    body = cmds.nCloth(
        cmds.createMesh(
            points, np.array(cmds.faces(flat))[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), name="sheet"
        )
    )
    areas, weights = [], []
    for resolution in ("full", "25%"):
        cmds.setAttr(f"{body}.simulationResolution", resolution)
        own = solved()
        areas.append(polygon_areas(Mesh(own.points, own.topology)).sum())
        weights.append(areas[-1] * own.material.density)
    assert areas[1] < 0.995 * areas[0]
    assert weights[1] == pytest.approx(weights[0], rel=1e-4)


@both
def test_a_soft_body_builds_its_lattice_from_the_proxy(resolution):
    body = cmds.nSoftBody(cmds.polySphere(sx=12, sy=12, name="sheet")[0])
    cmds.setAttr(f"{body}.volumeResolution", 3)
    full, rest = solved(), at(1)
    if resolution == "custom":
        cmds.setSimulationMesh(body, cmds.polyCube(width=1.6, height=1.6, depth=1.6)[0])
    else:
        cmds.setAttr(f"{body}.simulationResolution", resolution)
    assert not np.array_equal(solved().points, full.points)
    proxy = scene().node("nucleus1")["snapshot"].get(1).proxies["inputActive", 0]
    assert np.array_equal(proxy.shown(proxy.mesh.points.astype(float)), rest)
    assert proxy.shown(proxy.driven(rest + 2.0)) == pytest.approx(rest + 2, abs=1e-5)
