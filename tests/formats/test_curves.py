import numpy as np
import pytest
from pxr import Sdf, Usd, UsdGeom
from scipy.interpolate import BPoly, BSpline, CubicHermiteSpline

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.formats import read_geometry, summarize

CONTROL = np.random.default_rng(3).normal(size=(12, 3)).astype(np.float32)
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


@pytest.fixture(autouse=True)
def new_scene():
    cmds.file(new=True, force=True)


def mesh_of(name):
    return cmds.getAttr(f"{name}.worldMesh")


def usd_curves(path, counts, basis="linear", wrap="nonperiodic", points=CONTROL):
    stage = Usd.Stage.CreateNew(str(path))
    prim = UsdGeom.BasisCurves.Define(stage, "/hair")
    prim.CreateTypeAttr("linear" if basis == "linear" else "cubic")
    prim.CreateBasisAttr("bezier" if basis == "linear" else basis)
    prim.CreateWrapAttr(wrap)
    prim.CreateCurveVertexCountsAttr(counts)
    prim.CreatePointsAttr(points[: sum(counts)])
    return stage, prim


def saved(stage):
    stage.Save()
    (found,) = read_geometry(stage.GetRootLayer().realPath).meshes
    assert found.mesh.is_sound
    return found.mesh


def by_scipy(points, basis, wrap):
    count = len(points)
    if wrap == "periodic":
        points = np.vstack([points, points[: 1 if basis == "bezier" else 3]])
    elif wrap == "pinned" and basis != "bezier":
        points = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    spans = len(points) // 3 if basis == "bezier" else len(points) - 3
    if basis == "bezier":
        curve = BPoly(points[np.arange(4)[:, None] + 3 * np.arange(spans)], np.arange(spans + 1))
    elif basis == "bspline":
        curve = BSpline(np.arange(-3, spans + 4), points, 3)
    else:
        curve = CubicHermiteSpline(np.arange(spans + 1), points[1:-1], (points[2:] - points[:-2]) / 2)
    return curve(np.linspace(0, spans, count, endpoint=wrap != "periodic"))


@pytest.mark.parametrize("wrap", ["nonperiodic", "periodic", "pinned"])
@pytest.mark.parametrize("basis", ["bezier", "bspline", "catmullRom"])
def test_cubic_curves_and_their_vertex_widths_are_as_scipy_evaluates_them(tmp_path, basis, wrap):
    first, second = (
        (3, 9) if wrap == "periodic" else (2, 7) if wrap == "pinned" and basis != "bezier" else (4, 7)
    )
    stage, prim = usd_curves(tmp_path / "a.usda", [first, second], basis, wrap)
    prim.CreateWidthsAttr(CONTROL[: first + second, 0] + 10)
    mesh = saved(stage)
    expected = np.vstack(
        [by_scipy(part, basis, wrap) for part in np.split(CONTROL, [first, first + second])[:2]]
    )
    np.testing.assert_allclose(mesh.points, expected, atol=1e-6)
    np.testing.assert_allclose(mesh.topology.attributes["width"], expected[:, 0] + 10, atol=1e-5)
    assert mesh.topology.cyclic.tolist() == [wrap == "periodic"] * 2


@pytest.mark.parametrize(
    ("interpolation", "given", "expected"),
    [
        ("constant", [2], [2] * 11),
        ("vertex", [2], [2] * 11),
        ("uniform", [1, 2], [1] * 4 + [2] * 7),
        ("varying", [3, 0, 0, 3, 9], [3, 2, 1, 0, 0, 1, 2, 3, 5, 7, 9]),
    ],
)
def test_widths_and_primvars_of_each_interpolation(tmp_path, interpolation, given, expected):
    stage, prim = usd_curves(tmp_path / "a.usda", [4, 7], "bezier")
    prim.CreateWidthsAttr(given)
    prim.SetWidthsInterpolation(interpolation)
    UsdGeom.PrimvarsAPI(prim).CreatePrimvar("curl", Sdf.ValueTypeNames.FloatArray, interpolation).Set(given)
    prim.CreateDisplayColorPrimvar("uniform").Set([(1, 0, 0), (0, 1, 0)])
    topology = saved(stage).topology
    assert topology.attributes["width"] == pytest.approx(expected)
    assert topology.attributes["curl"] == pytest.approx(expected)
    assert topology.color_sets["displayColor"][:, 1].tolist() == [0] * 4 + [1] * 7


def test_units_up_axis_transforms_and_animation(tmp_path):
    stage, prim = usd_curves(tmp_path / "a.usdc", [2], points=np.float32([[0, 0, 0], [0, 0, 100]]))
    UsdGeom.SetStageUpAxis(stage, "Z")
    prim.CreateWidthsAttr([9, 9])
    UsdGeom.PrimvarsAPI(prim).CreatePrimvar("widths", Sdf.ValueTypeNames.FloatArray, "vertex").Set([4, 2])
    move = prim.AddTranslateOp()
    prim.AddScaleOp().Set((3, 3, 3))
    for frame in (1, 2):
        move.Set((100 * frame, 0, 0), frame)
    stage.Save()
    (hair,) = cmds.importGeometry(tmp_path / "a.usdc")
    cmds.currentTime(2)
    assert cmds.nodeType(cmds.listRelatives(hair)[0]) == "curves"
    np.testing.assert_allclose(cmds.points(hair), [[2, 0, 0], [2, 3, 0]], atol=1e-6)
    assert mesh_of(hair).topology.attributes["width"] == pytest.approx([0.12, 0.06])


@pytest.mark.parametrize(
    ("counts", "basis", "message"),
    [
        ([4, 5], "bezier", "curve 1 has 5 points"),
        ([1], "linear", "curve 0 has 1"),
        ([20], "linear", "do not fit"),
    ],
)
def test_damaged_usd_curves_are_refused(tmp_path, counts, basis, message):
    with pytest.raises(DgsimError, match=f"/hair: .*{message}"):
        saved(usd_curves(tmp_path / "a.usda", counts, basis)[0])


