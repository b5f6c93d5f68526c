import subprocess
import sys

import numpy as np
import pytest

from dgsim import DgsimError, DgsimWarning
from dgsim.formats import read_geometry, summarize

CLEAN = """\
# two faces
o sheet
v 0 0 0
v 1.5 0 0
v 1.5 1 0
v 0 1 -0.25
v 3 0 0
vt 0 0
vt 1 0
vt 1 1
vn 0 0 1
f 1/1/1 2/2/1 3/3/1 4/1/1
f 2/3/1 5/2/1 3/1/1
"""
POINTS = [[0, 0, 0], [1.5, 0, 0], [1.5, 1, 0], [0, 1, -0.25], [3, 0, 0]]
VARIANTS = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": "\ufeff" + CLEAN[CLEAN.index("v 0") :],
    "UTF-16 LE": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "UTF-16 BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Latin-1": CLEAN.replace("sheet", "étoffe").encode("latin-1"),
    "CJK": CLEAN.replace("sheet", "布"),
    "Shift JIS ending in a backslash byte": CLEAN.replace("sheet", "表").encode("shift_jis"),
    "tabs": CLEAN.replace(" ", "\t"),
    "indents and blank lines": "  " + CLEAN.replace("\n", " \n\n \t "),
    "continued": CLEAN.replace("2/2/1 ", "2/2/1 \\\r\n  ").replace("v 3 0", "v\\\n3\\ \n0"),
    "comments": CLEAN.replace("\n", " # v 1 2 C:\\cloth\\\n"),
    "ZBrush's ending": CLEAN + "\0\r\n",
    "no final newline": CLEAN.rstrip(),
    "negative": CLEAN.replace("2/3/1 5/2/1", "-4/-1/-1 -1/-2/-1"),
    "exponents": CLEAN.replace("1.5", "+15E-1").replace("-0.25", "-.025e+001"),
    "w": CLEAN.replace("v 3 0 0", "v 3 0 0 1").replace("vt 1 1", "vt 1 1 0").replace("vt 1 0", "vt 1"),
    "no normals": CLEAN.replace("/1 ", " ", 3).replace("4/1/1", "4/1"),
    "other elements": CLEAN + "l 1 2 3\np 4\nusemtl silk\ns off\ng\nvp 0.5\n",
}


def read(tmp_path, content):
    path = tmp_path / "my sheet.OBJ"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (found,) = read_geometry(path).meshes
    assert found.name == "my sheet"
    return found.mesh


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_ordinary_variations_read_alike(tmp_path, content):
    mesh = read(tmp_path, content)
    assert mesh.points.tolist() == POINTS
    assert mesh.topology.counts.tolist() == [4, 3]
    assert mesh.topology.indices.tolist() == [0, 1, 2, 3, 1, 4, 2]
    assert mesh.topology.uvs.tolist() == [[0, 0], [1, 0], [1, 1]]
    assert mesh.topology.uv_indices.tolist() == [0, 1, 2, 0, 2, 1, 0]
    assert mesh.topology.color_sets == {}


def test_the_names_of_groups_may_be_continued(tmp_path):
    mesh = read(tmp_path, CLEAN.replace("o sheet", "g left \\\n front"))
    assert list(mesh.topology.groups) == ["left", "front"]


def test_objects_join_and_negative_indices_count_from_their_line(tmp_path):
    triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
    text = f"o a\n{triangle}f -3//1 -2//1 -1//1\no b\n{triangle}vt 0 1\nf -1/1 -2/1 -3/1\nf 1 2 6\n"
    topology = read(tmp_path, text).topology
    assert topology.indices.tolist() == [0, 1, 2, 5, 4, 3, 0, 1, 5]
    assert topology.uv_indices.tolist() == [-1, -1, -1, 0, 0, 0, -1, -1, -1]


