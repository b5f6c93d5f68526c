"""Alembic and USD output, as Alembic's library, USD's and Blender read it."""

import subprocess
import sys
import tracemalloc

import attrs
import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdValidation

from dgsim import DgsimError
from dgsim.formats import open_writer, read_geometry, usd_writer
from dgsim.geometry.build import build_curves, build_mesh
from dgsim.geometry.mesh import Mesh, VertexGroup
from dgsim.geometry.primitives import cube

RANDOM = np.random.default_rng(0)
ODD = "a \"b\" 'c'/衣装\\;=%41@{#}\nv 1 2 3"
WEIGHTS = np.array([1, 0.5, 1, 0.25, 0, 0, 0, 1])
BOX = Mesh(
    cube().points,
    attrs.evolve(
        cube().topology,
        attributes={name: RANDOM.random((8, *k)) for name, k in [("a", ()), ("b", (3,)), ("c", (5,))]},
        color_sets={"paint": RANDOM.random((8, 3)), "mask": RANDOM.random((8, 4))},
        groups={ODD: VertexGroup.from_weights(WEIGHTS)},
    ),
)
HAIR = build_curves(RANDOM.random((2, 4, 3)), width=np.linspace(0.01, 0.08, 8), source="hair")
LOOPS = build_curves(RANDOM.random((2, 4, 3)), cyclic=True, source="loops")
MIXED = build_curves(RANDOM.random((2, 4, 3)), cyclic=[True, False], width=0.1, source="mixed")
OBJECTS = [("衣装", BOX), ("hair", HAIR), (ODD, BOX), ("loops", LOOPS), ("mixed", MIXED)]
PARENTS = [("hero", "costume"), ("hero",), ("hero", "costume", "衣装"), (), ()]
FRAMES = 1001 + 0.25 * np.arange(9)
SPEED = np.array([3.0, -6, 1.5])  # a second, at 30 frames to one


def moved(mesh, frame):
    return mesh.points + SPEED * (frame - 1001) / 30


def write(path):
    """All but the last object move."""
    timing = {"start": 1001, "step": 0.25, "fps": 30}
    with open_writer(path, OBJECTS, metres_per_unit=0.01, parents=PARENTS, **timing) as writer:
        for frame in FRAMES:
            first, *others = [mesh.with_points(moved(mesh, frame)) for _, mesh in OBJECTS[:-1]]
            writer.write([attrs.evolve(first, measures={"strain": WEIGHTS * (frame - 1001)}), *others, MIXED])
    return path


def write_torn(path):
    """A square of two triangles that parts at its third frame."""
    corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    whole = build_mesh(corners, [[0, 1, 2], [0, 2, 3]], corners[:, :2], source="whole")
    corners = corners[[0, 1, 2, 3, 0, 2]]
    torn = build_mesh(corners, [[0, 1, 2], [4, 5, 3]], corners[:, :2], source="torn")
    with open_writer(path, [("sheet", whole)], start=1, fps=24, metres_per_unit=1) as writer:
        for height, mesh in enumerate([whole, whole, torn, torn]):
            writer.write([mesh.with_points(np.add(mesh.points, [0, height, 0]))])
    return path


@pytest.fixture
def alembic():
    return pytest.importorskip("alembic3d")


def schema_at(alembic, path, names, kind):
    held = alembic.Abc.IArchive(str(path)).getTop()
    for name in names:
        held = held.getChild(name)
    return getattr(alembic.AbcGeom, kind)(held, alembic.Abc.WrapExistingFlag.kWrapExisting).getSchema()


def test_alembic_as_its_own_library_reads_it(tmp_path, alembic):
    path = write(tmp_path / "out.abc")
    archive = alembic.Abc.IArchive(str(path))
    assert alembic.Abc.GetArchiveInfo(archive)["dccFPS"] == 30
    assert alembic.Abc.GetArchiveStartAndEndTime(archive) == pytest.approx((1001 / 30, 1003 / 30))
    box = schema_at(alembic, path, ["hero", "costume", "衣装", "衣装Shape"], "IPolyMesh")
    assert box.getTopologyVariance().name == "kHomogenousTopology"
    for index, frame in enumerate(FRAMES):
        sample = box.getValue(index)
        assert np.array(sample.getPositions()) == pytest.approx(moved(BOX, frame), abs=1e-6)
        assert np.array(sample.getVelocities()) == pytest.approx(np.tile(SPEED, (8, 1)), abs=1e-4)
        assert list(sample.getSelfBounds().max()) == pytest.approx(moved(BOX, frame).max(0), abs=1e-6)
    assert list(sample.getFaceIndices())[:4] == BOX.topology.indices[3::-1].tolist()
    strain = alembic.AbcGeom.IFloatGeomParam(box.getArbGeomParams(), "strain")
    assert list(strain.getExpandedValue(8).getVals()) == list(2 * WEIGHTS)
    (name,) = box.getFaceSetNames()
    assert list(box.getFaceSet(name).getSchema().getValue().getFaces()) == [0]
    hair = schema_at(alembic, path, ["hero", "hair", "hairShape"], "ICurves")
    assert list(hair.getWidthsParam().getExpandedValue().getVals()) == list(HAIR.topology.attributes["width"])
    assert not schema_at(alembic, path, ["mixed", "mixedShape"], "ICurves").getVelocitiesProperty().valid()