def test_widths_that_do_not_fit_are_left_out_with_a_warning(tmp_path):
    stage, prim = usd_curves(tmp_path / "a.usda", [5])
    prim.CreateWidthsAttr([1, 2])
    with pytest.warns(DgsimWarning, match="'widths' does not fit"):
        assert saved(stage).topology.attributes == {}


@pytest.mark.parametrize("cyclic", [False, True, [True, False, True]])
@pytest.mark.parametrize("extension", ["usda", "obj"])
def test_curves_come_back_from_a_file_beside_a_mesh(tmp_path, extension, cyclic):
    widths, path = np.linspace(0.01, 0.3, 12, dtype=np.float32), tmp_path / f"a.{extension}"
    rope = cmds.createCurves(np.split(CONTROL, [3, 7]), cyclic, width=widths, attributes={"rest": CONTROL})
    cmds.setVertexGroup(rope, "ends", [3, 11])
    box = cmds.polyCube()[0]
    cmds.exportGeometry([rope, box], path, 1, 1)
    curves, polygons = map(mesh_of, cmds.importGeometry(path))
    np.testing.assert_array_equal(curves.points, CONTROL)
    np.testing.assert_array_equal(curves.topology.attributes["width"], widths)
    np.testing.assert_array_equal(curves.topology.segments, mesh_of(rope).topology.segments)
    np.testing.assert_array_equal(polygons.points, cmds.points(box))
    np.testing.assert_array_equal(polygons.topology.indices, mesh_of(box).topology.indices)
    assert (summarize(path).curves, summarize(path).faces) == (3, 6)
    if extension == "usda":
        np.testing.assert_array_equal(curves.topology.attributes["rest"], CONTROL)
        assert curves.topology.groups["ends"].vertices.tolist() == [3, 11]
        stage = Usd.Stage.Open(str(path))
        prim = UsdGeom.BasisCurves.Get(stage, f"/Root/{rope}")
        assert prim.ComputeInterpolationForSize(len(prim.GetWidthsAttr().Get()), 1) in ("vertex", "varying")
        extent = UsdGeom.Boundable.ComputeExtentFromPlugins(prim, 1)
        np.testing.assert_allclose(prim.GetExtentAttr().Get(1), extent, atol=1e-6)


def test_a_point_cache_moves_the_curves_of_an_obj(tmp_path):
    rope = cmds.createCurves(CONTROL.reshape(2, 6, 3), [True, False])
    cmds.animatePoints(rope, [CONTROL, CONTROL + 1])
    cmds.exportGeometry(rope, tmp_path / "a.obj", 1, 1)
    cmds.exportGeometry(rope, tmp_path / "a.pc2", 1, 2)
    (back,) = cmds.importGeometry(tmp_path / "a.obj", cache=tmp_path / "a.pc2")
    cmds.currentTime(2)
    np.testing.assert_array_equal(cmds.points(back), CONTROL + 1)
    (tmp_path / "b.obj").write_text("v 0 0 0\n" * 12 + "l 3 2 1\n")
    with pytest.raises(DgsimError, match="run of vertices in order"):
        cmds.importGeometry(tmp_path / "b.obj", cache=tmp_path / "a.pc2")


@pytest.mark.parametrize(
    ("lines", "curves", "cyclic"),
    [
        ("l 1 2 3 4", [[0, 1, 2, 3]], [False]),
        ("l -4/1 -3/1 -2/1 -4/1", [[0, 1, 2]], [True]),
        ("l 3 2\nl 3 4\nl 1 2", [[0, 1, 2, 3]], [False]),
        ("l 2 1\nl 3 2\nl 4 3\nl 1 4", [[0, 1, 2, 3]], [True]),
        ("l 3 4\nl 1 2", [[0, 1], [2, 3]], [False, False]),
        ("l 1 2\nl 1 3\nl 1 4", [[0, 1], [0, 2], [0, 3]], [False] * 3),
    ],
)
def test_obj_lines_and_loose_edges(tmp_path, lines, curves, cyclic):
    (tmp_path / "a.obj").write_text(f"{SQUARE}{lines}\n")
    mesh = mesh_of(*cmds.importGeometry(tmp_path / "a.obj"))
    corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    np.testing.assert_array_equal(mesh.points, corners[np.concatenate(curves)])
    assert mesh.topology.curve_counts.tolist() == list(map(len, curves))
    assert mesh.topology.cyclic.tolist() == cyclic


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("l 1", "line 5 .*2 or more"),
        ("l 1 9", "line 5 .*no vertex 9"),
        ("l 1 2\n#dgsim width 1 x", "a width"),
    ],
)
def test_damaged_obj_curves_are_refused(tmp_path, lines, message):
    (tmp_path / "a.obj").write_text(f"{SQUARE}{lines}\n")
    with pytest.raises(DgsimError, match=message):
        read_geometry(tmp_path / "a.obj")


def test_real_grooms(shared_data):
    (mohawk,) = cmds.importGeometry(shared_data / "hair/mohawk_blender.usdc")
    assert mesh_of(mohawk).topology.curve_counts.tolist() == [32] * 557
    assert np.ptp(cmds.points(mohawk), axis=0) == pytest.approx([0.208, 0.873, 0.596], abs=1e-3)
    (tree,) = read_geometry(shared_data / "usd/BasisCurves2.usda").meshes
    assert (len(tree.mesh.topology.curve_counts), len(tree.mesh.points)) == (451, 3739)
    assert len(read_geometry(shared_data / "usd/basisCurves.usda").meshes) == 10
