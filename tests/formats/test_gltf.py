"""glTF input, against values that follow from its specification."""

import json
import struct

import numpy as np
import pytest
from formats.gltf_files import SQUARE, Gltf, about_z, arm, morphing

from dgsim import DgsimError, DgsimWarning
from dgsim.formats import Reading, read_geometry, summarize


@pytest.fixture
def read(tmp_path):
    return lambda file, **asked: read_geometry(file.save(tmp_path / "a.glb"), Reading(**asked)).meshes


def faces(item):
    return item.mesh.topology.indices.reshape(-1, 3).tolist()


def bent(degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[0, 0, 0], [1, 0, 0], [-s / 2, 0.5 + c / 2, 0], [c - s / 2, 0.5 + s + c / 2, 0]])


def test_every_kind_of_buffer_and_text_reads_the_same(tmp_path):
    file = Gltf()
    file.shown(name="robe é")
    (tmp_path / "the data.bin").write_bytes(file.data)
    contents = {
        "a.GLB": file.binary(),
        "embedded.gltf": file.text(),
        "external.gltf": file.text("the%20data.bin"),
        "marked.gltf": b"\xef\xbb\xbf" + file.text().replace(b", ", b",\r\n\t"),
        "floats.gltf": json.dumps(json.loads(file.text(), parse_int=float)).encode(),
        "latin.gltf": file.text().decode().encode("latin-1"),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
        found = read_geometry(tmp_path / name)
        (item,) = found.meshes
        assert (item.name, item.cache, faces(item)) == ("robe é", None, [[0, 1, 2], [2, 1, 3]])
        assert np.array_equal(item.mesh.points, SQUARE)
        assert (found.metres_per_unit, found.up_axis, found.fps) == (1, "y", None)


@pytest.mark.parametrize("uri", ["../a.bin", "%2e%2e/a.bin", "..\\a.bin", "{}/a.bin", "file://{}/a.bin"])
def test_data_outside_its_folder_is_not_read(tmp_path, uri):
    file = Gltf()
    file.shown()
    (tmp_path / "a.bin").write_bytes(file.data)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.gltf").write_bytes(file.text(uri.format(tmp_path)))
    with pytest.raises(DgsimError, match="outside its folder"):
        read_geometry(tmp_path / "in/a.gltf")


def test_interleaved_and_quantised_arrays(read):
    file = Gltf()
    rows = np.zeros(4, [("at", "<i2", 4), ("colour", "u1", 4), ("uv", "<u2", 2)])
    rows["at"][:, :3], rows["colour"], rows["uv"] = SQUARE * -32768, (255, 51, 0, 102), (65535, 13107)
    common = {"bufferView": file.view(rows, byteStride=16), "count": 4, "normalized": True}
    layout = {"POSITION": (0, 5122, "VEC3"), "COLOR_0": (8, 5121, "VEC4"), "TEXCOORD_0": (12, 5123, "VEC2")}
    attributes = {
        name: file.add("accessors", byteOffset=offset, componentType=component, type=kind, **common)
        for name, (offset, component, kind) in layout.items()
    }
    file.shown({"attributes": attributes | {"_PIN": file.array([0, 0, 1, 1])}, "mode": 5})
    file.json["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_basisu"]
    mesh = read(file)[0].mesh
    assert np.array_equal(mesh.points, -SQUARE)
    assert mesh.topology.color_sets["COLOR_0"][2] == pytest.approx([1, 0.2, 0, 0.4])
    assert mesh.topology.uvs[1] == pytest.approx([1, 0.8])
    assert mesh.topology.attributes["_PIN"].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("mode", "indices", "expected"),
    [
        (5, None, [[0, 1, 2], [1, 3, 2]]),
        (5, [0, 1, 2, 2, 1, 1, 3, 2], [[0, 1, 2], [1, 2, 3]]),
        (6, [0, 1, 3, 2], [[1, 3, 0], [3, 2, 0]]),
    ],
)
def test_strips_and_fans(read, mode, indices, expected):
    file = Gltf()
    file.shown(file.primitive(indices=indices, mode=mode))
    assert faces(read(file)[0]) == expected


