"""FBX files that are saved oddly, damaged or too large."""

import struct
from pathlib import Path

import numpy as np
import pytest
from formats.fbx_files import SQUARE, Fbx

from dgsim import DgsimError
from dgsim.formats import read_geometry
from dgsim.formats.fbx_bytes import checked_bytes

CHARACTER = (Path(__file__).parent / "samples/character.fbx").read_bytes()
VERTICES = CHARACTER.index(b"\x08Verticesd") + 10  # the array's count, encoding and size follow


def square(name="square"):
    file = Fbx()
    file.mesh(file.node(name))
    return file


def saved(folder, content):
    (folder / "a file.FBX").write_bytes(content)
    return folder / "a file.FBX"


def patched(place, *numbers):
    return (
        CHARACTER[:place] + struct.pack(f"<{len(numbers)}I", *numbers) + CHARACTER[place + 4 * len(numbers) :]
    )


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("latin-1", "\n")])
def test_text_in_other_encodings(tmp_path, encoding, end):
    content = square("étoffe").text().replace("\n", end).encode(encoding)
    (item,) = read_geometry(saved(tmp_path, content)).meshes
    assert item.name == "étoffe" and np.array_equal(item.mesh.points, SQUARE)


def test_a_latin_1_name_in_a_binary_file(tmp_path):
    content = CHARACTER.replace(b"hat\0\1Model", "été\0\1Model".encode("latin-1"))
    assert [item.name for item in read_geometry(saved(tmp_path, content)).meshes] == ["body 体", "été"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "this is no FBX file"),
        (CHARACTER[:25], "stops in the middle"),
        (CHARACTER[:50_000], "claims more than the file holds"),
        (patched(VERTICES, 400_000_000), "claims 400,000,000 numbers"),
        (patched(VERTICES + 8, 4_000_000_000), "the array at byte"),
        (square().text().replace("*12", "*4000000000").encode(), r"line \d+: .* its 4,000,000,000 numbers"),
    ],
    ids=["other", "header", "cut", "count", "size", "text count"],
)
def test_false_claims_are_refused_before_ufbx_sees_them(tmp_path, content, message):
    with pytest.raises(DgsimError, match=f"a file.FBX.*{message}"):
        checked_bytes(saved(tmp_path, content))


def test_a_cut_anywhere_is_noticed(tmp_path):
    text = square("a { in a name; and more").text().encode()
    assert checked_bytes(saved(tmp_path, text)).content == text
    for content, end in ((CHARACTER, len(CHARACTER) - 200), (text, text.index(b"}\nTakes"))):
        for place in np.linspace(1, end, 100, dtype=int):
            with pytest.raises(DgsimError):
                checked_bytes(saved(tmp_path, content[:place]))


def deep():
    file, node = Fbx(), 0
    for _ in range(300):
        node = file.node("link", node)
    file.mesh(node)
    return file.text()


def long():
    file = square()
    file.key(file.take("", 0, 10**7), 1, "Lcl Translation", {0: (0, 0, 0), 1: (1, 1, 1)})
    return file.text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (square().text().partition('C: "OO",2')[0], "cut short or damaged"),
        (square().text().replace("0,1,2,-4", "0,1,9,-4"), "cut short or damaged"),
        (square().text().replace("a: 0.0", "a: nan"), "square: point 0 holds nan"),
        (Fbx().text(), "it has no mesh and no curve"),
        (deep(), "over 256 levels of nesting"),
        (long(), "10,000,000 samples"),
    ],
    ids=["cut", "index", "nan", "empty", "deep", "long"],
)
def test_bad_content(tmp_path, text, message):
    with pytest.raises(DgsimError, match=f"a file.FBX.*{message}"):
        read_geometry(saved(tmp_path, text.encode()))


def test_a_crash_in_ufbx_is_only_an_error(tmp_path, monkeypatch):
    path = square().save(tmp_path)
    (tmp_path / "ufbx.py").write_text("import os\nos.abort()\n")
    with monkeypatch.context() as patch, pytest.raises(DgsimError, match="the library that reads it crashed"):
        patch.syspath_prepend(tmp_path)
        patch.chdir(tmp_path)
        read_geometry(path)
    assert len(read_geometry(path).meshes) == 1
