"""Alembic input, through the optional package `alembic3d`: meshes and curves in world space."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.base.extras import require_extra
from dgsim.formats.alembic_curves import Curves
from dgsim.formats.alembic_polygons import polygons
from dgsim.formats.alembic_properties import members, values_of, wanted_name
from dgsim.formats.alembic_timing import Track
from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, PointCache, Reading, summary_of
from dgsim.formats.isolated import read_isolated
from dgsim.formats.limits import check_limit
from dgsim.formats.sampling import even_frames
from dgsim.formats.source import read_bytes
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.samples import Samples
from dgsim.geometry.widths import mean_scale

RATE_KEYS = ("_ai_DCC_FPS", "FramesPerTimeUnit")  # Alembic's own, and Blender's
_READ, _UNREAD = ("PolyMesh", "SubD", "Curve"), ("NuPatch", "Points")
_TOPOLOGY = (".faceCounts", ".faceIndices", "nVertices")


def read(path: Path, reading: Reading | None = None) -> GeometryFile:
    _check(path)
    return read_isolated(_contents, path, reading or Reading())


def summarize(path: Path) -> FileSummary:
    _check(path)
    return read_isolated(_summary, path)


def _check(path: Path) -> None:
    """An Ogawa file begins with its name, a byte that is set last, a version, and where its index is."""
    header = read_bytes(path, 16)
    if header.startswith(b"\x89HDF"):
        raise DgsimError(
            f"{path}: this is the old HDF5 kind of Alembic; export it as Ogawa, or convert it with "
            "'abcconvert -toOgawa'."
        )
    if not header.startswith(b"Ogawa"):
        raise DgsimError(f"{path}: this is not an Alembic file, whatever its name; export it again.")
    if len(header) < 16 or header[5] != 0xFF or int.from_bytes(header[8:], "little") >= path.stat().st_size:
        raise DgsimError(f"{path}: the file is cut short or was never finished; export or copy it again.")
    require_extra("alembic", f"{path}: reading Alembic", otherwise="export the file as USD")


@attrs.frozen
class _Shape:
    held: Any
    names: tuple[str, ...]  # its parents', and then its own
    moves: tuple[Track, ...]  # the transforms that it inherits, from the nearest
    source: str

    def matrix(self, frame: float) -> np.ndarray:
        return functools.reduce(np.matmul, [move.at(frame) for move in self.moves], np.eye(4))


def _summary(path: Path) -> FileSummary:
    return summary_of("Alembic", _contents(path, Reading(), first_only=True))


def _contents(path: Path, reading: Reading, first_only: bool = False) -> GeometryFile:
    from alembic3d import Abc

    top = Abc.IArchive(str(path)).getTop()
    declared = _rate(top.getMetaData())
    fps, meshes = declared or reading.fps, []
    for shape in _shapes(top, fps, path):
        geometry = members(members(shape.held.getProperties()).get(".geom"))
        if not first_only and not all(geometry[name].isConstant() for name in _TOPOLOGY if name in geometry):
            raise DgsimError(
                f"{shape.source}: its faces or curves change over time, as where cloth tears; export one "
                "topology, or a single frame."
            )
        if "P" in geometry and (count := geometry["P"].getDimension(0).numPoints()):
            check_limit(count, "points", shape.source)
            meshes.append(_named_mesh(shape, geometry, count, fps))
    if not meshes:
        raise DgsimError(f"{path}: it has no PolyMesh, SubD or Curves with points; export one of those.")
    return GeometryFile(meshes, fps=declared)


def _rate(about: Any) -> float | None:
    for key in RATE_KEYS:
        with contextlib.suppress(ValueError):
            if 0 < (rate := float(about.get(key))) < math.inf:
                return rate
    return None


def _kind(held: Any) -> str:
    """PolyMesh, for the schema AbcGeom_PolyMesh_v1."""
    return held.getMetaData().get("schema").removeprefix("AbcGeom_").partition("_")[0]


def _shapes(top: Any, fps: float, path: Path) -> Iterator[_Shape]:
    """In the file's order. The only shape of a transform goes by the transform's name."""
    waiting, seen, unread = [(_Shape(top, (), (), str(path)), False)], 0, set()
    while waiting:
        link, is_only_shape = waiting.pop()
        kind, names, moves = _kind(link.held), link.names, link.moves
        if kind in _READ:
            yield attrs.evolve(link, names=names[:-1]) if is_only_shape else link
        elif kind in _UNREAD:
            unread.add(kind)
        elif kind == "Xform":
            moves = _moves(link, fps)
        seen += link.held.getNumChildren()
        check_limit(seen, "objects", path)
        check_limit(len(names), "levels of nesting", path)
        children = [link.held.getChild(index) for index in range(link.held.getNumChildren())]
        has_one_shape = kind == "Xform" and sum(_kind(child) in _READ for child in children) == 1
        for child in reversed(children):
            own = (*names, wanted_name(child))
            waiting.append((_Shape(child, own, moves, f"{path}, /{'/'.join(own)}"), has_one_shape))
    if unread:
        warn(f"{path}: its {' and '.join(sorted(unread))} objects are left out; export them as polygons.")


def _moves(link: _Shape, fps: float) -> tuple[Track, ...]:
    """What a transform passes on to its children."""
    from alembic3d import Abc, AbcGeom

    schema = AbcGeom.IXform(link.held, Abc.WrapExistingFlag.kWrapExisting).getSchema()
    if not schema.getNumSamples():
        return link.moves

    @functools.cache
    def matrix(index: int) -> np.ndarray:
        rows = schema.getValue(index).getMatrix()
        return np.array([[rows[row][column] for column in range(4)] for row in range(4)])

    inherited = link.moves if schema.getValue(0).getInheritsXforms() else ()
    return Track(schema, fps, matrix, link.source), *inherited


def _named_mesh(shape: _Shape, geometry: dict[str, Any], count: int, fps: float) -> NamedMesh:
    source = shape.source

    @functools.lru_cache(2)
    def stored(index: int) -> np.ndarray:
        points = values_of(geometry["P"], source, index)
        if points.shape != (count, 3):
            raise DgsimError(
                f"{source}: its points change in number at sample {index}; export one topology, or a "
                "single frame."
            )
        return points

    local = Track(geometry["P"], fps, stored, source)
    start, step, samples = even_frames(np.concatenate([it.frames for it in (local, *shape.moves)]), source)
    curves = Curves(geometry, stored(0), source) if _kind(shape.held) == "Curve" else None

    def in_world(index: int) -> np.ndarray:
        frame = start + index * step
        with np.errstate(all="ignore"):
            points, matrix = local.at(frame), shape.matrix(frame)
            points = curves.points(points) if curves else points
            # Not by BLAS, whose threads make this far slower on a busy machine.
            return np.einsum("pi,ij->pj", points, matrix[:3, :3]) + matrix[3, :3]

    moving = Samples(samples, len(in_world(0)), in_world, source)
    points, matrix = moving[0], shape.matrix(start)
    if curves:
        topology = curves.topology(mean_scale(matrix))
    else:
        topology = polygons(shape.held, geometry, count, np.linalg.det(matrix[:3, :3]) < 0, source)
    cache = PointCache(moving, start, step) if samples > 1 else None
    return NamedMesh(shape.names[-1], Mesh(points, topology), cache, parents=shape.names[:-1])
