"""Wavefront OBJ input. A file is one mesh in the file's vertex order, so that a point cache matches it.

Lines that share no vertex with a face are curves, which make a second object.
"""

from __future__ import annotations

import re
from pathlib import Path

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, bounds_of
from dgsim.formats.limits import check_limit
from dgsim.formats.obj_curves import polylines, read_widths
from dgsim.formats.obj_text import ObjText, Statements
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup
from dgsim.geometry.widths import WIDTH

# ZBrush's polypaint: a mask, red, green and blue byte for each vertex, in hexadecimal.
_POLYPAINT = re.compile(rb"#MRGB +((?:[0-9a-fA-F]{8})+)")


def read(path: Path) -> GeometryFile:
    text = ObjText(path)
    return geometry_file(text, parts(text, path.stem))


def geometry_file(text: ObjText, parts: list[tuple[np.ndarray, NamedMesh]]) -> GeometryFile:
    order = np.concatenate([vertices for vertices, _ in parts])
    in_order = np.array_equal(order, np.arange(len(text.lines_of(b"v"))))
    return GeometryFile([item for _, item in parts], keeps_order=in_order)


def parts(text: ObjText, name: str) -> list[tuple[np.ndarray, NamedMesh]]:
    """The mesh, the curves or both, each with the file's vertex at each of its points."""
    mesh = _mesh(text)
    every = np.arange(len(mesh.points))
    found = _curves(text, mesh)
    if found is None:
        return [(every, NamedMesh(name, mesh))]
    curves, used = found
    if not len(mesh.topology.counts):
        return [(used, NamedMesh(name, curves))]
    rest = np.delete(every, used)
    both = [(rest, NamedMesh(name, _part(mesh, rest))), (used, NamedMesh(f"{name}_curves", curves))]
    return sorted(both, key=lambda part: part[0][0])


def points(text: ObjText) -> np.ndarray:
    """Of all the file's vertices, without the work of reading its faces."""
    return _columns(_vertices(text), 0, 3, 0.0)


def summarize(path: Path) -> FileSummary:
    text = ObjText(path)
    mesh = _mesh(text)
    found = _curves(text, mesh)
    return FileSummary(
        format="OBJ",
        points=len(mesh.points),
        faces=len(mesh.topology.counts),
        curves=len(found[0].topology.curve_counts) if found else len(text.lines_of(b"l")),
        bounds=bounds_of(mesh.points),
    )


def _vertices(text: ObjText) -> Statements:
    if len(text.lines_of(b"v")) == 0:
        raise DgsimError(f"{text.path}: it has no vertices ('v' lines); export a mesh as Wavefront OBJ.")
    check_limit(len(text.lines_of(b"v")), "points", text.path)
    check_limit(len(text.lines_of(b"o")), "objects", text.path)
    text.check_keywords()
    return _coordinates(text, b"v", (3, 4, 6, 7), "a vertex needs x, y and z, and may have a colour")


def _mesh(text: ObjText) -> Mesh:
    vertices = _vertices(text)
    uvs = _coordinates(text, b"vt", (1, 2, 3), "a UV needs u and v")
    face_lines, counts, point_numbers, uv_numbers = _corners(text, b"f", 3, "a face needs 3 or more corners")
    check_limit(len(point_numbers), "corners", text.path)
    corner_lines = np.repeat(face_lines, counts)
    indices = _resolved(text, point_numbers, corner_lines, vertices.lines, "vertex")
    uv_rows = uv_indices = None
    # Some exporters number UVs on faces and then write none.
    if len(uvs.lines) and uv_numbers.any():
        mapped = uv_numbers != 0
        mapped_corners = np.add.reduceat(mapped, np.cumsum(counts) - counts, dtype=np.int64)
        _refuse(text, face_lines, mapped_corners % counts != 0, "only some corners of this face have a UV")
        uv_rows, uv_indices = _columns(uvs, 0, 2, 0.0), np.full(len(indices), -1, np.int32)
        uv_indices[mapped] = _resolved(text, uv_numbers[mapped], corner_lines[mapped], uvs.lines, "UV")
    _check_complete(text, indices, len(vertices.lines), has_uvs=len(uvs.lines) > 0)
    colors, groups = _colors(text, vertices), _groups(text, indices, corner_lines, len(vertices.lines))
    topology = Topology(counts, indices, uv_rows, uv_indices, color_sets=colors, groups=groups)
    return Mesh(_columns(vertices, 0, 3, 0.0), topology)


def _curves(text: ObjText, mesh: Mesh) -> tuple[Mesh, np.ndarray] | None:
    """The curves, and the file's vertex at each of their points. Lines that touch a face are left out."""
    if not len(text.lines_of(b"l")):
        return None
    lines, counts, numbers, _ = _corners(text, b"l", 2, "a line needs 2 or more vertices")
    vertex_lines = np.repeat(lines, counts)
    vertices = _resolved(text, numbers, vertex_lines, text.lines_of(b"v"), "vertex")
    counts, cyclic, used = polylines(counts, vertices)
    if not len(counts):
        return None
    apart = ~np.logical_or.reduceat(np.isin(used, mesh.topology.indices), np.cumsum(counts) - counts)
    if not apart.any():
        return None
    used, widths = used[apart.repeat(counts)], read_widths(text, len(mesh.points))
    groups = _groups(text, vertices, vertex_lines, len(mesh.points))
    topology = Topology(
        (),
        (),
        attributes={} if widths is None else {WIDTH: widths[used]},
        color_sets={name: colors[used] for name, colors in mesh.topology.color_sets.items()},
        groups={name: VertexGroup.from_weights(group.dense()[used]) for name, group in groups.items()},
        curve_counts=counts[apart],
        cyclic=cyclic[apart],
    )
    return Mesh(mesh.points[used], topology), used