def test_alembic_reads_back(tmp_path, alembic):
    file = read_geometry(write(tmp_path / "out.abc"))
    found = {item.name: item for item in file.meshes}
    for (name, mesh), parents in zip(OBJECTS, PARENTS, strict=True):
        item = found[name]
        assert (item.parents, item.cache.start, item.cache.step, file.fps) == (parents, 1001, 0.25, 30)
        np.testing.assert_array_equal(item.mesh.points, mesh.points)
        item.mesh.topology.attributes.pop("strain", None)
        for field in "counts indices uvs uv_indices attributes color_sets curve_counts cyclic".split():  # noqa: SIM905
            np.testing.assert_equal(getattr(item.mesh.topology, field), getattr(mesh.topology, field))
    assert found[ODD].mesh.topology.groups[ODD].dense().tolist() == WEIGHTS.tolist()


def test_alembic_holds_a_tear(tmp_path, alembic):
    sheet = schema_at(alembic, write_torn(tmp_path / "out.abc"), ["sheet", "sheetShape"], "IPolyMesh")
    assert sheet.getTopologyVariance().name == "kHeterogenousTopology"
    for index, count in enumerate([4, 4, 6, 6]):
        sample = sheet.getValue(index)
        assert max(sample.getFaceIndices()) == count - 1
        assert np.array(sample.getVelocities()).tolist() == [[0, 24, 0]] * count


@pytest.mark.parametrize("extension", ["usdc", "usda"])
def test_usd_keeps_names_groups_and_velocities_and_is_valid(tmp_path, extension, monkeypatch):
    monkeypatch.setattr(usd_writer, "_UNSAVED_BYTES", 500)
    stage = Usd.Stage.Open(str(write(tmp_path / f"out.{extension}")))
    assert [path.name for path in tmp_path.iterdir()] == [f"out.{extension}"]
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (1001, 1003)
    box, odd = stage.GetPrimAtPath("/Root/hero/costume/衣装").GetChildren()
    assert (box.GetName(), odd.GetDisplayName(), odd.GetChildren()[0].GetDisplayName()) == ("衣装", ODD, ODD)
    for prim, mesh in (box, BOX), (stage.GetPrimAtPath("/Root/hero/hair"), HAIR):
        points = UsdGeom.PointBased(prim)
        assert points.GetVelocitiesAttr().GetTimeSamples() == FRAMES.tolist()
        for frame in 1001.1, 1003.2:  # which USD finds by the velocities
            assert np.array(points.ComputePointsAtTime(frame, frame)) == pytest.approx(
                moved(mesh, frame), abs=1e-5
            )
    assert not stage.GetPrimAtPath("/Root/mixed").GetAttribute("velocities").HasAuthoredValue()
    context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    for checked in stage, Usd.Stage.Open(str(write_torn(tmp_path / f"torn.{extension}"))):
        assert [error.GetMessage() for error in context.Validate(checked)] == []


def test_one_group_at_the_top_is_the_usd_root(tmp_path):
    path = tmp_path / "out.usdc"
    with open_writer(path, [("a", BOX)], start=1, fps=24, metres_per_unit=1, parents=[["hero"]]) as writer:
        writer.write([BOX])
    stage = Usd.Stage.Open(str(path))
    assert stage.GetDefaultPrim().GetChildren()[0].GetPath() == "/hero/a"


def test_a_name_stays_one_word_of_an_obj_file(tmp_path):
    with open_writer(tmp_path / "out.obj", [(ODD, BOX)], start=1, fps=24, metres_per_unit=1) as writer:
        writer.write([BOX])
    assert writer.paths[0].read_text("utf-8").splitlines()[0] == "o a_\"b\"_'c'/衣装_;=%41@{_}_v_1_2_3"