@pytest.mark.parametrize(
    "text",
    [
        "v 0 0 0 1 0 0.2\nv 1 0 0\n",
        "v 0 0 0 255 0 51\nv 1 0 0 1\n",
        "v 0 0 0\nv 1 0 0\n#MRGB ffff0033ffffffff\n",
    ],
)
def test_vertex_colours(tmp_path, text):
    np.testing.assert_allclose(
        read(tmp_path, text).topology.color_sets["colorSet1"], [[1, 0, 0.2], [1, 1, 1]]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("v 3 0 0", "v 3 nan 0", "line 7 .*not finite"),
        ("v 3 0 0", "v 3 1e39 0", "line 7 .*too large"),
        ("v 3 0 0", "v 3 0 1.#QNAN", "line 7 .*only numbers"),
        ("v 3 0 0", "v 3 0,5 0", "line 7 .*only numbers"),
        ("v 3 0 0", "v 3 0-1 0", "line 7 .*only numbers"),
        ("v 3 0 0", "v 3 0", "line 7 .*x, y and z"),
        ("v 3 0 0", "v3 0 0", "line 7 .*not an OBJ statement"),
        ("v 3 0 0", "v 3 \\\n0 0\nv", "line 9 "),
        ("5/2/1", "6/2/1", "line 13 .*no vertex 6"),
        ("5/2/1", "0/2/1", "line 13 .*no vertex 0"),
        ("5/2/1", "-6/2/1", "line 13 .*no vertex -6"),
        ("5/2/1", "4294967297/2/1", "line 13 .*no vertex"),
        ("5/2/1", "9" * 30 + "/2/1", "line 13 .*no vertex"),
        ("5/2/1", "5/4/1", "line 13 .*no UV 4"),
        ("5/2/1", "5.0/2/1", "line 13 .*whole numbers"),
        ("5/2/1", "5/2/1/1", "line 13 .*form"),
        (" 3/1/1\n", "", "line 13 .*cut short"),
        ("3/1/1\n", "3/", "line 13 .*cut short"),
        ("3/1/1\n", "3/-", "line 13 .*cut short"),
        (CLEAN[CLEAN.index("vn") :], "", "cut short"),
        (CLEAN[CLEAN.index("25") :], "2", "cut short"),
        (CLEAN, "", "empty"),
        (CLEAN, "solid cube\nfacet normal 0 0 1\n", "no vertices"),
        (CLEAN, "POINTCACHE2\0\1\0\0", "binary"),
        (CLEAN, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_damage_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(DgsimError, match=f"my sheet.OBJ.*{message}"):
        read(tmp_path, CLEAN.replace(old, new))


def test_a_long_file_keeps_its_order_and_its_line_numbers(tmp_path):
    text = "".join(f"v {i} 0 0\nf -1 1 -1\n" for i in range(25_000))
    mesh = read(tmp_path, text)
    assert mesh.points[mesh.topology.indices[::3], 0].tolist() == list(range(25_000))
    with pytest.raises(DgsimError, match="line 48001 "):
        read(tmp_path, text.replace("v 24000 0", "v 24000 O"))


def test_a_cut_between_faces_draws_a_warning(tmp_path):
    with pytest.warns(DgsimWarning, match="may be cut short"):
        read(tmp_path, CLEAN[: CLEAN.index("\nf 2")])


@pytest.mark.filterwarnings("ignore::dgsim.DgsimWarning")
def test_random_damage_gives_a_sound_mesh_or_a_plain_error(tmp_path):
    random = np.random.default_rng(0)
    for _ in range(400):
        content = np.frombuffer(CLEAN.encode(), np.uint8).copy()
        content[random.integers(len(content), size=2)] = random.choice(list(b" \n\\/#-.09efv\x01\xff"), 2)
        try:
            mesh = read(tmp_path, content.tobytes())
        except DgsimError:
            continue
        assert mesh.topology.counts.sum() == len(mesh.points[mesh.topology.indices])


def test_wrong_paths(tmp_path):
    (tmp_path / "folder.obj").mkdir()
    for name, message in ("gone.obj", "no such file"), ("folder.obj", "a folder"), ("a.txt", "use .*obj"):
        for reader in read_geometry, summarize:
            with pytest.raises(DgsimError, match=f"{name}: .*{message}"):
                reader(tmp_path / name)


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, dgsim.formats.picture, dgsim.geometry.sundress, dgsim.geometry.primitives\n"
        "sys.exit(', '.join({'torch', 'warp', 'scipy', 'pxr'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
