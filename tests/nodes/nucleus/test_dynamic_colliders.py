import runpy
from pathlib import Path

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, grid, key, set_all, sheet, table
from nodes.nucleus.rigid_scenes import SKIN, box, centre, crossed_frames, momenta, motion, rotation, spin
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from dgsim import DgsimError, cmds
from dgsim.formats import read_geometry

G = 9.8


def on_floor(floor, friction=0.5, bounce=0.0):
    if floor == "ground":
        set_all("nucleus1", usePlane=True, planeFriction=friction, planeBounce=bounce)
    else:
        top = cmds.nRigid(cmds.createMesh(*grid(12, 8, -SKIN), name="table"))
        set_all(top, friction=friction, bounce=bounce, thickness=SKIN)


def test_it_falls_freely_without_turning_though_its_vertices_are_uneven(device, measured):
    points = [(-0.1, 0, -0.1), (0.1, 0, -0.1), (0.1, 0, 0.1), (-0.1, 0, 0.1), (0.3, 0.4, 0)]
    faces = [[0, 1, 2, 3], *([(k + 1) % 4, k, 4] for k in range(4))]
    body = cmds.nDynamicCollider(cmds.createMesh(points, faces, name="box"))
    set_all(body, initialVelocityX=2, localForceZ=3)
    set_all("nucleus1", airDensity=0)
    moves = at(25, "box") - at(1, "box")
    assert np.ptp(moves, axis=0).max() < 1e-4
    assert measured(np.abs(moves[0] / (2, -G / 2, 1.5) - 1).max()) < 0.005


def test_a_free_spin_follows_eulers_equations_and_keeps_its_momentum(device, measured):
    size, start = np.array([0.3, 0.2, 0.1]), np.array([1.0, 8, 0.5])
    box(size=size, initialSpin=tuple(np.degrees(start)))
    set_all("nucleus1", gravity=0)
    moments = (np.square(size).sum() - np.square(size)) / 12

    def rates(_, own):
        spin, axes = own[:3], own[3:].reshape(3, 3)
        return np.append(np.cross(moments * spin, spin) / moments, axes @ np.cross(np.eye(3), spin))

    exact = solve_ivp(rates, (0, 2), np.append(start, np.eye(3)), rtol=1e-10, atol=1e-12).y[:, -1]
    error = rotation(49) * Rotation.from_matrix(exact[3:].reshape(3, 3)).inv()
    assert measured(np.degrees(error.magnitude())) < 1
    half_step = Rotation.from_rotvec(-spin(49) / (48 * cmds.getAttr("nucleus1.substepsTaken")))
    pose = half_step * rotation(49)
    momentum = pose.apply(moments * pose.inv().apply(spin(49)))
    assert measured(np.linalg.norm(momentum - moments * start) / np.linalg.norm(moments * start)) < 0.01
    assert pdist(at(49, "box")) == approx(pdist(at(1, "box")), abs=1e-6)
    assert centre(49) == approx(0, abs=1e-5)


@pytest.mark.parametrize("floor", ["ground", "collider"])
@pytest.mark.parametrize("degrees", [15, 30])
def test_on_a_slope_it_holds_or_slides_by_coulombs_law(floor, degrees, measured):
    box(size=(0.2, 0.1, 0.2), place=(0, 0.05 + SKIN, 0), turn=(0, 20, 0), friction=0.3)
    on_floor(floor, 0.3)
    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    set_all("nucleus1", gravityDirection=(sine, -cosine, 0))
    expected = max(G * (sine - 0.3 * cosine) / 2, 0)
    measured(centre(25)[0] - expected)
    assert centre(25) == approx((expected, 0.05 + SKIN, 0), rel=0.01, abs=1e-4)
    assert rotation(25).magnitude() < 0.01


def test_static_friction_holds_what_would_slide():
    box(place=(0, 0.1 + SKIN, 0), friction=0.2, staticFriction=1)
    on_floor("ground", 0.2)
    set_all("nucleus1", gravityDirection=(0.4, -1, 0))
    assert abs(centre(13)[0]) < 1e-4


def test_a_cylinder_rolls_down_at_two_thirds_of_a_slide(measured):
    cmds.polyCylinder(radius=0.1, height=0.2, subdivisionsX=256, name="box")
    set_all("box", rotateX=90, translateY=0.1 + SKIN)
    set_all(cmds.nDynamicCollider("box"), friction=1)
    on_floor("ground", 1)
    set_all("nucleus1", airDensity=0, gravityDirection=(0.2, -np.sqrt(0.96), 0))
    assert measured(centre(19)[0] / (2 / 3 * 0.2 * G * 0.75**2 / 2)) == approx(1, abs=0.02)


@pytest.mark.parametrize("floor", ["ground", "collider"])
def test_it_bounces_to_the_square_of_its_bounce(floor, measured):
    box(place=(0, 1.1 + SKIN, 0), bounce=0.7)
    on_floor(floor, bounce=0.7)
    highest = max(centre(frame)[1] for frame in range(14, 26)) - 0.1 - SKIN
    assert measured(highest) == approx(0.49, rel=0.03)


