"""PLY input. A file is one mesh in the file's vertex order, so that a point cache matches it."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, Reading, summary_of
from dgsim.formats.ply_body import Table, read_tables
from dgsim.geometry.copies import joined_copies
from dgsim.geometry.grouping import places_along
from dgsim.geometry.mesh import Mesh, Topology

_UV_NAMES = [("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t")]
_COLOR_NAMES = [
    ("red", "green", "blue", "alpha"),
    ("diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"),
    ("r", "g", "b", "a"),
]
_NORMAL_NAMES = ("nx", "ny", "nz")
_NOT_FINITE = "a value is not finite, or is too large"


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    tables = read_tables(path)
    vertices, faces = tables.get("vertex"), tables.get("face")
    points = _taken(vertices, ("x", "y", "z")) if vertices else None
    if vertices is None or points is None:
        raise DgsimError(f"{path}: it has no vertices with an x, y and z; export a mesh as PLY.")
    if faces:
        counts, indices = _polygons(path, faces, len(points))
    elif "tristrips" in tables:
        counts, indices = _strips(path, tables["tristrips"], len(points))
    else:
        counts = indices = np.empty(0, np.int64)
    uvs, uv_indices = _uvs(vertices, faces, counts, indices)
    colors = _colors(vertices)
    if colors is None and faces and (face_colors := _colors(faces)) is not None:
        colors = _at_points(face_colors.repeat(counts, axis=0), indices, len(points))
    color_sets = {} if colors is None else {"colorSet1": colors}
    topology = Topology(counts, indices, uvs, uv_indices, _attributes(path, vertices), color_sets)
    return GeometryFile([NamedMesh(path.stem, Mesh(points, topology))])


def summarize(path: Path) -> FileSummary:
    return summary_of("PLY", read(path))


def _is_usable(values: np.ndarray) -> np.ndarray:
    return np.abs(values) <= np.finfo(np.float32).max


def _has(table: Table, name: str) -> bool:
    return name in table.columns and table.columns[name].lengths is None


def _taken(table: Table, names: tuple[str, ...]) -> np.ndarray | None:
    """[records, names] if it has them all. They leave the table, so that the rest are attributes."""
    if not all(_has(table, name) for name in names):
        return None
    values = np.column_stack([table.columns.pop(name).values for name in names])
    if not (usable := _is_usable(values)).all():
        raise table.error(int(usable.argmin()) // len(names), _NOT_FINITE)
    return values


def _check_list(table: Table, lengths: np.ndarray, is_sound: np.ndarray, fault: str) -> None:
    if not is_sound.all():
        raise table.error(int(np.searchsorted(np.cumsum(lengths), is_sound.argmin(), side="right")), fault)


def _vertex_lists(path: Path, table: Table, least: int, point_count: int) -> tuple[np.ndarray, np.ndarray]:
    column = table.columns.get("vertex_indices") or table.columns.get("vertex_index")
    if column is None or column.lengths is None:
        raise DgsimError(f"{path}: its faces have no list named 'vertex_indices'; export it again.")
    values = column.values
    exists = (values >= least) & (values < point_count) & (values == np.floor(values))
    if not exists.all():
        fault = f"there is no vertex {values[exists.argmin()]:.10g}, as the file has 0 to {point_count - 1}"
        _check_list(table, column.lengths, exists, fault)
    return column.lengths, values.astype(np.int64)


def _polygons(path: Path, faces: Table, point_count: int) -> tuple[np.ndarray, np.ndarray]:
    counts, indices = _vertex_lists(path, faces, 0, point_count)
    if (counts < 3).any():
        raise faces.error(int((counts < 3).argmax()), "a face needs 3 or more corners")
    return counts, indices


def _strips(path: Path, strips: Table, point_count: int) -> tuple[np.ndarray, np.ndarray]:
    """-1 starts a new strip. In each, every other triangle is turned over."""
    lengths, indices = _vertex_lists(path, strips, -1, point_count)
    indices = np.insert(indices, np.cumsum(lengths), -1)
    _, along = places_along(np.diff(np.flatnonzero(indices < 0), prepend=-1))
    lasts = np.flatnonzero((along >= 2) & (indices >= 0))
    odd = along[lasts] % 2
    triangles = indices[np.column_stack([lasts - 2 + odd, lasts - 1 - odd, lasts])]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(1)]  # the others only join strips
    return np.full(len(triangles), 3), triangles.ravel()


def _uvs(
    vertices: Table, faces: Table | None, counts: np.ndarray, indices: np.ndarray
) -> tuple[np.ndarray | None, np.ndarray | None]:
    at_points = next((uvs for names in _UV_NAMES if (uvs := _taken(vertices, names)) is not None), None)
    column = faces.columns.get("texcoord") if faces else None
    if not faces or column is None or column.lengths is None or not len(column.values):
        return (None, None) if at_points is None else (at_points, indices)
    if (misfits := (column.lengths != 0) & (column.lengths != 2 * counts)).any():
        raise faces.error(int(misfits.argmax()), "'texcoord' needs a u and a v for each corner")
    _check_list(faces, column.lengths, _is_usable(column.values), _NOT_FINITE)
    mapped, uvs = np.repeat(column.lengths > 0, counts), column.values.reshape(-1, 2).astype(np.float32)
    uv_indices = np.full(len(indices), -1)
    # Faces that agree at a vertex share its UV, or every edge would be a seam.
    firsts, uv_indices[mapped] = joined_copies(np.column_stack([indices[mapped], uvs]))
    return uvs[firsts], uv_indices


def _colors(table: Table) -> np.ndarray | None:
    for names in _COLOR_NAMES:
        first = table.columns.get(names[0])
        colors = _taken(table, names if _has(table, names[3]) else names[:3])
        if first and colors is not None:
            kind = first.declared.type
            if kind.kind == "f":
                return colors / 255 if colors.max() > 1 and (colors == np.round(colors)).all() else colors
            return colors / (65535 if kind.itemsize > 1 and colors.max() > 255 else 255)
    return None


def _at_points(at_corners: np.ndarray, indices: np.ndarray, point_count: int) -> np.ndarray:
    """The mean of each point's corners, or white."""
    sums = np.column_stack([np.bincount(indices, channel, point_count) for channel in at_corners.T])
    corners = np.bincount(indices, minlength=point_count)[:, None]
    return np.divide(sums, corners, out=np.ones_like(sums), where=corners > 0)


def _attributes(path: Path, vertices: Table) -> dict[str, np.ndarray]:
    attributes = {}
    for name, column in vertices.columns.items():
        if name in _NORMAL_NAMES or column.lengths is not None:
            continue
        if _is_usable(column.values).all():
            attributes[column.declared.name] = column.values
        else:
            warn(
                f"{path}: the property {column.declared.name!r} is not finite everywhere, so it is left out."
            )
    return attributes
