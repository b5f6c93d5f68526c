import numpy as np
import pytest
from formats.plain_files import POINTS, TRIANGLES, binary_stl, text_stl

from dgsim import DgsimError, DgsimWarning
from dgsim.formats import read_geometry

CLEAN = text_stl(part=TRIANGLES)
VARIANTS = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "tabs": CLEAN.replace(" ", "\t"),
    "one line": CLEAN.replace("\n", " "),
    "continued": CLEAN.replace("vertex 1.5", "vertex 1.5 \\\n"),
    "upper case": CLEAN.upper(),
    "exponents": CLEAN.replace("1.5", "+15E-1").replace("-0.25", "-.025e+001"),
    "no name": CLEAN.replace(" part", "").rstrip(),
    "keywords in the name": CLEAN.replace("part", "solid vertex loop"),
    "normals that are no numbers": CLEAN.replace("normal 0 0 1", "normal -1.#IND00 nan 0"),
    "nearly zero": CLEAN.replace("vertex 1.5 0.0", "vertex 1.5 -0.0", 1).replace(
        "1.0 0.0\n  e", "1.0 2e-16\n  e"
    ),
    "binary": binary_stl(),
    "binary that begins with solid": binary_stl(header=b"solid part\n facet normal 0 0 1\n"),
    "binary with bytes to spare": binary_stl(header=b"solid") + b"\r\n",
}


def read(tmp_path, content):
    path = tmp_path / "my part.STL"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_geometry(path).meshes[0].mesh


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_ordinary_variations_are_welded_alike(tmp_path, content):
    mesh = read(tmp_path, content)
    np.testing.assert_allclose(mesh.points, POINTS, atol=1e-12)
    assert mesh.topology.counts.tolist() == [3, 3, 3]
    assert mesh.topology.indices.tolist() == [0, 1, 2, 0, 2, 3, 1, 4, 2]


@pytest.mark.parametrize(
    ("name", "encoding"), [("left side", "ascii"), ("étoffe", "latin-1"), ("布", "utf-8")]
)
def test_solids_are_groups(tmp_path, name, encoding):
    solids = {name: TRIANGLES[:1]}, {"Tip": TRIANGLES[2:], "empty": []}, {name: TRIANGLES[1:2]}
    mesh = read(tmp_path, "".join(text_stl(**some) for some in solids).encode(encoding))
    groups = {name: group.vertices.tolist() for name, group in mesh.topology.groups.items()}
    assert groups == {name: [0, 1, 2, 4], "Tip": [1, 2, 3]}


def test_what_may_be_missing_draws_a_warning(tmp_path):
    with pytest.warns(DgsimWarning, match="no 'endsolid'"):
        read(tmp_path, CLEAN[: CLEAN.rindex(" facet")])
    with pytest.warns(DgsimWarning, match="room for 3 triangles"):
        assert len(read(tmp_path, binary_stl(count=2)).topology.counts) == 2


DAMAGED = {
    "not an STL file": "v 0 0 0\n",
    "no triangles": "solid a\nendsolid a\n",
    "inside its header": bytes(40),
    "promises 3 triangles, but the file is cut short after 2": binary_stl(header=b"solid")[:-1],
    "triangle 2 is not finite": binary_stl(np.where(TRIANGLES == 3, np.inf, TRIANGLES)),
    "line 5 .*needs numbers": CLEAN.replace("1.5", "1,5"),
    "line 13 .*not finite": CLEAN.replace("-0.25", "1e39"),
    "line 14 .*a facet is": CLEAN.replace(" -0.25", ""),
    "line 4 .*a facet is": CLEAN.replace("vertex", "vertx", 1),
    "line 10 .*needs 3 vertices": CLEAN.replace("vertex 0.0 1.0 -0.25", ""),
    "line 13 .*seems cut short": CLEAN[: CLEAN.index("-0.25") + 4],
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage_is_named_with_its_place(tmp_path, message):
    with pytest.raises(DgsimError, match=f"my part.STL.*{message}"):
        read(tmp_path, DAMAGED[message])
