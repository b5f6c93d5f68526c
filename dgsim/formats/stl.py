"""STL input, as text or binary. Its triangles share no vertices, so those in one place are joined."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, Reading, summary_of
from dgsim.formats.limits import check_limit
from dgsim.formats.plain_text import UTF16_MARKS, Words, names_in, plainly_spaced, without_mark
from dgsim.formats.source import read_bytes
from dgsim.geometry.copies import joined_copies
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup

_HEADER_BYTES = 84  # any 80, and the count of triangles
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_SOLID = re.compile(rb"solid((?:(?!facet +normal)[^\n])*+)")
# Of the largest coordinate. Round shapes close on 0 at one end of a turn, and on sin(2 pi) at the other.
_NEARLY_ZERO = 1e-6


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    header = read_bytes(path, _HEADER_BYTES)
    count, size = int.from_bytes(header[80:], "little"), path.stat().st_size
    solids: dict[str, list[slice]]
    # Binary files may begin with "solid" too. Their size tells, or if they are cut, a zero in the header.
    if size == _HEADER_BYTES + count * _TRIANGLE.itemsize or (
        b"\0" in header and not header.startswith(UTF16_MARKS)
    ):
        corners, counts, solids = _binary(path, count, size), np.full(count, 3), {}
    else:
        corners, counts, solids = _text(path)
    if not len(counts):
        raise DgsimError(f"{path}: it has no triangles; export a mesh as STL.")
    lengths = np.abs(corners)
    firsts, indices = joined_copies(np.where(lengths < _NEARLY_ZERO * lengths.max(), 0, corners))
    check_limit(len(firsts), "points", path)
    groups = {
        name: VertexGroup.of_vertices(np.concatenate([indices[run] for run in runs]), len(firsts))
        for name, runs in solids.items()
    }
    return GeometryFile(
        [NamedMesh(path.stem, Mesh(corners[firsts], Topology(counts, indices, groups=groups)))]
    )


def summarize(path: Path) -> FileSummary:
    return summary_of("STL", read(path))


def _binary(path: Path, count: int, size: int) -> np.ndarray:
    if size < _HEADER_BYTES:
        raise DgsimError(f"{path}: the file ends inside its header; export or copy it again.")
    held = (size - _HEADER_BYTES) // _TRIANGLE.itemsize
    if held < count:
        raise DgsimError(
            f"{path}: the header promises {count:,} triangles, but the file is cut short after {held:,}; "
            "export or copy it again."
        )
    check_limit(3 * count, "corners", path)
    if held > count > 0:
        warn(f"{path}: it has room for {held:,} triangles, but only the {count:,} in its header are read.")
    content = read_bytes(path, _HEADER_BYTES + count * _TRIANGLE.itemsize)
    corners = np.frombuffer(content, _TRIANGLE, count, _HEADER_BYTES)["corners"].reshape(-1, 3)
    if not (finite := np.isfinite(corners)).all():
        raise DgsimError(
            f"{path}: triangle {finite.argmin() // 9} is not finite; repair it and export again."
        )
    return corners


def _text(path: Path) -> tuple[np.ndarray, np.ndarray, dict[str, list[slice]]]:
    """The corners, how many each facet has, and the runs of them that each name of a solid has."""
    text, names, is_closed = _without_solids(path)
    words = Words(path, text)
    is_vertex, is_loop, is_end = (words.matching(keyword) for keyword in (b"vertex", b"loop", b"endloop"))
    vertices, loops = np.flatnonzero(is_vertex), np.flatnonzero(is_loop)
    check_limit(len(vertices), "corners", path)
    # Each "loop" and each vertex's numbers are followed by a "vertex" or an "endloop", and nothing else is.
    is_due = np.zeros(len(words) + 4, bool)
    is_due[loops + 1] = is_due[vertices + 4] = True
    if (wrong := is_due != np.append(is_vertex | is_end, [False] * 4)).any():
        raise words.error(
            int(wrong.argmax()), "a facet is 'outer loop', 'vertex x y z' for each corner, 'endloop'"
        )
    corners = words.numbers((vertices[:, None] + [1, 2, 3]).ravel()).reshape(-1, 3)
    counts = np.diff(np.searchsorted(vertices, loops), append=len(vertices))
    if (counts < 3).any():
        raise words.error(loops[(counts < 3).argmax()], "a facet needs 3 vertices")
    if not (usable := np.abs(corners) <= np.finfo(np.float32).max).all():
        raise words.error(vertices[usable.argmin() // 3], "a value is not finite, or is too large")
    if len(counts) and not is_closed:
        warn(f"{path}: it has no 'endsolid', so it may be cut short; if faces are missing, export it again.")
    bounds = np.searchsorted(words.starts[vertices], [*names, len(text)])
    solids: dict[str, list[slice]] = {}
    for name, start, stop in zip(names.values(), bounds, bounds[1:], strict=False):
        if name and start < stop:
            solids.setdefault(name, []).append(slice(start, stop))
    return corners.astype(np.float32), counts, solids


def _without_solids(path: Path) -> tuple[bytes, dict[int, str], bool]:
    """The text with those lines blanked, their names by where they were, and whether the last has ended."""
    text = plainly_spaced(without_mark(read_bytes(path)))
    lowered, blanked = text.lower(), bytearray(text)
    if not re.match(rb"\s*solid", lowered):
        raise DgsimError(f"{path}: this is not an STL file, whatever its name; export it as STL.")
    check_limit(lowered.count(b"solid") // 2, "objects", path)
    names, is_closed = {}, False
    for found in _SOLID.finditer(lowered):
        start, end = found.span()
        is_closed = lowered.endswith((b"end", b"end "), 0, start)
        names[start] = "" if is_closed else " ".join(names_in(text[found.start(1) : end]))
        blanked[start:end] = b" " * (end - start)
    return bytes(blanked), names, is_closed
