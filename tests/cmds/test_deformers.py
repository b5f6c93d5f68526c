import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, flag, grid, key, set_all

from dgsim import DgsimError, cmds
from dgsim.formats import read_point_cache
from dgsim.solver.cast import Cast

pytestmark = pytest.mark.usefixtures("scene")
POINTS, QUADS = grid()
UP, ALONG = np.array([0, 1, 0]), np.array([1, 0, 0])


def mesh(name, points=POINTS, faces=QUADS):
    return cmds.createMesh(points, faces, name=name)


def swinging():
    body = flag()
    set_all(body, selfCollide=False)
    return body


def near(expected, within=1e-6):
    return pytest.approx(expected, abs=within)


def test_weights_add_up_and_scale_by_the_envelope_and_the_paint():
    base = mesh("base")
    (node,) = cmds.blendShape(
        mesh("up", POINTS + UP), mesh("along", POINTS + ALONG), base, n="fix", w=(1, 0.5)
    )
    assert cmds.points(base) == near(POINTS + 0.5 * ALONG)
    key("fix.up", {1: 0, 5: 1})
    cmds.blendShape(node, e=True, en=0.5)
    cmds.paintMap(node, "along", "replace", 0, vertices=[0])
    cmds.setAttr("fix.inputTarget[0].baseWeights[1:2]", 0, 0.5)
    expected = np.tile([0.25, 0.25, 0], (36, 1))
    expected[:3] = (0, 0.25, 0), (0, 0, 0), (0.125, 0.125, 0)
    assert at(3, base) == near(POINTS + expected)
    assert cmds.getAttr("fix.it[0].itg[1].tw[0:1]") == [0, 1]
    answers = [cmds.blendShape(node, q=True, **{flag: True}) for flag in ("w", "t", "wc", "g", "en")]
    assert answers == [[0.5, 0.5], ["up", "along"], 2, ["baseShape"], 0.5]


def test_targets_are_added_passed_through_and_removed():
    base = mesh("base")
    (node,) = cmds.blendShape(mesh("end", POINTS + UP), base)
    cmds.blendShape(node, e=True, ib=True, t=(base, 0, mesh("middle", POINTS + ALONG), 0.5))
    for weight, shift in {0.25: (0.5, 0, 0), 0.75: (0.5, 0.5, 0), 1.5: (-1, 2, 0), -0.5: (-1, 0, 0)}.items():
        cmds.setAttr(f"{node}.w[0]", weight)
        assert cmds.points(base) == near(POINTS + shift)
    cmds.delete("middle")  # its shape stays in the node
    assert cmds.points(base) == near(POINTS - ALONG)
    cmds.blendShape(node, e=True, rm=True, t=(base, 0, "end", 1))
    assert cmds.points(base) == near(POINTS) and cmds.blendShape(node, q=True, wc=True) == 0


def test_the_origin_says_whether_transforms_count():
    base, target = mesh("base"), mesh("target", POINTS + UP)
    set_all(target, translateX=5)
    set_all(base, scaleY=2)
    (node,) = cmds.blendShape(target, base, w=(0, 1))
    assert cmds.points(base) == near(POINTS + 2 * UP)
    set_all(node, origin="world")
    assert cmds.points(base) == near(cmds.points(target))


def test_a_sculpt_turns_with_the_surface():
    base = mesh("base")
    cmds.animatePoints(base, [POINTS, POINTS[:, [1, 0, 2]] * (-1, 1, 1) + 3])  # a quarter turn about Z
    bump = np.outer(np.arange(36) == 14, UP) / 10
    cmds.blendShape(mesh("sculpt", POINTS + bump), base, w=(0, 1), sculptFrame=1)
    assert at(1, base) == near(POINTS + bump)
    assert at(2, base) == near((POINTS + bump)[:, [1, 0, 2]] * (-1, 1, 1) + 3, 1e-4)


def test_before_the_solver_it_leads_the_pins_and_outlasts_new_animation():
    swinging()
    plain = at(3)
    (node,) = cmds.blendShape(mesh("up", POINTS + 0.1 * UP), "sheet", frontOfChain=True)
    key(f"{node}.up", {3: 0, 6: 1})
    assert at(3).tobytes() == plain.tobytes()
    assert at(6)[:6, 1] == near(0.1) and at(6)[-1, 1] < 0
    cmds.animatePoints("sheet", [POINTS + 0.2 * UP])
    assert at(3)[:6, 1] == near(0.2) and at(6)[:6, 1] == near(0.1)


