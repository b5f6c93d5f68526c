"""What all writers share: checking each frame, and keeping the good frames when work stops early."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh


@attrs.frozen
class Shot:
    """All that a writer knows before the first frame."""

    names: list[str]
    meshes: list[Mesh]
    start: float = attrs.field(converter=float)
    fps: float = attrs.field(converter=float)
    metres_per_unit: float = attrs.field(converter=float)


class FrameWriter(abc.ABC):
    """However its block ends, the output holds the frames written so far. With none, nothing is touched."""

    def __init__(self, path: Path, shot: Shot) -> None:
        self.frame_count = 0
        self.paths: list[Path] = []  # the finished files
        self._path = path
        self._shot = shot
        self._resources = contextlib.ExitStack()

    def write(self, points: Sequence[ArrayLike]) -> None:
        """Add the next frame: one [n, 3] array for each mesh."""
        shot = self._shot
        frame = shot.start + self.frame_count
        place = f"{self._path}: at frame {frame:g}"
        with np.errstate(over="ignore"):
            arrays = [np.array(values, np.float32, order="C") for values in points]
        if len(arrays) != len(shot.meshes):
            raise DgsimError(f"{place} there are {len(arrays)} arrays; give {len(shot.meshes)}, one a mesh.")
        for name, mesh, array in zip(shot.names, shot.meshes, arrays, strict=True):
            if array.shape != mesh.points.shape:
                raise DgsimError(
                    f"{place} the points of {name} have shape {list(array.shape)}; "
                    f"keep them {list(mesh.points.shape)} on every frame."
                )
            if not np.isfinite(array).all():
                point = np.isfinite(array).all(1).argmin()
                raise DgsimError(f"{place} point {point} of {name} is not finite; check what moves it.")
        try:
            self._append(frame, arrays)
        except OSError as error:
            raise DgsimError(f"{place} writing failed ({error.strerror}); free some space.") from None
        self.frame_count += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with contextlib.suppress(_NoFramesError), self._resources:
            if not self.frame_count:
                raise _NoFramesError
            self._finish(stopped=kind is not None)

    @abc.abstractmethod
    def _append(self, frame: float, points: list[np.ndarray]) -> None:
        """Store a checked frame. Ctrl-C may cut this short."""

    @abc.abstractmethod
    def _finish(self, *, stopped: bool) -> None:
        """Complete the output with exactly `frame_count` frames, dropping any part of a later one."""


class _NoFramesError(Exception):
    """Makes an `atomic_path` among the resources discard its scratch file."""
