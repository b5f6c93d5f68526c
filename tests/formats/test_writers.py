import struct

import attrs
import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdValidation

from dgsim import DgsimError
from dgsim.formats import check_output, open_writer, read_geometry, summarize
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.primitives import cube, cylinder

RANDOM = np.random.default_rng(0)
BOX = Mesh(
    cube().points,
    attrs.evolve(
        cube().topology,
        uv_indices=np.concatenate([[-1] * 4, cube().topology.uv_indices[4:]]),
        attributes={
            name: RANDOM.random((8, *shape)) for name, shape in [("a", ()), ("b", (3,)), ("c", (5,))]
        },
        color_sets={"paint": RANDOM.random((8, 3)), "mask": RANDOM.random((8, 4))},
    ),
)
CAN = cylinder(subdivisions_axis=5)
MESHES = [("1 box", BOX), ('1"box', CAN)]
FRAMES = [[(mesh.points + RANDOM.random(3)).astype("f4") for _, mesh in MESHES] for _ in range(3)]
EXTENSIONS = ["usd", "usda", "USDC", "abc", "pc2", "obj"]


def write(path, frames=FRAMES, then=None):
    with open_writer(path, MESHES, start=1001, fps=30, metres_per_unit=0.01) as writer:
        for points in frames:
            writer.write(points)
        if then:
            raise then
    return writer


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("extension", EXTENSIONS[:3])
def test_usd_as_pixars_library_reads_it(tmp_path, extension):
    stage = Usd.Stage.Open(str(write(tmp_path / f"布 out.{extension}").paths[0]))
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (
        1001,
        1003,
        30,
    )
    assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (0.01, "Y")
    box, can = map(UsdGeom.Mesh, stage.GetDefaultPrim().GetChildren())
    assert [box.GetPath().name, can.GetPath().name] == ["_1_box", "_1_box_1"]
    assert can.GetPointsAttr().GetTimeSamples() == [1001, 1002, 1003]
    last = FRAMES[2][1]
    np.testing.assert_array_equal(can.GetPointsAttr().Get(1003), last)
    np.testing.assert_array_equal(can.GetExtentAttr().Get(1003), [last.min(0), last.max(0)])
    assert list(can.GetFaceVertexCountsAttr().Get()) == [4] * 5 + [5, 5]
    st = UsdGeom.PrimvarsAPI(can).GetPrimvar("st")
    assert st.GetInterpolation() == "faceVarying"
    np.testing.assert_array_equal(st.ComputeFlattened(), CAN.topology.uvs[CAN.topology.uv_indices])
    paint = UsdGeom.PrimvarsAPI(box).GetPrimvar("paint")
    np.testing.assert_array_equal(paint.Get(), BOX.topology.color_sets["paint"])
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []


def test_usd_reads_back(tmp_path):
    found = read_geometry(write(tmp_path / "out.usdc").paths[0])
    assert (found.metres_per_unit, found.up_axis, found.fps) == (0.01, "y", 30)
    box = found.meshes[0]
    assert (box.cache.start, box.cache.step) == (1001, 1)
    np.testing.assert_array_equal(box.cache.samples, [frame[0] for frame in FRAMES])
    for field in "counts", "indices", "uv_indices", "attributes", "color_sets":
        np.testing.assert_equal(getattr(box.mesh.topology, field), getattr(BOX.topology, field))


def test_pc2_joins_meshes_in_order(tmp_path):
    content = write(tmp_path / "out.pc2").paths[0].read_bytes()
    assert struct.unpack("<12siiffi", content[:32]) == (b"POINTCACHE2\0", 1, 18, 1001, 1, 3)
    assert content[32:] == b"".join(points.astype("<f4").tobytes() for frame in FRAMES for points in frame)


def test_obj_keeps_every_bit_and_corner(tmp_path):
    path = write(tmp_path / "out.obj").paths[2]
    rows = [line.split() for line in path.read_text().splitlines()]
    points = np.array([row[1:4] for row in rows if row[0] == "v"], "f4")
    np.testing.assert_array_equal(points, np.vstack(FRAMES[2]))
    faces = [row[1:] for row in rows if row[0] == "f"]
    assert faces[:2] == [["1", "2", "4", "3"], ["3/3", "4/4", "6/6", "5/5"]]
    topology = read_geometry(path).meshes[0].mesh.topology
    np.testing.assert_array_equal(topology.indices[24:], CAN.topology.indices + 8)
    np.testing.assert_array_equal(topology.uv_indices[24:], CAN.topology.uv_indices + 14)
    np.testing.assert_array_equal(topology.color_sets["colorSet1"][:8], BOX.topology.color_sets["paint"])


@pytest.mark.parametrize(
    ("name", "count", "expected"),
    [
        ("a.obj", 1, ["a.obj"]),
        ("a.b.obj", 2, ["a.b.1001.obj", "a.b.1002.obj"]),
        ("a_#####.obj", 1, ["a_01001.obj"]),
        ("take#2.####.obj", 2, ["take#2.1001.obj", "take#2.1002.obj"]),
    ],
)
def test_obj_sequence_names(tmp_path, name, count, expected):
    assert [path.name for path in write(tmp_path / name, FRAMES[:count]).paths] == expected
    assert names_in(tmp_path) == expected


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_keeps_the_finished_frames(tmp_path, extension, count):
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / f"out.{extension}", FRAMES[:count], then=KeyboardInterrupt)
    assert sum(summarize(path).frames for path in tmp_path.iterdir()) == count


@pytest.mark.parametrize("extension", ["usdc", "abc", "pc2"])
@pytest.mark.parametrize("count", [0, 2])
def test_a_half_stored_frame_is_dropped(tmp_path, extension, count):
    with open_writer(tmp_path / f"out.{extension}", MESHES, start=1, fps=24, metres_per_unit=1) as writer:
        for points in FRAMES[:count]:
            writer.write(points)
        writer._append(1.0 + count, [BOX, CAN])
    assert [summarize(path).frames for path in tmp_path.iterdir()] == ([count] if count else [])


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_bad_frame_is_refused(tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    path.write_text("earlier")
    broken = [BOX.points, CAN.points + np.inf]
    for frame, message in (broken, "point 0 of"), (broken[:1], "1 arrays"), (broken[::-1], r"\[10, 3\]"):
        with pytest.raises(DgsimError, match=f"at frame 1001 .*{message}"):
            write(path, [frame])
    assert (names_in(tmp_path), path.read_text()) == ([path.name], "earlier")
    path.unlink()
    with pytest.raises(DgsimError, match="at frame 1004"):
        write(path, [*FRAMES, broken])
    assert sum(summarize(path).frames for path in tmp_path.iterdir()) == 3


@pytest.mark.parametrize(("name", "message"), [("out.fbx", "use .usd"), ("gone/out.pc2", "does not exist")])
def test_bad_paths_are_refused_before_any_work(tmp_path, name, message):
    with pytest.raises(DgsimError, match=message):
        check_output(tmp_path / name)
    with pytest.raises(DgsimError, match=message):
        open_writer(tmp_path / name, MESHES, start=1, fps=24, metres_per_unit=1)