@pytest.mark.parametrize("is_local", [False, True])
def test_fixes_after_the_solver_simulate_nothing_and_reach_every_reader(is_local, tmp_path, monkeypatch):
    body = swinging()
    set_all(body, localSpaceOutput=is_local)
    set_all("sheet", translate=(1, 0.01, 0), rotateY=40)
    plain, goal = at(6), mesh("goal", POINTS + UP)
    floor = mesh("floor", *grid(2, 9, -0.1))
    monkeypatch.setattr(Cast, "step", lambda *_: pytest.fail("it simulated again"))
    (blend,) = cmds.blendShape(goal, "sheet", w=(0, 0.1))
    assert at(6) == near(0.9 * plain + 0.1 * (POINTS + UP))
    nodes = [blend, cmds.smooth("sheet"), cmds.pushOut("sheet", floor, 0.05)]
    cmds.paintMap(blend, "weights", "scale", 0.5)
    fixed = at(6)
    assert plain[:, 1].min() < -0.15 and fixed[:, 1].min() == near(-0.05)
    assert cmds.points(body).tobytes() == fixed.tobytes()
    cmds.exportGeometry(body, tmp_path / "out.pc2", 1, 6)
    assert read_point_cache(tmp_path / "out.pc2").samples[-1].tobytes() == fixed.tobytes()
    cmds.file(tmp_path / "shot.dgs", save=True)
    for node in nodes[1], nodes[2], nodes[0]:
        cmds.delete(node)
    assert at(6).tobytes() == plain.tobytes()
    monkeypatch.undo()
    cmds.file(tmp_path / "shot.dgs", open=True, force=True)
    assert at(6).tobytes() == fixed.tobytes()
    cmds.delete(body)
    assert at(1) == near(fixed) and not cmds.ls(type="geometryFilter")


def test_weights_follow_a_tear():
    cmds.pin(body := cmds.nCloth(mesh("sheet")), [*range(6), *range(30, 36)])
    pulled = POINTS + np.outer(np.arange(36) >= 30, (0, 0, 1))
    cmds.animatePoints("sheet", np.linspace(POINTS, pulled, 6))
    set_all(body, tearing=True, selfCollide=False)
    torn = at(6)
    (node,) = cmds.blendShape(mesh("up", POINTS + UP), "sheet", w=(0, 1))
    cmds.paintMap(node, "up", "replace", 0, vertices=range(6))
    assert len(torn) > 36 and set(at(6)[:, 1].round(5)) == {0, 1}
    with pytest.raises(DgsimError, match="tearing is on"):
        cmds.exportGeometry("sheet", "torn.pc2")


def test_bad_targets_and_flags_are_refused():
    base, small, good = mesh("base"), mesh("small", *grid(3)), mesh("good")
    (node,) = cmds.blendShape(good, base)
    nodes = cmds.ls()
    for call, message in [
        (lambda: cmds.blendShape(small, base), "small has 9 vertices and 4 faces, but base has 36 and 25"),
        (lambda: cmds.blendShape(base, good), "base depends on good"),
        (lambda: cmds.blendShape(good, base, w=(3, 1)), "has no target 3"),
        (lambda: cmds.blendShape(good, base, w=1), r"give \(index, value\)"),
        (lambda: cmds.blendShape(good, base, origin="user"), "'world' or 'local'"),
        (lambda: cmds.blendShape(base, q=True, w=True), "is no blendShape"),
        (lambda: cmds.paintMap(node, "god"), "give one of baseWeights, good"),
        (lambda: cmds.setAttr(f"{node}.it[0].bw[36]", 1), "has 36 vertices"),
        (lambda: cmds.smooth(base, -1), "iterations"),
        (lambda: cmds.pushOut(base), "there is no collider"),
        (lambda: cmds.pushOut(base, base), "cannot act on itself"),
    ]:
        with pytest.raises(DgsimError, match=message):
            call()
    assert cmds.ls() == nodes
    cmds.setAttr(f"{node}.it[0].bw", [1, 1])
    with pytest.raises(DgsimError, match="baseWeights is for 2 vertices, but the mesh has 36"):
        cmds.points(base)


def tube(wrinkle, around=64, rows=9):
    angles, heights = np.meshgrid(np.arange(around) * 2 * np.pi / around, np.arange(rows) / 10)
    radii = 1 + wrinkle(angles)
    points = np.stack([radii * np.cos(angles), heights, radii * np.sin(angles)], -1).reshape(-1, 3)
    index = np.arange(len(points)).reshape(rows, around)
    beside = np.roll(index, -1, axis=1)
    return points, np.stack([index[:-1], index[1:], beside[1:], beside[:-1]], -1).reshape(-1, 4)


