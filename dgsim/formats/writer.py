"""What all writers share: checking each frame, and keeping the good frames when work stops early."""

from __future__ import annotations

import abc
import contextlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh, same_polygons

_LEAST_STEP = 0.01


@attrs.frozen
class Shot:
    """All that a writer knows before the first frame."""

    names: list[str]
    meshes: list[Mesh]
    start: float = attrs.field(converter=float)
    fps: float = attrs.field(converter=float)
    metres_per_unit: float = attrs.field(converter=float)
    step: float = attrs.field(converter=float)  # frames from one sample to the next
    parents: list[tuple[str, ...]]  # for each mesh, the names of the groups that it is in, from the top

    @property
    def seconds_apart(self) -> float:
        return self.step / self.fps

    def frame(self, sample: int) -> float:
        return sample_frame(self.start, self.step, sample)


def check_step(step: float, path: object) -> None:
    if not _LEAST_STEP <= step < math.inf:
        raise DgsimError(
            f"{path}: the step cannot be {step:g}; give {_LEAST_STEP} frames or more, as in 0.25."
        )


def sample_frame(start: float, step: float, sample: int) -> float:
    """Rounded, so that 30 steps of 0.1 make a whole frame."""
    return round(start + sample * step, 9)


class FrameWriter(abc.ABC):
    """However its block ends, the output holds the frames written so far.

    With none, or once the disk has refused one, nothing is touched.
    """

    holds_changing_topology: ClassVar[bool] = True
    holds_particles: ClassVar[bool] = False

    def __init__(self, path: Path, shot: Shot) -> None:
        self.frame_count = 0
        self.paths: list[Path] = []  # the finished files
        self._path = path
        self._shot = shot
        self._resources = contextlib.ExitStack()

    def write(self, points: Sequence[ArrayLike | Mesh]) -> None:
        """Add the next sample: for each mesh an [n, 3] array, or a `Mesh` if its topology may change."""
        shot = self._shot
        frame = shot.frame(self.frame_count)
        place = f"{self._path}: at frame {frame:g}"
        if len(points) != len(shot.meshes):
            raise DgsimError(f"{place} there are {len(points)} arrays; give {len(shot.meshes)}, one a mesh.")
        meshes = [self._checked(*each, place) for each in zip(points, shot.meshes, shot.names, strict=True)]
        try:
            self._append(frame, meshes)
        except OSError as error:
            self.discard()
            raise DgsimError(f"{place} writing failed ({error.strerror}); free some space.") from None
        self.frame_count += 1

    def _checked(self, given: ArrayLike | Mesh, first: Mesh, name: str, place: str) -> Mesh:
        with np.errstate(over="ignore"):
            mesh = given if isinstance(given, Mesh) else Mesh(given, first.topology)
        if mesh is not given and mesh.points.shape != first.points.shape:
            raise DgsimError(
                f"{place} the points of {name} have shape {list(mesh.points.shape)}; "
                f"keep them {list(first.points.shape)} on every frame."
            )
        if mesh.is_particles and not self.holds_particles:
            raise DgsimError(f"{place} {name} is particles, which this format cannot hold; write USD.")
        is_same_kind = (mesh.is_curves, mesh.is_particles) == (first.is_curves, first.is_particles)
        if not (is_same_kind and (len(mesh.points) or mesh.is_particles)):
            raise DgsimError(
                f"{place} {name} has lost its faces or curves; end before that, or leave it out."
            )
        if not (self.holds_changing_topology or mesh.is_particles or same_polygons(mesh, first)):
            raise DgsimError(
                f"{place} {name} has other points or faces than at first, which this format cannot hold; "
                "write USD, Alembic or OBJ."
            )
        if not np.isfinite(mesh.points).all():
            point = np.isfinite(mesh.points).all(1).argmin()
            raise DgsimError(f"{place} point {point} of {name} is not finite; check what moves it.")
        return mesh

    def discard(self) -> None:
        """Leave an earlier file as it was. Nothing more can be written."""
        self.frame_count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with contextlib.suppress(_NoFramesError), self._resources:
            if not self.frame_count:
                raise _NoFramesError
            self._finish(stopped=kind is not None)

    @abc.abstractmethod
    def _append(self, frame: float, meshes: list[Mesh]) -> None:
        """Store a checked frame. Ctrl-C may cut this short."""

    @abc.abstractmethod
    def _finish(self, *, stopped: bool) -> None:
        """Complete the output with exactly `frame_count` frames, dropping any part of a later one."""


class _NoFramesError(Exception):
    """Makes an `atomic_path` among the resources discard its scratch file."""
