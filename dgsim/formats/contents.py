"""What the readers return. Lengths are in the file's own units and axes."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh

Bounds = tuple[list[float], list[float]]


@attrs.frozen(eq=False)
class PointCache:
    samples: np.ndarray  # read-only float32 [samples, points, 3]
    start: float  # the frame of the first sample
    step: float  # frames from one sample to the next


@attrs.frozen(eq=False)
class NamedMesh:
    name: str  # any text, and not necessarily unique
    mesh: Mesh
    cache: PointCache | None = None  # the file's own animation of the points; `mesh` is its first sample


@attrs.frozen(eq=False)
class GeometryFile:
    """A value that the file does not declare is None."""

    meshes: list[NamedMesh]
    metres_per_unit: float | None = None
    up_axis: str | None = None  # "y" or "z"
    fps: float | None = None
    keeps_order: bool = True  # the meshes' points, end to end, are in the order that a point cache has


@attrs.frozen(kw_only=True)
class FileSummary:
    """Totals over a file. `attrs.asdict` of it is valid JSON; what the file does not declare is None."""

    format: str
    points: int
    faces: int = 0
    curves: int = 0
    frames: int = 1  # samples, which are `step` frames apart from `start`
    start: float | None = None
    step: float | None = None
    bounds: Bounds | None = None  # the lowest and the highest x, y and z at the first sample
    metres_per_unit: float | None = None
    up_axis: str | None = None
    fps: float | None = None


def bounds_of(points: np.ndarray) -> Bounds | None:
    if len(points) == 0:
        return None
    return [decimal(low) for low in points.min(0)], [decimal(high) for high in points.max(0)]


def decimal(single: float) -> float:
    """The short decimal that a 32-bit number stands for: 0.1, not 0.10000000149."""
    return float(str(np.float32(single)))
