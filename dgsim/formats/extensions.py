"""Which reader or writer serves which file extension. A new format is a row in these tables."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from dgsim.base.errors import DgsimError
from dgsim.base.files import check_writable
from dgsim.formats import (
    alembic_reader,
    alembic_writer,
    fbx_reader,
    gltf_reader,
    mdd,
    ncache,
    ncache_description,
    ncache_writer,
    obj_sequence,
    obj_writer,
    pc2,
    ply,
    stl,
    usd_reader,
    usd_writer,
)
from dgsim.formats.contents import FileSummary, GeometryFile, PointCache, Reading
from dgsim.formats.writer import FrameWriter, Shot, check_step
from dgsim.geometry.mesh import Mesh

_Handler = TypeVar("_Handler")
_USD = (".usd", ".usda", ".usdc")
_READABLE_USD = (*_USD, ".usdz")
_NCACHE = ncache_description.EXTENSIONS

_GEOMETRY_READERS: dict[str, Callable[[Path, Reading], GeometryFile]] = {
    ".abc": alembic_reader.read,
    ".fbx": fbx_reader.read,
    **dict.fromkeys((".gltf", ".glb"), gltf_reader.read),
    ".obj": obj_sequence.read,
    ".ply": ply.read,
    ".stl": stl.read,
    **dict.fromkeys(_READABLE_USD, usd_reader.read),
}
_CACHE_READERS: dict[str, Callable[[Path, Reading], PointCache]] = {
    ".pc2": pc2.read,
    ".mdd": mdd.read,
    ".obj": obj_sequence.read_cache,
    **dict.fromkeys(_NCACHE, ncache.read),
}
_SUMMARIZERS = {
    ".abc": alembic_reader.summarize,
    ".fbx": fbx_reader.summarize,
    **dict.fromkeys((".gltf", ".glb"), gltf_reader.summarize),
    ".obj": obj_sequence.summarize,
    ".ply": ply.summarize,
    ".stl": stl.summarize,
    ".mdd": mdd.summarize,
    ".pc2": pc2.summarize,
    **dict.fromkeys(_NCACHE, ncache.summarize),
    **dict.fromkeys(_READABLE_USD, usd_reader.summarize),
}
_WRITERS: dict[str, type[FrameWriter]] = {
    **dict.fromkeys(_USD, usd_writer.UsdWriter),
    ".abc": alembic_writer.AlembicWriter,
    ".pc2": pc2.Pc2Writer,
    ".obj": obj_writer.ObjWriter,
    **dict.fromkeys(_NCACHE, ncache_writer.NCacheWriter),
}
GEOMETRY_EXTENSIONS, CACHE_EXTENSIONS = tuple(_GEOMETRY_READERS), tuple(_CACHE_READERS)


def read_geometry(path: str | os.PathLike[str], reading: Reading | None = None) -> GeometryFile:
    """The meshes and curves of a file, at least one, in world space."""
    return _handler(path, _GEOMETRY_READERS, "read meshes from")(Path(path), reading or Reading())


def read_point_cache(path: str | os.PathLike[str], reading: Reading | None = None) -> PointCache:
    """The samples of a file that has only points."""
    return _handler(path, _CACHE_READERS, "read a point cache from")(Path(path), reading or Reading())


def summarize(path: str | os.PathLike[str]) -> FileSummary:
    """Totals, bounds and declared units of any file that can be read."""
    return _handler(path, _SUMMARIZERS, "describe")(Path(path))


def files_of(path: str | os.PathLike[str]) -> list[Path]:
    """The files that a path stands for now: itself, or those of its sequence or its nCache."""
    return (ncache_description if ncache_description.is_ncache(path) else obj_sequence).files_of(Path(path))


def check_output(path: str | os.PathLike[str]) -> None:
    """Refuse a path that `open_writer` would refuse, before there is anything to write."""
    _handler(path, _WRITERS, "write")
    check_writable(Path(path))


def holds_only_points(path: str | os.PathLike[str]) -> bool:
    """Whether a file of this name is for `read_point_cache`, and not for `read_geometry`."""
    kinds = dict.fromkeys(_CACHE_READERS, True) | dict.fromkeys(_GEOMETRY_READERS, False)
    return _handler(path, kinds, "read a cache from")


def holds_changing_topology(path: str | os.PathLike[str]) -> bool:
    """Whether a file of this name can be written with other points or faces from frame to frame."""
    return _handler(path, _WRITERS, "write").holds_changing_topology


def holds_particles(path: str | os.PathLike[str]) -> bool:
    return _handler(path, _WRITERS, "write").holds_particles


def open_writer(
    path: str | os.PathLike[str],
    names_and_meshes: Iterable[tuple[str, Mesh]],
    *,
    start: float,
    fps: float,
    metres_per_unit: float,
    step: float = 1.0,
    parents: Sequence[Sequence[str]] = (),
) -> FrameWriter:
    """A context manager whose `write` takes the meshes' points for frames `start`, `start + step` and so on.

    `parents` has, for each mesh, the names of the groups that it is in, from the top.
    """
    check_output(path)
    check_step(step, path)
    pairs = list(names_and_meshes)
    if not pairs:
        raise DgsimError(f"{path}: there is nothing to write; give at least one mesh.")
    names, meshes = [name for name, _ in pairs], [mesh for _, mesh in pairs]
    groups = [tuple(own) for own in parents or [()] * len(pairs)]
    shot = Shot(names, meshes, start, fps, metres_per_unit, step, groups)
    return _handler(path, _WRITERS, "write")(Path(path), shot)


def _handler(path: str | os.PathLike[str], handlers: Mapping[str, _Handler], action: str) -> _Handler:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise DgsimError(f"{path!r} is not a file name; give a path as text.")
    extension = Path(path).suffix.lower()
    if extension not in handlers:
        kind = f"a '{extension}' file" if extension else "a file with no extension"
        raise DgsimError(f"{path}: cannot {action} {kind}; use {', '.join(handlers)}.")
    return handlers[extension]