@pytest.mark.parametrize("bounce", [0, 1])
def test_two_meet_head_on_as_newton_says(bounce):
    box(mass=1, initialVelocityX=2, bounce=bounce)
    box("other", (0.3, 0.3, 0.3), (0.5, 0, 0), mass=3, bounce=bounce)
    set_all("nucleus1", gravity=0)
    speeds = [motion(8, element)[1].mean(0)[0] for element in (0, 1)]
    assert speeds == approx([0.5 - 1.5 * bounce, 0.5 + 0.5 * bounce], abs=0.005)


def test_a_glancing_blow_keeps_both_momenta(device, measured):
    box(mass=1, initialVelocityX=2, turn=(10, 20, 30), bounce=0.5)
    box("other", place=(0.5, 0.12, 0.05), mass=2, bounce=0.5)
    set_all("nucleus1", gravity=0)
    assert momenta(10).sum(0) == approx((2, 0, 0), abs=1e-4) and momenta(10)[1, 0] > 0.5
    total = 0
    for element, mass in enumerate((1, 2)):
        positions, velocities = motion(10, element)
        total += mass * (np.cross(positions.mean(0), velocities.mean(0)) + 0.04 / 6 * spin(10, element))
    assert measured(np.linalg.norm(total) / (0.04 / 3 * np.linalg.norm(spin(10, 1)))) < 0.01
    assert crossed_frames(10) == []


@pytest.mark.filterwarnings("ignore:.*pass.* through a face at the start:dgsim.DgsimWarning")
@pytest.mark.parametrize("gap", [0, 2 * SKIN])
def test_a_stack_stands_still_even_under_a_heavy_top(gap):
    for level in range(4):
        box(f"box{level}", place=(0, 0.1 + gap / 2 + level * (0.2 + gap), 0), mass=20 if level == 3 else 1)
    on_floor("ground")
    assert centre(48, "box3") == approx((0, 0.7 + 7 * SKIN, 0), abs=1e-3)
    assert np.abs(at(48, "box3") - at(36, "box3")).max() < 1e-4


def test_an_animated_collider_carries_it_and_a_filter_lets_it_through():
    body, top = box(place=(0, 0.1 + SKIN, 0), friction=1), table(-SKIN)
    set_all(top, friction=1, thickness=SKIN)
    key("table.translateX", {1: 0, 25: 0.5})
    key("table.translateY", {1: 0, 25: 0.2})
    assert centre(25) - centre(13) == approx((0.25, 0.1, 0), abs=1e-3)
    set_all(body, filterCollisionGroups=True, acceptedGroups="floors")
    assert centre(13)[1] < -1
    set_all(top, collisionGroup="floors")
    assert centre(13)[1] > 0.19


@pytest.mark.parametrize("speed", [3, 40])
def test_it_does_not_pass_through_a_thin_wall(speed):
    box(place=(0, 0.5, 0), turn=(20, 30, 40), initialVelocityY=-speed, initialSpin=(500, 0, 300))
    on_floor("collider", bounce=0.3)
    assert crossed_frames(12) == [] and min(at(frame, "box")[:, 1].min() for frame in range(2, 13)) > -SKIN


def _cloth():
    return sheet(side=13, size=0.6)


def _soft_body():
    cmds.polyCube(width=0.3, height=0.1, depth=0.3, name="sheet")
    set_all("sheet", translateY=-0.05)
    set_all(cmds.nSoftBody("sheet", volumeResolution=6), density=50, shapeStiffness=2, volumeStiffness=10)


def _strands():
    curves = [np.linspace((-0.3, 0, z), (0.3, 0, z), 21) for z in (-0.04, 0, 0.04)]
    cmds.nStrands(cmds.createCurves(curves, name="sheet"), "Rope")


@pytest.mark.parametrize("mass", [0.02, 0.5])
@pytest.mark.parametrize("other", [_cloth, _soft_body, _strands])
def test_what_it_loses_a_deformable_gains(other, mass, measured):
    other()
    box(size=(0.1, 0.1, 0.1), place=(0.02, 0.15, 0), turn=(10, 20, 5), mass=mass, initialVelocityY=-1)
    set_all("nucleus1", gravity=0)
    theirs, own = momenta(12)
    assert -theirs[1] > 0.03 * mass
    assert measured(np.linalg.norm(theirs + own - (0, -mass, 0)) / -theirs[1]) < 0.01
    assert crossed_frames(12) == []


def test_it_rests_on_a_rug_and_a_cloth_rests_on_it():
    set_all(sheet("rug", side=13, size=0.6, height=SKIN), thickness=SKIN, selfCollide=False)
    box(place=(0, 0.15, 0), turn=(0, 25, 0))
    set_all(sheet(side=9, size=0.3, height=0.3), thickness=SKIN, selfCollide=False)
    on_floor("ground")
    assert crossed_frames(18) == []
    assert 0.1 + SKIN < centre(18)[1] < 0.1 + 3.2 * SKIN
    assert at(18)[40, 1] - centre(18)[1] == approx(0.1 + 2 * SKIN, abs=0.005)