def _part(mesh: Mesh, kept: np.ndarray) -> Mesh:
    """`kept` rises, and has all the vertices of faces."""
    whole = mesh.topology
    topology = attrs.evolve(
        whole,
        indices=np.searchsorted(kept, whole.indices),
        color_sets={name: colors[kept] for name, colors in whole.color_sets.items()},
        groups={name: VertexGroup.from_weights(group.dense()[kept]) for name, group in whole.groups.items()},
    )
    return Mesh(mesh.points[kept], topology)


def _refuse(text: ObjText, lines: np.ndarray, faulty: np.ndarray, fault: str) -> None:
    if faulty.any():
        raise text.error(lines[faulty.argmax()], fault)


def _coordinates(text: ObjText, keyword: bytes, lengths: tuple[int, ...], need: str) -> Statements:
    found = text.statements(keyword, np.float64)
    _refuse(text, found.lines, ~np.isin(found.counts, lengths), need)
    usable = np.abs(found.numbers) <= np.finfo(np.float32).max
    if not usable.all():
        _refuse(text, np.repeat(found.lines, found.counts), ~usable, "a value is not finite, or is too large")
    return found


def _columns(found: Statements, first: int, stop: int, missing: float) -> np.ndarray:
    """[statements, stop - first] of each statement's numbers."""
    columns = np.arange(first, stop)
    values = found.numbers.take((np.cumsum(found.counts) - found.counts)[:, None] + columns, mode="clip")
    return np.where(columns < found.counts[:, None], values, missing)


def _corners(
    text: ObjText, keyword: bytes, least: int, need: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each statement's line and corner count, and each corner's vertex and UV (0 for none) as written."""
    faces = text.statements(keyword, np.int64)
    firsts = np.flatnonzero(~faces.after_slash)
    ends = np.cumsum(faces.counts)
    counts = np.diff(np.searchsorted(firsts, ends), prepend=0)
    _refuse(text, faces.lines, counts < least, need)
    too_many = "a corner is not of the form v, v/vt, v//vn or v/vt/vn"
    _refuse(text, faces.lines, faces.after_slash[ends - faces.counts], too_many)
    lengths = np.diff(firsts, append=len(faces.numbers))
    if (lengths > 3).any():
        _refuse(text, np.repeat(faces.lines, counts), lengths > 3, too_many)
    uv_numbers = np.where(lengths > 1, faces.numbers.take(firsts + 1, mode="clip"), 0)
    return faces.lines, counts, faces.numbers[firsts], uv_numbers


def _resolved(
    text: ObjText, numbers: np.ndarray, lines: np.ndarray, defining_lines: np.ndarray, kind: str
) -> np.ndarray:
    """Indices from 0. A negative number counts back from the last one defined above its line."""
    indices = numbers - 1
    relative = numbers < 0
    if relative.any():
        indices[relative] = numbers[relative] + np.searchsorted(defining_lines, lines[relative])
    missing = (indices < 0) | (indices >= len(defining_lines))
    if missing.any():
        fault = f"there is no {kind} {numbers[missing.argmax()]}, as the file has 1 to {len(defining_lines)}"
        _refuse(text, lines, missing, fault)
    return indices


def _check_complete(text: ObjText, indices: np.ndarray, point_count: int, *, has_uvs: bool) -> None:
    """OBJ has no counts and no end mark, so a cut between two numbers shows only in what is left unused."""
    if len(text.lines_of(b"l")) or len(text.lines_of(b"p")):
        return
    if len(indices) == 0 and (text.stops_mid_line or has_uvs):
        raise DgsimError(f"{text.path}: the file is cut short before its faces; export or copy it again.")
    unused = int((np.bincount(indices, minlength=point_count) == 0).sum()) if text.stops_mid_line else 0
    if unused:
        warn(
            f"{text.path}: the last line has no end and {unused} vertices are in no face, "
            "so the file may be cut short; if faces are missing, export or copy it again."
        )


def _groups(
    text: ObjText, indices: np.ndarray, corner_lines: np.ndarray, count: int
) -> dict[str, VertexGroup]:
    """The vertices of the faces that follow each `o`, and each name on a `g`."""
    runs: dict[str, list[np.ndarray]] = {}
    for keyword in (b"o", b"g"):
        lines = text.lines_of(keyword)
        bounds = np.append(np.searchsorted(corner_lines, lines), len(indices))
        for statement in np.flatnonzero(np.diff(bounds)):
            words = text.words(lines[statement])
            for name in [" ".join(words)] if words and keyword == b"o" else words:
                runs.setdefault(name, []).append(indices[bounds[statement] : bounds[statement + 1]])
    check_limit(sum(len(part) for parts in runs.values() for part in parts), "corners", text.path)
    return {name: VertexGroup.of_vertices(np.concatenate(parts), count) for name, parts in runs.items()}


def _colors(text: ObjText, vertices: Statements) -> dict[str, np.ndarray]:
    painted = vertices.counts >= 6
    if painted.any():
        colors = _columns(vertices, 3, int(vertices.counts.max()), np.nan)
        colors[~painted] = np.nan
        given = colors[~np.isnan(colors)]
        if given.max() > 1 and (given == np.round(given)).all():
            colors /= 255
        return {"colorSet1": np.nan_to_num(colors, nan=1.0)}
    polypaint = b"".join(_POLYPAINT.findall(text.original)) if b"#" in text.original else b""
    if len(polypaint) != 8 * len(painted):
        return {}
    return {
        "colorSet1": np.frombuffer(bytes.fromhex(polypaint.decode()), np.uint8).reshape(-1, 4)[:, 1:] / 255
    }