@pytest.mark.parametrize(
    ("edges", "iterations", "left"),
    [(4, 5, (0, 0.2)), (8, 5, (0.45, 0.6)), (16, 20, (0.45, 0.6)), (8, 50, (0, 0.02))],
)
def test_smoothing_takes_out_wrinkles_and_keeps_the_girth_and_the_hems(edges, iterations, left):
    points, quads = tube(lambda angles: 0.01 * np.cos(angles * 64 / edges))
    cmds.smooth(mesh("skirt", points, quads), iterations)
    after = cmds.points("skirt")
    radii = np.hypot(after[:, 0], after[:, 2])
    assert left[0] <= np.ptp(radii) / 0.02 <= left[1]
    assert radii.mean() == near(1, 1e-4) and after[:, 1] == near(points[:, 1])


def test_smoothing_keeps_a_ball_a_flat_sheet_and_its_seams():
    ball = cmds.polySphere(radius=1)[0]
    cmds.smooth(ball, 20)
    assert np.linalg.norm(cmds.points(ball), axis=1).mean() == near(1, 0.02)
    uneven = POINTS + np.random.default_rng(0).normal(0, 0.02, POINTS.shape) * (1, 0, 1)
    cmds.smooth(mesh("flat", uneven), 50)
    assert cmds.points("flat") == near(uneven)
    rough = uneven + np.random.default_rng(1).normal(0, 0.01, POINTS.shape)
    cmds.smooth(
        [mesh("whole", rough), mesh("split", rough[QUADS].reshape(-1, 3), np.arange(100).reshape(-1, 4))]
    )
    assert cmds.points("split") == near(cmds.points("whole")[QUADS].reshape(-1, 3))


def test_smoothing_acts_only_where_it_is_painted_and_on_curves_too():
    line = np.linspace((0, 0, 0), (1, 0, 0), 41)
    line[1:-1, 1] = 0.01 * (-1) ** np.arange(39)
    node = cmds.smooth(cmds.createCurves([line], name="hair"))
    cmds.paintMap(node, "weights", "replace", 0, vertices=range(10))
    after = cmds.points("hair")
    assert after[:10].tobytes() == line[:10].astype(np.float32).tobytes()
    assert np.abs(after[10:, 1]).max() < 1e-3 and after[-1] == near(line[-1])


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_sheet_is_pushed_out_of_a_ball_however_that_is_wound(mirror):
    ball = cmds.polySphere(radius=0.3, subdivisionsX=40, subdivisionsY=40)[0]
    set_all(ball, scaleX=mirror)
    cmds.nRigid(ball)
    points, quads = grid(30, 1, 0.2)
    node = cmds.pushOut(mesh("sheet", points, quads), distance=0.02)
    before, after = np.linalg.norm(points, axis=1), np.linalg.norm(cmds.points("sheet"), axis=1)
    assert after[before < 0.32] == near(0.32, 3e-3)
    assert cmds.points("sheet")[before > 0.36].tobytes() == points[before > 0.36].astype(np.float32).tobytes()
    set_all(node, maxDepth=0.05)
    assert np.linalg.norm(cmds.points("sheet"), axis=1).min() == near(before.min())


@pytest.mark.parametrize("side", [1, -1])
def test_a_layer_goes_back_to_its_own_side_of_another_but_not_beyond_its_border(side):
    points, quads = grid(11, 1, 0.05 * side)
    points[[60, 0], 1] *= -1  # the middle, and a corner beyond the inner layer
    node = cmds.pushOut(mesh("outer", points, quads), mesh("inner"), 0.01)
    assert cmds.points("outer")[[60, 0, 61], 1] == near(side * np.array([0.01, -0.05, 0.05]))
    cmds.setAttr(f"{node}.obstacle[0].reverse", not cmds.getAttr(f"{node}.obstacle[0].reverse"))
    assert cmds.points("outer")[61, 1] == near(-0.01 * side)


def test_a_bump_between_the_vertices_lifts_the_face_and_curves_are_pushed_too():
    points, quads = grid(7, 1, -0.05)
    points[24, 1] = 0.02
    floor = mesh("floor", points, quads)
    cmds.pushOut(mesh("sheet", *grid(2, 0.8)), floor, 0.01)
    heights = cmds.points("sheet")[:, 1]
    assert max(heights[[0, 3]].mean(), heights[[1, 2]].mean()) == near(0.03, 2e-3)
    cmds.pushOut(
        cmds.createCurves([[(0.4, 0, 0.4), (0.4, 0.1, 0.4), (0.3, -0.1, 0.4)]], name="hair"), floor, 0.01
    )
    assert cmds.points("hair")[:, 1] == near([0, 0.1, -0.04])
