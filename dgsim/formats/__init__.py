"""Geometry and point caches on disk, one file format to a module."""

from dgsim.formats.contents import FileSummary, GeometryFile, NamedMesh, PointCache, Reading
from dgsim.formats.extensions import (
    check_output,
    files_of,
    holds_changing_topology,
    holds_only_points,
    holds_particles,
    open_writer,
    read_geometry,
    read_point_cache,
    summarize,
)
from dgsim.formats.ncache import NCache
from dgsim.formats.ncache_description import is_ncache
from dgsim.formats.ncache_writer import NCacheWriter
from dgsim.formats.writer import FrameWriter

__all__ = [
    "FileSummary",
    "FrameWriter",
    "GeometryFile",
    "NCache",
    "NCacheWriter",
    "NamedMesh",
    "PointCache",
    "Reading",
    "check_output",
    "files_of",
    "holds_changing_topology",
    "holds_only_points",
    "holds_particles",
    "is_ncache",
    "open_writer",
    "read_geometry",
    "read_point_cache",
    "summarize",
]