def test_it_hangs_from_a_rope_that_bears_its_weight():
    rope = cmds.nStrands(cmds.createCurves([np.linspace((0, 0.6, 0), (0, 0.11, 0), 11)], name="rope"), "Rope")
    cmds.pin(rope, [0])
    set_all(rope, simulationData=True)
    box(mass=2)
    cmds.constrain("attach", "rope.vtx[10]", "box")
    assert centre(36) == approx(0, abs=0.01)
    assert cmds.getAttr(f"{rope}.stress")[5] == approx(2 * G, rel=0.1)


def busy():
    cmds.pin(sheet(side=9, size=0.6), [0, 8, 72, 80])
    box(size=(0.1, 0.1, 0.1), place=(0, 0.1, 0), turn=(10, 20, 30), contactEvents=True)
    box("other", (0.1, 0.1, 0.1), (0.03, 0.27, 0), initialSpinZ=300)
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.08, 0))


def test_any_schedule_and_a_restored_state_give_the_same_bytes():
    from dgsim.solver.simulator import Simulator

    busy()
    points = at(9, "other")
    at(3, "other")
    assert np.array_equal(afresh(9, "other"), points)
    inputs = cmds.getAttr("nucleus1.snapshot").roll.inputs
    plain, other = Simulator(inputs, workers=1), Simulator(inputs, workers=2, backwards=True)
    states = [plain.start]
    for _ in range(8):
        states.append(plain.step(states[-1], inputs, inputs))
    for frame in (7, 5, 3):
        again = other.step(states[frame], inputs, inputs)
        assert all(map(np.array_equal, again.arrays, states[frame + 1].arrays))
    assert any(state.events for state in states)


def test_it_is_let_go_with_the_motion_of_its_keys():
    body = box()
    set_all("nucleus1", gravity=0)
    key("box.translateX", {1: 0, 25: 1})
    key("box.rotateY", {1: 0, 25: 90})
    key(f"{body}.active", {1: 0, 7: 1}, "step")
    assert centre(37) == approx((1.5, 0, 0), abs=1e-3)
    assert np.degrees(rotation(37).as_rotvec()) == approx((0, 135, 0), abs=0.5)


def test_an_initial_state_goes_on_as_it_was():
    body = box(size=(0.3, 0.2, 0.1), initialSpin=(100, 200, 0))
    later = at(9, "box")
    cmds.setInitialState(body, time=5)
    assert at(5, "box") == approx(later, abs=2e-3)


def test_mass_is_in_kilograms_at_any_scale():
    cmds.currentUnit(linear="cm")
    box(size=(20, 20, 20), mass=3, initialVelocityX=100)
    set_all("nucleus1", gravity=0)
    assert momenta(2)[0] == approx((3, 0, 0), abs=1e-4)


def test_it_is_exported_and_saved_like_any_body(tmp_path):
    box(initialSpinX=90)
    expected = at(5, "box")
    cmds.exportGeometry("box", tmp_path / "box.usdc", start=1, end=5)
    assert read_geometry(tmp_path / "box.usdc").meshes[0].cache.samples[-1] == approx(expected)
    cmds.file(cmds.file(tmp_path / "box.dgs", save=True), open=True)
    assert np.array_equal(at(5, "box"), expected) and cmds.checkScene()["findings"] == []


def test_an_open_mesh_is_refused_and_leaves_the_scene_as_it_was(steps):
    cube = cmds.polyCube()[0]
    tray = cmds.createMesh(cmds.points(cube), cmds.faces(cube)[1:], name="tray")
    before = cmds.ls()
    with pytest.raises(DgsimError, match=r"inputMesh cannot be a dynamic collider: it is open at vertex 0"):
        cmds.nDynamicCollider(tray)
    assert cmds.ls() == before
    cmds.connectAttr("tray.worldMesh", f"{cmds.nDynamicCollider(cube)}.inputMesh", force=True)
    with pytest.raises(DgsimError, match="fill its holes"):
        cmds.getAttr("nucleus1.substepsTaken", time=3)
    assert steps == []


def test_pins_and_an_absurd_spin_are_refused():
    body = box(initialSpinX=1e9)
    with pytest.raises(DgsimError, match="initialSpin is over"):
        at(2, "box")
    set_all(body, initialSpinX=0)
    with pytest.raises(DgsimError, match="cannot be pinned"):
        cmds.pin(body, [0])
        at(2, "box")


@pytest.mark.slow
def test_the_example_checks_itself(monkeypatch):
    monkeypatch.setattr("sys.argv", ["crate.py"])
    runpy.run_path(str(Path(__file__).parents[3] / "examples/crate.py"))
    assert cmds.ls(type="nDynamicCollider")