@pytest.mark.parametrize("extension", ["abc", "usdc"])
def test_blender_finds_it_in_place(tmp_path, extension, blender):
    # Blender takes the unit from USD. It keeps Alembic's colours as bytes, without converting them.
    format, scale, color = ("alembic", 0.01, "color_srgb") if extension == "abc" else ("usd", 1, "color")
    found = blender(f"""
scene = bpy.context.scene
scene.render.fps = 30
load = bpy.ops.wm.{format}_import
load(filepath={str(write(tmp_path / f"out.{extension}"))!r}, scale={scale})
result = dict(range=[scene.frame_start, scene.frame_end], fps=scene.render.fps)

def shown(held):
    held = held.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = [list(held.matrix_world @ each.vector) for each in held.data.attributes["position"].data]
    return held.data, points

scene.frame_set(1002, subframe=0.25)
(box,) = [each for each in scene.objects if each.type == "MESH" and each.name.startswith("衣装")]
mesh, result["box"] = shown(box)
result["outward"] = all(f.normal.dot(f.center - mesh.polygons[0].center) > -1e-6 for f in mesh.polygons)
result["uvs"] = [list(each.uv) for each in mesh.uv_layers[0].data]
result["paint"] = list(mesh.color_attributes["paint"].data[0].{color})[:3]
result["velocity"] = list(mesh.attributes["velocity"].data[0].vector)
curves, result["hair"] = shown(scene.objects["hair"])
result["radii"] = [each.value for each in curves.attributes["radius"].data]
result["loops"] = [each.value for each in shown(scene.objects["loops"])[0].attributes["cyclic"].data]
result["parents"] = [scene.objects["hair"].parent.name, scene.objects["costume"].parent.name]
result["inside"] = box in scene.objects["costume"].children_recursive

load(filepath={str(write_torn(tmp_path / f"torn.{extension}"))!r})
result["torn"] = []
for frame in 1, 5:
    scene.frame_set(frame)
    result["torn"].append(len(shown(scene.objects["sheet"])[1]))
""")
    z_up = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    assert (found["range"], found["fps"], found["torn"]) == ([1001, 1003], 30, [4, 6])
    assert (found["parents"], found["inside"], found["outward"]) == (["hero"] * 2, True, True)
    for name, mesh in ("box", BOX), ("hair", HAIR):
        assert np.array(found[name]) == pytest.approx(0.01 * moved(mesh, 1002.25) @ z_up, abs=1e-7)
    assert found["uvs"] == BOX.topology.uvs[BOX.topology.uv_indices].tolist()
    assert found["paint"] == pytest.approx(BOX.topology.color_sets["paint"][0], abs=0.01)
    assert np.linalg.norm(found["velocity"]) == pytest.approx(np.linalg.norm(SPEED), rel=1e-4)
    assert found["radii"] == pytest.approx(HAIR.topology.attributes["width"] / 2)
    assert found["loops"] == [True, True]


def test_usd_passes_the_compliance_checker(tmp_path, blender):
    """USD has since dropped it for the validators, but Blender's copy has it."""
    paths = [str(write(tmp_path / "out.usdc")), str(write_torn(tmp_path / "torn.usda"))]
    faults = blender(f"""
bpy.utils.expose_bundled_modules()
from pxr import UsdUtils
checker = UsdUtils.ComplianceChecker()
for path in {paths}:
    checker.CheckCompliance(path)
result = checker.GetErrors() + checker.GetFailedChecks() + checker.GetWarnings()
""")
    assert faults == []


@pytest.mark.parametrize("extension", ["abc", "usdc"])
def test_the_same_shot_gives_the_same_bytes(tmp_path, extension):
    assert write(tmp_path / f"a.{extension}").read_bytes() == write(tmp_path / f"b.{extension}").read_bytes()


@pytest.mark.parametrize("extension", ["abc", "usdc"])
def test_a_long_shot_is_not_kept_in_memory(tmp_path, extension):
    mesh = build_mesh(RANDOM.random((10_000, 3)), [[0, 1, 2]], source="mesh")
    tracemalloc.start()
    with open_writer(
        tmp_path / f"a.{extension}", [("a", mesh)], start=1, fps=24, metres_per_unit=1
    ) as writer:
        for frame in range(100):
            writer.write([mesh.points + frame])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * mesh.points.nbytes


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")
def test_a_full_disk_is_an_error_that_keeps_the_earlier_file(tmp_path):
    script = """
import pathlib, resource, numpy as np
from dgsim import DgsimError
from dgsim.formats import open_writer
from dgsim.geometry.primitives import cube
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
for path in sorted(pathlib.Path().iterdir()):
    for count in 75, 500:  # the first fit while they wait to be written
        try:
            with open_writer(path, [("a", cube())], start=1, fps=24, metres_per_unit=1) as writer:
                for frame in range(count):
                    writer.write([cube().points * frame**2])
        except DgsimError as error:
            print(error)
"""
    paths = [tmp_path / name for name in ("a.abc", "a.usda", "a.usdc")]
    for path in paths:
        path.write_text("earlier")
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("space")) == (0, 6), done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 3


@pytest.mark.parametrize("step", [0, -1, np.nan, np.inf])
def test_a_bad_step_is_refused(tmp_path, step):
    with pytest.raises(DgsimError, match="the step cannot be"):
        open_writer(tmp_path / "a.abc", OBJECTS, start=1, fps=24, metres_per_unit=1, step=step)
