"""What the readers return. Lengths are in the file's own units and axes."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.samples import Samples
from dgsim.geometry.skin import Skin

Bounds = tuple[list[float], list[float]]


@attrs.frozen
class Reading:
    """What is asked of a file. A reader heeds what its format leaves open."""

    take: str | None = None  # the animation to play; by default the file's own choice, or else its first
    fps: float = 24.0  # for a file that is timed in seconds and declares no rate: what a frame is
    step: float = 1.0  # frames between the samples of animation that is keyed, as a skeleton's is


@attrs.frozen(eq=False)
class PointCache:
    samples: np.ndarray | Samples  # read-only float32 [samples, points, 3]
    start: float  # the frame of the first sample
    step: float  # frames from one sample to the next
    parts: tuple[tuple[str, int], ...] = ()  # each object's name and count of points, if the file says


@attrs.frozen(eq=False)
class NamedMesh:
    name: str  # any text, and not necessarily unique
    mesh: Mesh
    cache: PointCache | None = None  # the file's own animation of the points; `mesh` is its first sample
    skin: Skin | None = None  # what makes `cache`, sample for sample, if joints do
    parents: tuple[str, ...] = ()  # the names of the groups that it is in, from the top
    # If the file says that a cache in another file moves it: [4, 4] from that cache's points to the world.
    cache_matrix: np.ndarray | None = None
    is_spare: bool = False  # a guide or a stand-in, which is imported only if it is picked

    @property
    def path(self) -> str:
        return "/".join((*self.parents, self.name))

    @classmethod
    def skinned(
        cls, name: str, mesh: Mesh, skin: Skin, start: float, step: float, *, source: object
    ) -> NamedMesh:
        """The points of `mesh` are replaced."""
        samples = Samples(len(skin.skeleton.poses), len(skin.points), skin.sample, source)
        return cls(name, mesh.with_points(samples[0]), PointCache(samples, start, step), skin)


@attrs.frozen(eq=False)
class GeometryFile:
    """A value that the file does not declare is None."""

    meshes: list[NamedMesh]
    metres_per_unit: float | None = None
    up_axis: str | None = None  # "y" or "z"
    fps: float | None = None
    keeps_order: bool = True  # the meshes' points, end to end, are in the order that a point cache has
    takes: tuple[str, ...] = ()  # the names of its animations, if it may have several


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
    takes: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()  # each mesh's or set of curves' name, after its parents' and a "/"


def summary_of(format: str, file: GeometryFile) -> FileSummary:
    meshes, caches = [item.mesh for item in file.meshes], [item.cache for item in file.meshes if item.cache]
    longest = max(caches, key=lambda cache: len(cache.samples), default=None)
    return FileSummary(
        format=format,
        points=sum(len(mesh.points) for mesh in meshes),
        faces=sum(len(mesh.topology.counts) for mesh in meshes),
        curves=sum(len(mesh.topology.curve_counts) for mesh in meshes),
        frames=len(longest.samples) if longest else 1,
        start=longest.start if longest else None,
        step=longest.step if longest else None,
        bounds=bounds_of(np.vstack([mesh.points for mesh in meshes])),
        metres_per_unit=file.metres_per_unit,
        up_axis=file.up_axis,
        fps=file.fps,
        takes=file.takes,
        objects=tuple(item.path for item in file.meshes),
    )


def cache_summary(format: str, cache: PointCache) -> FileSummary:
    frames, points, _ = cache.samples.shape
    bounds = bounds_of(cache.samples[0])
    return FileSummary(
        format=format, points=points, frames=frames, start=cache.start, step=cache.step, bounds=bounds
    )


def bounds_of(points: np.ndarray) -> Bounds | None:
    if len(points) == 0:
        return None
    return [decimal(low) for low in points.min(0)], [decimal(high) for high in points.max(0)]


def decimal(single: float) -> float:
    """The short decimal that a 32-bit number stands for: 0.1, not 0.10000000149."""
    return float(str(np.float32(single)))