def test_primitives_join_and_their_materials_are_groups(read):
    file = Gltf()
    hem, top = file.add("materials", name="hem"), file.add("materials")
    first = file.primitive(indices=[0, 1, 2], material=hem)
    shares_its_points = first | {"indices": file.array([2, 1, 3], "uint8"), "material": top}
    apart = file.primitive(SQUARE[:3] + 5, None, {"TEXCOORD_0": file.array(SQUARE[:3, :2])}, material=hem)
    file.shown(first, shares_its_points, apart, file.primitive(mode=1))
    with pytest.warns(DgsimWarning, match="points and lines"):
        (item,) = read(file)
    topology = item.mesh.topology
    assert faces(item) == [[0, 1, 2], [2, 1, 3], [4, 5, 6]]
    groups = {name: group.vertices.tolist() for name, group in topology.groups.items()}
    assert groups == {"hem": [0, 1, 2, 4, 5, 6], "material1": [1, 2, 3]}
    assert topology.uv_indices.tolist() == [-1] * 6 + [4, 5, 6]


def test_nodes_place_mirror_and_repeat_a_mesh(read):
    file = Gltf()
    left = file.shown(name="left", translation=[1, 0, 0], rotation=about_z(90), scale=[2, 1, 1])
    right = file.add("nodes", name="right", mesh=0, scale=[-1, 1, 1])
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": file.array([[0, 0, 1], [0, 0, 2]])}}}
    row = file.add("nodes", name="row", mesh=0, scale=[1, 1, 3], extensions=copies)
    matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 10, 0, 1]
    file.add("scenes", nodes=[file.add("nodes", name="elsewhere", mesh=0)])
    top = file.add("nodes", name="pair", matrix=matrix, children=[left, right])
    file.json["scene"] = file.add("scenes", nodes=[top, row])
    items = read(file)
    assert [item.path for item in items] == ["pair/left", "pair/right", "row_0", "row_1"]
    corners = [item.mesh.points[3] for item in items]
    assert np.allclose(corners, [[0, 12, 0], [-1, 11, 0], [1, 1, 3], [1, 1, 6]], atol=1e-6)
    assert [faces(item)[0] for item in items[:2]] == [[0, 1, 2], [2, 1, 0]]


def test_a_skin_follows_its_joints_and_not_its_node(read):
    (item,) = read(arm(), fps=30, step=0.5)
    assert (item.cache.start, item.cache.step, len(item.cache.samples)) == (0, 0.5, 61)
    for sample in (0, 10, 60):
        assert np.allclose(item.cache.samples[sample], bent(1.5 * sample), atol=1e-6)
    assert item.skin.skeleton.names == ["rig", "shoulder", "elbow"]
    assert np.allclose(item.skin.posed(item.skin.binds), SQUARE)


def test_the_bind_pose_stands_where_the_nodes_rest(read):
    file = arm()
    file.json["nodes"][-1] |= {"rotation": about_z(90), "scale": [0.5, 0.5, 0.5]}
    (item,) = read(file)
    assert np.allclose(item.skin.points, item.mesh.points, atol=1e-6)
    assert np.allclose(item.skin.points[3], [-0.5, 0.5, 0])


def test_eight_influences(read):
    file = Gltf()
    joints = [file.add("nodes", translation=[0, 0, index**2]) for index in range(8)]
    influences = {f"JOINTS_{n}": file.array([range(4 * n, 4 * n + 4)] * 4, "uint16") for n in (0, 1)}
    influences |= {f"WEIGHTS_{n}": file.array([[0.05 + 0.15 * n] * 4] * 4) for n in (0, 1)}
    file.shown(file.primitive(attributes=influences), skin=file.add("skins", joints=joints))
    assert read(file)[0].mesh.points[:, 2] == pytest.approx([0.05 * 14 + 0.2 * 126] * 4)


