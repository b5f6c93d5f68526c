"""PC2 point caches: a 32-byte header, then x, y and z of every point for each sample, all little-endian."""

from __future__ import annotations

import math
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path
from dgsim.formats.contents import FileSummary, PointCache, Reading, cache_summary, decimal
from dgsim.formats.source import read_bytes
from dgsim.formats.stored import claimed_samples
from dgsim.formats.writer import FrameWriter
from dgsim.geometry.mesh import Mesh

_HEADER = struct.Struct("<12siiffi")  # signature, version, points, start, step, samples
_SIGNATURE = b"POINTCACHE2"
_POINT_BYTES = 12


def read(path: Path, reading: Reading | None = None) -> PointCache:
    header = read_bytes(path, _HEADER.size)
    if not _SIGNATURE.startswith(header[: len(_SIGNATURE)]):
        raise DgsimError(f"{path}: this is not a PC2 file, whatever its name; export it as Point Cache 2.")
    if len(header) < _HEADER.size:
        raise DgsimError(f"{path}: the file ends inside its header; export or copy it again.")
    _, _, points, start, step, count = _HEADER.unpack(header)
    if points < 1 or count < 1 or not math.isfinite(start) or not 0 < step < math.inf:
        raise DgsimError(
            f"{path}: the header gives {points} points and {count} samples, {step:g} frames apart from "
            f"frame {start:g}, which cannot be; export it again."
        )
    return PointCache(claimed_samples(path, _HEADER.size, count, points), decimal(start), decimal(step))


def summarize(path: Path) -> FileSummary:
    return cache_summary("PC2", read(path))


class Pc2Writer(FrameWriter):
    """Streams to disk. Several meshes are joined in order, as they are in an OBJ file."""

    holds_changing_topology = False
    _file: BinaryIO | None = None

    def _append(self, frame: float, meshes: list[Mesh]) -> None:
        if self._file is None:
            scratch = self._resources.enter_context(atomic_path(self._path))
            self._file = self._resources.enter_context(scratch.open("wb"))
        self._file.seek(self._size())
        self._file.write(np.concatenate([mesh.points for mesh in meshes], dtype="<f4").tobytes())

    def _finish(self, *, stopped: bool) -> None:
        assert self._file is not None
        self._file.truncate(self._size())
        self._file.seek(0)
        timing = self._shot.start, self._shot.step, self.frame_count
        self._file.write(_HEADER.pack(_SIGNATURE, 1, self._points(), *timing))
        self.paths.append(self._path)

    def _points(self) -> int:
        return sum(len(mesh.points) for mesh in self._shot.meshes)

    def _size(self) -> int:
        return _HEADER.size + self.frame_count * self._points() * _POINT_BYTES
