"""Planning an export, and writing its samples one by one."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.base.errors import DgsimError, SimulationError
from dgsim.base.profile import stage
from dgsim.cmds.changing_topology import check_format_holds
from dgsim.cmds.current import scene
from dgsim.cmds.file_names import export_path
from dgsim.cmds.resolve import Geometry, file_path, find_geometry, find_nodes
from dgsim.cmds.volume_files import VolumeFile, planned_files
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node

if TYPE_CHECKING:
    from dgsim.cmds.ncache_objects import CachedObject
    from dgsim.cmds.resuming import Resumable
    from dgsim.formats.ncache_writer import NCacheStyle
    from dgsim.graph.evaluation import Scratch

_MOST_SAMPLES = 1_000_000

MeshesAt = Callable[[float], list[Mesh]]


@attrs.frozen
class Export:
    target: Path
    geometries: list[Geometry]
    frames: list[float]  # of the samples
    step: float
    volumes: Sequence[VolumeFile] = ()
    cached: Sequence[CachedObject] = ()  # the geometries again, if the target is an nCache
    style: NCacheStyle | None = None

    @property
    def paths(self) -> list[tuple[str, ...]]:
        """Each object's groups in the file, and then its name."""
        return [(it.name,) for it in self.cached] or [export_path(it.transform) for it in self.geometries]

    def meshes(self, at: Scratch) -> list[Mesh]:
        if self.cached:
            return [it.mesh(at) for it in self.cached]
        return [at.value(geometry.visible_shape["worldMesh"][0]) for geometry in self.geometries]

    @property
    def is_only_volumes(self) -> bool:
        """`target` then names their files."""
        return bool(self.volumes) and not self.geometries


def planned_export(
    objects: Sequence[Any],
    path: Any,
    start: float | None = None,
    end: float | None = None,
    step: float = 1.0,
    *,
    volumes: tuple[Sequence[Node], Any] | None = None,
) -> Export:
    """Checked as far as it can be without simulating. `volumes` are shapes, and the name of their files."""
    from dgsim import formats
    from dgsim.cmds.ncache_objects import CachedObject
    from dgsim.formats.writer import check_step, sample_frame

    settings, target = scene().settings, file_path(path)
    has_cache = bool(objects or not volumes)
    if has_cache:
        formats.check_output(target)
    first = settings.min_time if start is None else start
    last = settings.max_time if end is None else end
    if last < first:
        raise DgsimError(f"{target}: the frames cannot run from {first:g} back to {last:g}; give both ends.")
    check_step(step, target)
    if (last - first) / step >= _MOST_SAMPLES:
        raise DgsimError(f"{target}: it would hold over {_MOST_SAMPLES:,} samples; write fewer frames.")
    geometries = list(dict.fromkeys(map(find_geometry, find_nodes(objects))))
    frames = [sample_frame(first, step, n) for n in range(math.floor((last - first) / step + 1e-6) + 1)]
    if has_cache:
        check_format_holds(target, geometries, first, frames[-1])
    files = planned_files(volumes[0], file_path(volumes[1]), frames) if volumes else []
    cached = list(map(CachedObject, geometries)) if formats.is_ncache(target) else []
    return Export(target, geometries, frames, step, files, cached)


def export_frames(
    export: Export,
    on_frame: Callable[[float, list[Any]], object] | None = None,
    run: Resumable | None = None,
) -> list[Path]:
    """Write it, calling `on_frame(frame, meshes)` after each sample.

    Returns the cache's files, or with no cache the volumes'.
    """
    due = {frame: list(own) for frame, own in itertools.groupby(export.volumes, lambda file: file.frame)}

    def after_meshes(frame: float, meshes: list[Mesh]) -> None:
        for file in due.get(int(frame), ()) if frame == int(frame) else ():
            if not (run and run.has(file)):
                file.write()
        if on_frame:
            on_frame(frame, meshes)

    if not export.is_only_volumes:
        return _export_meshes(export, after_meshes, run)
    noted = run.through(lambda _: []) if run else lambda _: []
    for done, frame in enumerate(export.frames):
        try:
            after_meshes(frame, noted(frame))
        except SimulationError as error:
            kept = f"keeps frames {export.frames[0]:g} to {export.frames[done - 1]:g}"
            raise SimulationError(f"{error} {export.target} {kept if done else 'was not written'}.") from None
    return [file.path for file in export.volumes]


def _export_meshes(
    export: Export, on_frame: Callable[[float, list[Any]], object], run: Resumable | None
) -> list[Path]:
    from dgsim import formats

    graph, target, geometries, first = scene(), export.target, export.geometries, export.frames[0]
    settings = graph.settings

    def in_scene(frame: float) -> list[Mesh]:
        return export.meshes(graph.at(frame))

    held, meshes_at = (run.read_until, run.through(in_scene)) if run else (-math.inf, in_scene)
    meshes = meshes_at(first)
    for geometry, mesh in zip(geometries, meshes, strict=True):
        if not (len(mesh.points) or mesh.is_particles):
            raise DgsimError(f"{geometry.visible_shape} has no points to export; leave it out.")
    paths = export.paths
    named, parents = zip([own[-1] for own in paths], meshes, strict=True), [own[:-1] for own in paths]
    units = {"fps": settings.frame_rate, "metres_per_unit": settings.metres_per_unit}
    with stage("write"):
        writer = formats.open_writer(target, named, start=first, step=export.step, parents=parents, **units)
    if export.style and isinstance(writer, formats.NCacheWriter):
        writer.style = export.style
    try:
        with writer, contextlib.ExitStack() as unless_caught_up:
            unless_caught_up.callback(writer.discard)  # a finished cache gives way to no shorter one
            for frame in export.frames:
                meshes = meshes if frame == first else meshes_at(frame)
                with stage("write"):
                    writer.write(meshes)
                if frame >= held:
                    unless_caught_up.pop_all()
                on_frame(frame, meshes)
    except SimulationError as error:
        kept = export.frames[max(writer.frame_count - 1, 0)]
        raise SimulationError(f"{error} {target} keeps frames {first:g} to {kept:g}.") from None
    return writer.paths