def test_clips_are_takes(read, tmp_path):
    (item,) = read(arm(), take="slide")
    assert (item.cache.start, len(item.cache.samples)) == (24, 25)
    assert np.allclose(item.cache.samples[6], SQUARE + np.array([0, 0, 1]))
    summary = summarize(tmp_path / "a.glb")
    assert (summary.takes, summary.objects) == (("bend", "slide"), ("rig/sleeve",))
    with pytest.raises(DgsimError, match="no take 'walk'; pick from bend, slide"):
        read(arm(), take="walk")


def test_steps_fall_on_their_own_frames(read):
    file, frames = Gltf(), np.arange(1001, 1011)
    file.clip(file.shown(), "translation", frames / 24, np.outer(frames, [1, 0, 0]), "STEP")
    cache = read(file, step=0.5)[0].cache
    assert cache.start == 1001
    assert cache.samples[:, 0, 0].tolist() == frames.repeat(2)[:-1].tolist()


def test_a_cubic_spline_gives_a_cubic_exactly(read):
    file, times = Gltf(), np.array([0, 0.5, 2])
    keys = np.stack([3 * times**2, times**3, 3 * times**2], axis=1).reshape(-1, 1) * [1, 0, 0]
    file.clip(file.shown(), "translation", times, keys, "CUBICSPLINE")
    assert read(file)[0].cache.samples[:, 0, 0] == pytest.approx((np.arange(49) / 24) ** 3, abs=1e-6)


def test_a_rotation_goes_the_short_way_at_a_steady_rate(read):
    file = Gltf()
    file.clip(file.shown(), "rotation", [0, 1], [about_z(0), -np.array(about_z(144))])
    x, y, _ = read(file)[0].cache.samples[:, 1].T
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(6 * np.arange(25), abs=1e-4)


def test_morphs_are_keyed_or_hold_their_weights(read):
    file = morphing()
    assert read(file)[0].cache.samples[:, 3, 2] == pytest.approx(2 * np.arange(25) / 24, abs=1e-6)
    del file.json["animations"]
    (item,) = read(file)
    assert (item.cache, item.mesh.points[3].tolist()) == (None, [2, 2, 1])


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("", {"extensionsRequired": ["KHR_draco_mesh_compression"]}, "with compression off"),
        ("", {"extensionsRequired": ["EXT_meshopt_compression"]}, "with compression off"),
        ("", {"extensionsRequired": ["EXT_voxels"]}, "needs 'EXT_voxels'"),
        ("", {"asset": {"version": "1.0"}}, "export it as glTF 2.0"),
        ("accessors", {"count": 2**40}, r"accessors\[0\] claims .* more than bufferViews\[0\] holds"),
        ("bufferViews", {"byteLength": 2**40}, "runs past"),
        ("nodes", {"children": [1]}, r"nodes\[1\] has two parents"),
        ("nodes", {"translation": [1, "2", 3]}, "3 finite numbers"),
        ("skins", {"joints": [0]}, "uses a joint that is none of its skin's 1"),
    ],
)
def test_a_fault_is_named(read, table, change, message):
    file = arm()
    (file.json[table][0] if table else file.json).update(change)
    with pytest.raises(DgsimError, match=message):
        read(file)


def test_great_claims_are_refused_before_allocating(read, tmp_path):
    file = Gltf()
    file.shown(
        {"attributes": {"POSITION": file.add("accessors", componentType=5126, count=3**15, type="VEC3")}}
    )
    with pytest.raises(DgsimError, match="more than the file holds"):
        read(file)
    file = Gltf()
    file.clip(file.shown(), "scale", [0, 1e9], [[1, 1, 1]] * 2)
    with pytest.raises(DgsimError, match="samples, and the most is"):
        read(file)
    file = Gltf()
    file.shown()
    for child in range(300):
        file.add("nodes", children=[child])
    with pytest.raises(DgsimError, match="levels of nesting"):
        read(file)
    (tmp_path / "a.glb").write_bytes(b"glTF" + struct.pack("<III", 2, 20, 2**32 - 1) + b"JSON")
    with pytest.raises(DgsimError, match="less than its header says"):
        read_geometry(tmp_path / "a.glb")
