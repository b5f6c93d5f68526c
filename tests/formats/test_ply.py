import numpy as np
import pytest
from formats.plain_files import FACES, PLY_FORMATS, POINTS, painted_ply, ply, xyz

from dgsim import DgsimError, DgsimWarning
from dgsim.formats import read_geometry

CLEAN = ply("ascii", vertex=xyz(), face={"list uchar int vertex_indices": FACES}).decode()
BINARY = ply("binary_big_endian", vertex=xyz(), face={"list char int vertex_indices": FACES})
VARIANTS = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "Latin-1": CLEAN.replace("here", "d'étoffe").encode("latin-1"),
    "CJK": CLEAN.replace("here", "布 end_header"),
    "tabs": CLEAN.replace(" ", "\t"),
    "indents and blank lines": CLEAN.replace("\n", " \n\n \t "),
    "continued": CLEAN.replace("4 0 1 ", "4 0 1 \\\n").replace("3 1 4", "3 1\n4"),
    "exponents": CLEAN.replace("1.5", "+15E-1").replace("-0.25", "-.025e+001"),
    "upper case": CLEAN.upper(),
    "sized types": CLEAN.replace("float", "float32").replace("uchar int", "uint8 int32"),
    "remarks": CLEAN.replace("comment made", "obj_info a\nMade").replace("\n4 0", "\ncomment faces\n4 0"),
    "empty elements": CLEAN.replace("end_h", "element edge 0\nproperty int a\nelement other 99\nend_h"),
    "no final newline": CLEAN.rstrip(),
    "binary after CRLF": BINARY.replace(b"\n", b"\r\n", BINARY.count(b"\n")),
    "binary with a final newline": BINARY + b"\n",
}


def read(tmp_path, content):
    path = tmp_path / "my sheet.PLY"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (found,) = read_geometry(path).meshes
    assert found.name == "my sheet"
    return found.mesh


def assert_is_the_sheet(mesh):
    assert mesh.points.tolist() == POINTS
    assert mesh.topology.counts.tolist() == [4, 3]
    assert mesh.topology.indices.tolist() == [0, 1, 2, 3, 1, 4, 2]


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_ordinary_variations_read_alike(tmp_path, content):
    assert_is_the_sheet(read(tmp_path, content))


@pytest.mark.parametrize("form", PLY_FORMATS)
def test_colours_attributes_and_the_uvs_of_faces(tmp_path, form):
    mesh = read(tmp_path, painted_ply(form))
    assert_is_the_sheet(mesh)
    topology = mesh.topology
    np.testing.assert_allclose(topology.color_sets["colorSet1"], [*np.eye(3), [0.2] * 3, [0] * 3])
    assert {name: values.tolist() for name, values in topology.attributes.items()} == {
        "Pin": [1, 0, 0, -2, 0]
    }
    assert topology.uvs.tolist() == [[0, 0], [1, 0], [1, 1], [0, 1], [2, 0], [0.5, 0.5]]
    assert topology.uv_indices.tolist() == [0, 1, 2, 3, 1, 4, 5]  # one vertex shares its UV, and one does not


@pytest.mark.parametrize("names", ["s t", "u v", "texture_u texture_v"])
def test_the_uvs_of_vertices_and_the_colours_of_faces(tmp_path, names):
    uvs = {f"float {name}": np.array(POINTS)[:, axis] for axis, name in enumerate(names.split())}
    colors = {f"ushort {name}": [65535, 0] for name in ("red", "green", "blue", "alpha")}
    content = ply("ascii", face={"list uchar int vertex_index": FACES} | colors, vertex=uvs | xyz())
    topology = read(tmp_path, content).topology
    np.testing.assert_array_equal(topology.uvs[topology.uv_indices], np.array(POINTS)[topology.indices, :2])
    assert topology.color_sets["colorSet1"].tolist() == [[share] * 4 for share in (1, 0.5, 0.5, 1, 0)]
    assert topology.attributes == {}


@pytest.mark.parametrize("form", PLY_FORMATS)
def test_many_polygons_of_mixed_sizes(tmp_path, form):
    random = np.random.default_rng(0)
    faces = [random.integers(5, size=size).tolist() for size in [*random.integers(3, 9, 6000), 20_000, 3]]
    content = ply(form, vertex=xyz(), face={"list ushort int vertex_indices": faces}, edge={"int a": [1]})
    topology = read(tmp_path, content).topology
    assert topology.counts.tolist() == list(map(len, faces))
    np.testing.assert_array_equal(topology.indices, np.concatenate(faces))


def test_strips_become_triangles_that_face_one_way(tmp_path):
    strips = {"list int int vertex_indices": [[0, 1, 3, 2, 2, -1, 1, 4, 2], [3, 0]]}
    topology = read(tmp_path, ply("binary_little_endian", vertex=xyz(), tristrips=strips)).topology
    assert topology.indices.reshape(-1, 3).tolist() == [[0, 1, 3], [3, 1, 2], [1, 4, 2]]


def test_what_is_left_out_draws_a_warning(tmp_path):
    with pytest.warns(DgsimWarning, match="more than its header lists"):
        assert len(read(tmp_path, CLEAN.replace("face 2", "face 1")).topology.counts) == 1
    with pytest.warns(DgsimWarning, match="'quality' is not finite"):
        content = ply("ascii", vertex=xyz() | {"float quality": [0, 1, np.nan, 0, 0]})
        assert read(tmp_path, content).topology.attributes == {}


DAMAGED = {
    "not a PLY file": "v 0 0 0\n",
    "no 'end_header'": CLEAN[:60],
    "no 'format' line": CLEAN.replace("format", "comment"),
    "line 5 .*no such property": CLEAN.replace("float x", "real x"),
    "line 4 .*no such element": CLEAN.replace("vertex 5", "vertex -5"),
    "no vertices with an x": CLEAN.replace("float x", "float w"),
    "no list named 'vertex_indices'": CLEAN.replace("vertex_indices", "corners"),
    "line 12 .*needs numbers": CLEAN.replace("1.5", "1,5"),
    "line 14 .*not finite": CLEAN.replace("-0.25", "1e39"),
    "line 14 .*this vertex does not have the values": CLEAN.replace(" -0.25", ""),
    "line 17 .*no vertex 5, as the file has 0 to 4": CLEAN.replace("1 4 2", "1 5 2"),
    "line 17 .*no vertex -1": CLEAN.replace("1 4 2", "1 -1 2"),
    "line 17 .*3 or more corners": CLEAN.replace("3 1 4 2", "2 1 4"),
    "promises 2 of the element 'face'": CLEAN[:-3],
    "promises 3 of the element 'face'": BINARY.replace(b"face 2", b"face 3"),
    "'face', but the file is cut short": BINARY[:-13] + b"\xff" + BINARY[-12:],
    "face 1: there is no vertex 9": BINARY[:-1] + b"\x09",
    "line 30 .*'texcoord' needs": painted_ply("ascii").replace(b"6 1 0 2 0 0.5 0.5", b"2 1 0"),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage_is_named_with_its_place(tmp_path, message):
    with pytest.raises(DgsimError, match=f"my sheet.PLY.*{message}"):
        read(tmp_path, DAMAGED[message])
