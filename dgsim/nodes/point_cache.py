"""History that plays the points in a file."""

from __future__ import annotations

import os
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.samples import KeptSamples
from dgsim.graph import Context, Enum, FilePath, Float, Int, Matrix, Plug, String, Time
from dgsim.nodes.animator import Animator, Clip
from dgsim.nodes.matrices import affine, transformed

if TYPE_CHECKING:
    from dgsim.formats import GeometryFile, PointCache

# Files that some node is playing, so that the meshes of one file share one reading of it.
_in_use: weakref.WeakValueDictionary[tuple[object, ...], Any] = weakref.WeakValueDictionary()


def read_shared(
    path: str, *, as_geometry: bool, take: str | None = None, fps: float = 24.0, step: float = 1.0
) -> Any:
    """A `GeometryFile` or a `PointCache`, read again only if the file has changed or nobody holds it."""
    from dgsim import formats

    read = formats.read_geometry if as_geometry else formats.read_point_cache
    reading = formats.Reading(take or None, fps, step)
    try:
        statuses = [(file.name, file.stat()) for file in formats.files_of(path)]
    except OSError:
        return read(path, reading)  # for the reader's own error
    stamps = tuple((name, status.st_mtime_ns, status.st_size) for name, status in statuses)
    key = (os.path.abspath(path), as_geometry, stamps, reading.take, step)
    if contents := _in_use.get((*key, fps)) or _in_use.get(key):
        return contents
    contents = read(path, reading)
    ignores_rate = False
    if isinstance(contents, formats.GeometryFile):
        if take and not contents.takes:
            raise DgsimError(f"{path}: it has no takes, so there is no '{take}'; name none.")
        ignores_rate = contents.fps not in (None, fps) or not any(item.cache for item in contents.meshes)
    _in_use[key if ignores_rate else (*key, fps)] = contents
    return contents


def to_scene_matrix(scale: float, up_axis: str) -> np.ndarray:
    """From a file's units and axes to the scene's, in which Y is up."""
    turn = np.eye(3) if up_axis == "y" else np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    return affine(turn * scale, np.zeros(3))


_FILE: dict[str, Any] = {"affects": [Animator.clip], "section": "File"}
_TIMING: dict[str, Any] = {"affects": [Animator.clip], "section": "Timing"}


class PointCacheNode(Animator, type_name="pointCache"):
    """Plays a point cache, or one mesh of an animated geometry file. The scene saves only the path."""

    file_name = FilePath("fn", doc="The file to play. With none, the mesh passes through.", **_FILE)
    mesh_index = Int("mi", -1, min=-1, doc="Which mesh of a geometry file; -1 for a point cache.", **_FILE)
    first_point = Int("fp", min=0, doc="Where this mesh's points start, if the file joins several.", **_FILE)
    point_count = Int("pc", min=0, doc="How many points are this mesh's; 0 for all that follow.", **_FILE)
    file_matrix = Matrix("fm", doc="Places the file's points, in its own units and axes.", **_FILE)
    output_matrix = Matrix(
        "om",
        affects=[Animator.output_geometry],
        section="File",
        doc="Places the result, for a cache in the local space of an object that may move.",
    )
    unit_scale = Float("us", 1.0, min=1e-9, doc="Scene units in one of the file's.", **_FILE)
    up_axis = Enum("ua", labels=["y", "z"], doc="The file's up axis, which is turned to Y.", **_FILE)
    take = String("tk", doc="Which of the file's animations to play; by default its own choice.", **_FILE)
    frame_rate = Float(
        "fr", 24.0, min=1e-3, doc="Frames in a second, for a file that is timed in seconds alone.", **_TIMING
    )
    sample_step = Float(
        "sst", 1.0, min=1e-3, doc="The file's frames between the poses taken from a skeleton.", **_TIMING
    )
    time_scale = Float("ts", 1.0, min=1e-6, doc="Scene frames in one of the file's.", **_TIMING)
    frame_offset = Time("fo", doc="Plays the file this much later.", **_TIMING)

    def compute(self, plug: Plug, context: Context) -> Any:
        result = super().compute(plug, context)
        if plug.attribute is not self.output_geometry:
            return result
        points = transformed(result.points, context[self.output_matrix], self)
        return result if points is result.points else result.with_points(points)

    def read_clip(self, context: Context) -> Clip:
        path, index = context[self.file_name], context[self.mesh_index]
        if not path:
            return Clip((), 1.0)
        take, fps, step = context[self.take], context[self.frame_rate], context[self.sample_step]
        contents = read_shared(path, as_geometry=index >= 0, take=take, fps=fps, step=step)
        cache: PointCache = self._animation(contents, index, Path(path)) if index >= 0 else contents
        own = range(cache.samples.shape[1])[context[self.first_point] :][: context[self.point_count] or None]
        matrix = to_scene_matrix(context[self.unit_scale], self.up_axis.label(context[self.up_axis]))
        matrix = context[self.file_matrix] @ matrix
        time_scale = context[self.time_scale]
        skin = contents.meshes[index].skin if index >= 0 and len(own) == cache.samples.shape[1] else None
        name = str(self)

        def in_scene(index: int) -> np.ndarray:
            return transformed(cache.samples[index][own.start : own.stop], matrix, name)

        return Clip(
            KeptSamples(len(cache.samples), len(own), in_scene, path),
            cache.start * time_scale + context[self.frame_offset],
            cache.step * time_scale,
            contents,
            skin and skin.converted(matrix),
        )

    def _animation(self, contents: GeometryFile, index: int, path: Path) -> PointCache:
        if index < len(contents.meshes) and (cache := contents.meshes[index].cache):
            return cache
        raise DgsimError(f"{self}.meshIndex: {path} has no moving mesh {index}; import the file again.")
