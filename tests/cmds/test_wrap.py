"""The wrap node, against motions whose answer is known in closed form."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from dgsim import DgsimError, cmds
from dgsim.formats import read_point_cache
from dgsim.geometry import binding
from dgsim.geometry.footing import Ground
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.primitives import cube, cylinder, plane, sphere

pytestmark = pytest.mark.usefixtures("scene")
TURN = Rotation.from_rotvec([1.0, 2.0, -1.5]).as_matrix()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def moved(mesh, *shift):
    return mesh.with_points(mesh.points + np.array(shift))


def flipped(mesh):
    return Mesh(mesh.points, Topology(mesh.topology.counts[::-1], mesh.topology.indices[::-1]))


def make(name, *meshes):
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    faces = [
        face + first
        for mesh, first in zip(meshes, firsts, strict=False)
        for face in np.split(mesh.topology.indices, mesh.topology.face_starts[1:])
    ]
    return cmds.createMesh(np.vstack([mesh.points for mesh in meshes]), faces, name=name)


def followed(motion, **options):
    """The points of "driven" before and after the points of "driver" go through `motion`."""
    rest, before = cmds.points("driver"), cmds.points("driven")
    cmds.animatePoints("driver", [rest, motion(rest)])
    cmds.wrap("driven", "driver", bindFrame=1, **options)
    cmds.currentTime(2)
    after = cmds.points("driven")
    cmds.currentTime(1)
    return before, after


def rolled(points, radius=0.4):
    """The level sheet bent round a roller below it, with what is above it carried along the normals."""
    x, y, z = points.T
    return np.stack([(radius + y) * np.sin(x / radius), (radius + y) * np.cos(x / radius) - radius, z], 1)


def test_the_nearest_triangle_is_found_among_close_layers_of_uneven_triangles():
    meshes = [
        moved(plane(1, 1, *cells), 0, 0.004 * i, 0) for i, cells in enumerate([(1, 40), (50, 50), (3, 2)])
    ]
    quads = np.vstack([mesh.points[mesh.topology.indices].reshape(-1, 4, 3) for mesh in meshes]).astype(float)
    ground = Ground(np.vstack([quads[:, :3], quads[:, [0, 2, 3]]]))
    points = np.random.default_rng(0).uniform([-0.5, -0.01, -0.5], [0.5, 0.02, 0.5], (2000, 3))
    expected = np.abs(points[:, 1:2] - [0, 0.004, 0.008]).min(1)
    assert ground.feet(points, ground.nearest(points)).distances == pytest.approx(expected, abs=1e-7)


def test_the_bind_pose_comes_back_exactly_under_any_transform():
    make("driver", sphere(0.5, 8, 6))
    make("driven", sphere(0.7, 20, 15))
    cmds.xform("driven", translation=(0.1, 0.03, 0), rotation=(10, 20, 30), scale=(1, 1.3, 0.9))
    before, after = followed(lambda points: points * [1, 2, 1])
    assert np.abs(after - before).max() > 0.3
    np.testing.assert_array_equal(cmds.points("driven"), before)


@pytest.mark.parametrize("driver", [cube(), sphere(0.5, 8, 6), plane(0.5, 0.5, 2, 2)])
def test_a_rigid_motion_is_followed_rigidly_however_far_off(driver):
    make("driver", driver)
    make("driven", sphere(2, 20, 15), moved(cube(0.01, 0.01, 0.01), 0, 1, 0))
    before, after = followed(lambda points: points @ TURN + [3, 1, 2])
    assert after == pytest.approx(before @ TURN + [3, 1, 2], abs=1e-5)


def test_a_fine_mesh_on_a_coarse_one_bends_round_and_keeps_its_height():
    make("driver", plane(1, 1, 8, 8))
    make("driven", moved(plane(0.7, 0.7, 60, 10), 0, 0.02, 0))
    before, after = followed(rolled)
    facet_depth = 0.125**2 / (8 * 0.4)
    assert np.abs(np.hypot(after[:, 0], after[:, 1] + 0.4) - 0.42).max() < facet_depth / 10
    assert after == pytest.approx(rolled(before), abs=facet_depth / 4)


def test_buttons_stay_rigid_and_turn_with_the_cloth():
    make("driver", plane(1, 1, 20, 20))
    make("driven", moved(cube(0.06, 0.01, 0.06), 0.3, 0.01, 0), plane(1, 1, 5, 5))
    before, after = followed(rolled)
    assert pdist(after[:8]) == pytest.approx(pdist(before[:8]), abs=1e-6)
    assert after[:8] == pytest.approx(rolled(before[:8]), abs=0.002)
    before, after = followed(rolled, rigidSize=0)
    assert np.abs(pdist(after[:8]) - pdist(before[:8])).max() > 0.001


def lift_upper_layer(points):
    return points + (points[:, 1:2] > 0.005) * np.array([0, 1, 0])


@pytest.mark.parametrize("wound", [lambda mesh: mesh, flipped])
@pytest.mark.parametrize("folded", [lambda mesh: mesh, flipped])
def test_a_sheet_that_bulges_towards_the_other_side_of_a_fold_stays_with_its_own(wound, folded):
    make("driver", folded(plane(1, 1, 6, 6)), folded(flipped(moved(plane(1, 1, 5, 5), 0, 0.01, 0))))
    sheet = plane(1, 1, 30, 30)
    bulge = 0.007 * np.exp(-20 * (sheet.points**2).sum(1, keepdims=True))
    make("driven", wound(sheet.with_points(sheet.points + bulge * [0, 1, 0])))
    before, after = followed(lift_upper_layer)
    assert after == pytest.approx(before, abs=1e-6)


@pytest.mark.parametrize("wound", [lambda mesh: mesh, flipped])
def test_a_thick_wall_that_reaches_towards_the_next_layer_stays_with_its_own(wound):
    make("driver", plane(1, 1, 6, 6), moved(plane(1, 1, 5, 5), 0, 0.01, 0))
    make("driven", wound(moved(cube(0.9, 0.007, 0.9, 10, 1, 10), 0, 0.0035, 0)))
    before, after = followed(lift_upper_layer)
    assert after == pytest.approx(before, abs=1e-6)


def test_a_skirt_is_not_torn_between_two_legs():
    make("driver", *(moved(cylinder(0.06, 1, 16, 10), x, 0, 0) for x in (-0.1, 0.1)))
    skirt = cylinder(0.25, 0.8, 120, 8)
    walls = skirt.topology.indices[np.repeat(skirt.topology.counts == 4, skirt.topology.counts)]
    cmds.createMesh(skirt.points, walls.reshape(-1, 4), name="driven")
    sides = walls.reshape(-1, 2)

    def widest_step(smoothness):
        stride = lambda points: points + np.sign(points[:, :1]) * [0, 0, 0.1]  # noqa: E731
        before, after = followed(stride, smoothness=smoothness)
        return np.linalg.norm(np.diff((after - before)[sides], axis=1), axis=2).max()

    assert widest_step(0) == pytest.approx(0.2, rel=0.01)
    # A step of 0.2 spread as exp(-s / reach) to each side, over edges of 13 mm. The reach is 0.09 to 0.21.
    assert 0.1 * 0.013 / 0.21 < widest_step(1) < 0.1 * 0.013 / 0.09


def test_split_seams_loose_points_and_flat_faces_do_no_harm():
    def soup(name, mesh, *extra):
        corners = np.vstack([mesh.points[mesh.topology.indices], *extra])
        cmds.createMesh(corners, np.arange(len(corners) // 4 * 4).reshape(-1, 4), name=name)

    soup("driver", plane(1, 1, 8, 8), np.zeros((5, 3)))
    soup("driven", moved(plane(0.7, 0.7, 30, 30), 0, 0.02, 0), [[0.2, 0.01, 0]])
    before, after = followed(rolled)
    assert after == pytest.approx(rolled(before), abs=0.002)
    assert np.isfinite(followed(np.zeros_like)[1]).all()


def test_it_binds_once_whatever_frames_are_read(monkeypatch):
    made, real = [], binding.Binding
    monkeypatch.setattr(
        binding, "Binding", lambda *given, **options: made.append(1) or real(*given, **options)
    )
    make("driver", plane(1, 1, 4, 4))
    make("driven", plane(1, 1, 7, 7))
    cmds.setAttr("driven.ty", 0.1)
    _, after = followed(rolled)
    cmds.exportGeometry("driven", "out.pc2", 1, 4)
    np.testing.assert_array_equal(read_point_cache("out.pc2").samples[1], after)
    cmds.setAttr("wrap1.envelope", 0.5)
    before = cmds.points("driven")
    cmds.currentTime(2)
    assert cmds.points("driven") == pytest.approx((before + after) / 2, abs=1e-6)
    assert len(made) == 1
    cmds.setAttr("driven.ty", 0.2)
    cmds.points("driven")
    assert len(made) == 2


def test_a_child_of_the_driver_moves_once_and_its_own_animation_turns_with_it():
    make("driver", cube())
    make("driven", sphere(1, 8, 6))
    rest = cmds.points("driven")
    cmds.parent("driven", "driver")
    cmds.animatePoints("driven", [rest, rest + np.array([0.5, 0, 0])])
    for time, angle in ((1, 0), (2, 90)):
        cmds.setKeyframe("driver.rotateZ", time=time, value=angle)
    cmds.wrap("driven", "driver")
    cmds.currentTime(2)
    assert cmds.points("driven") == pytest.approx(rest[:, [1, 0, 2]] * [-1, 1, 1] + [0, 0.5, 0], abs=1e-6)


def test_each_part_follows_the_nearest_of_several_drivers():
    make("left", moved(cube(), -2, 0, 0))
    make("right", moved(cube(), 2, 0, 0))
    make("driven", moved(sphere(1, 6, 4), -2, 0, 0), moved(sphere(1, 6, 4), 2, 0, 0))
    rest = cmds.points("driven")
    for time in (1, 2):
        cmds.setKeyframe("right.ty", time=time, value=time - 1)
    cmds.wrap("driven", ["left", "right"])
    cmds.currentTime(2)
    assert cmds.points("driven") == pytest.approx(rest + (rest[:, :1] > 0) * [0, 1, 0], abs=1e-6)


@pytest.mark.parametrize("steps", [("wrap", "nCloth"), ("nCloth", "wrap")])
def test_pins_of_a_wrapped_cloth_go_with_the_driver(steps):
    make("driver", cube())
    make("driven", moved(plane(1, 1, 4, 4), 0, 0.6, 0))
    rest = cmds.points("driven")
    for time in (1, 4):
        cmds.setKeyframe("driver.tx", time=time, value=0.1 * (time - 1))
    for step in steps:
        getattr(cmds, step)(*["driven", "driver"][: 1 + (step == "wrap")])
    cmds.pin("driven", [0, 4])
    cmds.currentTime(4)
    points = cmds.points("driven")
    assert points[[0, 4]] == pytest.approx(rest[[0, 4]] + [0.3, 0, 0], abs=1e-5)
    assert points[:, 1].min() < 0.57


def test_a_render_mesh_follows_the_simulation_and_is_saved():
    make("driver", plane(1, 1, 4, 4))
    make("driven", cube(1, 0.01, 1, 8, 1, 8))
    rest = cmds.points("driven")
    cmds.nCloth("driver")
    cmds.currentTime(6)
    cmds.select("driven", "driver")
    assert cmds.wrap() == "wrap1"
    fall = cmds.points("driver")[:, 1].mean()
    assert fall < -0.1
    points = cmds.points("driven")
    assert points == pytest.approx(rest + np.array([0, fall, 0]), abs=1e-3)
    cmds.file(cmds.file("shot.dgs", save=True), open=True)
    np.testing.assert_array_equal(cmds.points("driven"), points)
    cmds.removeNCloth("driver")
    np.testing.assert_array_equal(cmds.points("driven"), rest)


def test_it_is_undone_removed_and_outlives_its_driver():
    make("driver", plane(1, 1, 4, 4))
    history = cmds.polyPlane(name="driven")[1]
    before, after = followed(rolled)
    cmds.currentTime(2)
    for edit in (lambda: cmds.wrap("driven", remove=True), lambda: cmds.delete("driver")):
        edit()
        np.testing.assert_array_equal(cmds.points("driven"), before)
        assert cmds.objExists(history)
        cmds.undo()
        np.testing.assert_array_equal(cmds.points("driven"), after)
    cmds.undo()
    assert cmds.ls(type="wrap") == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("wrap('a')", "no driver"),
        ("wrap('a', 'a')", "a cannot follow itself"),
        ("wrap('a', 'b')", "b depends on a.*different nuclei"),
        ("wrap('a', 'line')", "wrap1.baseMesh has no face with an area"),
        ("wrap('line', 'a', smoothness=-1)", "wrap1.smoothness cannot be -1"),
        ("wrap('a', remove=True)", "a is not wrapped"),
    ],
)
def test_bad_input_is_named_and_leaves_no_node(call, message):
    cmds.nCloth([make("a", plane()), make("b", moved(plane(), 0, 1, 0))])
    cmds.createMesh([[0, 0, 0], [1, 0, 0], [2, 0, 0]], [[0, 1, 2]], name="line")
    with pytest.raises(DgsimError, match=message):
        eval(f"cmds.{call}")
    assert cmds.ls(type="wrap") == []


def test_a_driver_that_changes_its_topology_is_refused():
    history = cmds.polyPlane(name="driver")[1]
    for time in (1, 2):
        cmds.setKeyframe(f"{history}.subdivisionsWidth", time=time, value=time)
    cmds.wrap(make("driven", plane()), "driver")
    cmds.currentTime(2)
    with pytest.raises(DgsimError, match=r"wrap1.baseMesh\[0\] has 33 points, but 22"):
        cmds.points("driven")
