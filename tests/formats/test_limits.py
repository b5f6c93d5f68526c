"""What claims too much is refused before memory is set aside for it."""

import io
import re
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from formats.plain_files import binary_stl, mdd, obj_files, painted_ply, pc2

from dgsim import DgsimError
from dgsim.formats import summarize
from dgsim.formats.json_text import parse_json
from dgsim.formats.limits import MOST
from dgsim.formats.map_file import read_map_file
from dgsim.scene.archive import read_archive
from dgsim.scene.presets import read_preset

READERS = {".dgs": read_archive, ".dgmap": read_map_file, ".json": read_preset}
SCENE = b'{"format": "dgsim scene", "version": 1, "a": {"$array": 0}}'
DEEP = "[" * 257 + "]" * 257


def zipped(members, method=zipfile.ZIP_DEFLATED, claimed_size=None):
    """`claimed_size` is what the directory says that the last member unpacks to."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        archive.filelist[-1].file_size = claimed_size or archive.filelist[-1].file_size
    return stream.getvalue()


def npy(array, shape=None):
    stream, header = io.BytesIO(), np.lib.format.header_data_from_array_1_0(array)
    np.lib.format.write_array_header_1_0(stream, header | {"shape": shape or array.shape})
    return stream.getvalue() + array.tobytes()


INDEX = npy(np.array('{"format": "dgsim maps", "version": 1}'))
BOASTING = npy(np.zeros(3), (40_000_000, 3))
CLAIMS = {
    "text.ply": (lambda: painted_ply("ascii").replace(b"vertex 5", b"vertex 40000000"), "cut short"),
    "binary.ply": (lambda: painted_ply("binary_big_endian").replace(b"face 2", b"face 9999999"), "cut short"),
    "list.ply": (lambda: painted_ply("ascii").replace(b"\n9 3 ", b"\n9 99999999 "), "cut short"),
    "wide.ply": (
        lambda: painted_ply("ascii").replace(b"property int a\n", b"property int a\n" * 999),
        "most",
    ),
    "endless.ply": (lambda: b"ply\n" + b"comment\n" * 2_000_000, "first 1,000,000 bytes"),
    "a.stl": (lambda: binary_stl(count=60_000_000), "cut short"),
    "a.mdd": (lambda: struct.pack(">ii", 90_000, 40_000_000) + mdd(), "cut short"),
    "a.pc2": (lambda: pc2()[:16] + struct.pack("<i", 40_000_000) + pc2()[20:], "cut short"),
    "deep.json": (DEEP.encode, "257 levels of nesting"),
    "deep.dgs": (lambda: zipped({"scene.json": DEEP}), "257 levels of nesting"),
    "deep.dgmap": (lambda: zipped({"index.npy": npy(np.array(DEEP))}), "257 levels of nesting"),
    "array.dgs": (lambda: zipped({"scene.json": SCENE, "arrays/0.npy": BOASTING}), "damaged"),
    "array.dgmap": (lambda: zipped({"index.npy": INDEX, "points.npy": BOASTING}), "damaged"),
    "bomb.dgs": (lambda: zipped({"scene.json": SCENE, "arrays/0.npy": bytes(70 << 20)}), "each packed one"),
    "bomb.dgmap": (lambda: zipped({"index.npy": INDEX}, claimed_size=1 << 30), "each packed one"),
    "hidden bomb.dgs": (lambda: zipped({"scene.json": bytes(20 << 20)}, claimed_size=9), "damaged"),
    "bzip2.dgs": (lambda: zipped({"scene.json": SCENE}, zipfile.ZIP_BZIP2), "damaged"),
}


def assert_refused_in_little_memory(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(DgsimError, match=f"{path.name}.*{message}"):
            READERS.get(path.suffix, summarize)(path)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", CLAIMS)
def test_a_claim(tmp_path, name):
    content, message = CLAIMS[name]
    (tmp_path / name).write_bytes(content())
    assert_refused_in_little_memory(tmp_path / name, message)


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        *(("a.obj", obj_files()[0], what) for what in ("bytes", "points", "corners", "objects")),
        *(("a.ply", painted_ply("ascii"), what) for what in ("bytes", "points", "corners")),
        *(("a.stl", binary_stl(), what) for what in ("points", "corners")),
        *(
            (name, it, what)
            for name, it in [("a.pc2", pc2()), ("a.mdd", mdd())]
            for what in ("points", "samples")
        ),
        ("a.json", b"{}", "bytes of JSON"),
        ("a.dgs", zipped({"scene.json": SCENE}), "bytes of JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit(tmp_path, monkeypatch, name, content, what):
    monkeypatch.setitem(MOST, what, 0)
    (tmp_path / name).write_bytes(content)
    assert_refused_in_little_memory(tmp_path / name, f"{what}, and the most is 0")


def test_brackets_in_strings_and_side_by_side_are_no_nesting():
    assert parse_json('["\\\\", "\\"' + "[" * 300 + '"' + ", []" * 300 + "]", "a")[1] == '"' + "[" * 300


def test_the_manual_gives_every_limit():
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text("utf-8")
    for what, most in MOST.items():
        assert re.search(
            rf"^\| {re.escape(what)}\b.*\| {most:,} \|$", manual, re.MULTILINE | re.IGNORECASE
        ), what
