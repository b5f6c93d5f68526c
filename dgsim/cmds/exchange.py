"""Commands that read and write geometry files."""

from __future__ import annotations

import contextlib
import itertools
import logging
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.base.errors import DgsimError, FlagError, SimulationError, warn
from dgsim.base.profile import stage
from dgsim.base.units import frame_rate, metres_per_unit
from dgsim.cmds.changing_topology import check_format_holds
from dgsim.cmds.current import scene
from dgsim.cmds.file_names import ImportedGroups, export_path, named_transform, picked
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import Geometry, find_geometry, find_nodes
from dgsim.cmds.shapes import animator_of, insert_animator, shape_name
from dgsim.cmds.volume_files import VolumeFile, find_volumes, planned_files
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.widths import scaled_widths
from dgsim.graph import Node, Selected
from dgsim.nodes.matrices import transformed
from dgsim.nodes.point_cache import read_shared, to_scene_matrix

if TYPE_CHECKING:
    from dgsim.cmds.ncache_objects import CachedObject
    from dgsim.cmds.resuming import Resumable
    from dgsim.formats import GeometryFile
    from dgsim.formats.ncache_writer import NCacheStyle
    from dgsim.graph.evaluation import Scratch

_MOST_SAMPLES = 1_000_000

MeshesAt = Callable[[float], list[Mesh]]


def file_path(path: Any) -> Path:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise FlagError(f"{path!r} is not a file name; give a path as text.")
    return Path(os.path.expanduser(text))


@attrs.frozen
class _Conversion:
    unit_scale: float
    up_axis: str
    time_scale: float


@command()
def importGeometry(
    path: Any,
    cache: Any = None,
    units: str | None = None,
    upAxis: str | None = None,
    fps: Any = None,
    meshes: Any = None,
    take: str | None = None,
    step: float = 1.0,
) -> list[str]:
    """Make a transform for each mesh or set of curves in a file, in scene units with Y up, and return them.

    They move if the file or the point `cache` does. `units`, `upAxis` and `fps` describe both files and
    override what they declare. What nobody declares is taken to be as in the scene.

    `meshes` picks objects by a name, a group's name or a pattern such as "body*", or by a list of those.
    `take` picks one of several animations. A skeleton is posed every `step` frames.
    """
    path = file_path(path)
    if step < 1e-3:
        raise FlagError(f"importGeometry: step cannot be {step:g}; give 0.001 frames or more, such as 0.25.")
    rate = scene().settings.frame_rate if fps is None else frame_rate(fps)
    contents: GeometryFile = read_shared(str(path), as_geometry=True, take=take, fps=rate, step=step)
    chosen = picked(contents, meshes, path)
    reading = {"take": take or "", "frameRate": rate, "sampleStep": step}
    conversion = conversion_of(path, contents, units, upAxis, fps)
    matrix = to_scene_matrix(conversion.unit_scale, conversion.up_axis)
    if cache is not None:
        cache = file_path(cache)
        if not contents.keeps_order:
            raise DgsimError(
                f"{path}: its curves do not use a run of vertices in order, so {cache} cannot move them; "
                "export the curves to a file of their own, or as USD."
            )
        rate = contents.fps if fps is None and contents.fps else rate  # the frames that `conversion` expects
        motion = read_shared(str(cache), as_geometry=False, fps=rate)
        held, needed = motion.samples.shape[1], sum(len(item.mesh.points) for item in contents.meshes)
        if held != needed:
            raise DgsimError(
                f"{cache}: each frame has {held} points, but {path} has {needed}; "
                "use a cache that was made from that mesh."
            )
    first_points = [0, *itertools.accumulate(len(item.mesh.points) for item in contents.meshes)]
    transforms, groups = [], ImportedGroups(contents.meshes)
    for index in chosen:
        item = contents.meshes[index]
        topology = scaled_widths(item.mesh.topology, conversion.unit_scale)
        mesh = Mesh(transformed(item.mesh.points, matrix, path), topology)
        transform = named_transform(item.name, groups.at(item.parents), "mesh")
        shape = scene().create("curves" if mesh.is_curves else "mesh", shape_name(transform.name), transform)
        shape["inMesh"] = mesh
        if cache is not None:
            run: dict[str, Any] = {"firstPoint": first_points[index], "pointCount": len(mesh.points)}
            if item.cache_matrix is not None:
                run["fileMatrix"] = item.cache_matrix
            _play(shape, cache, conversion, frameRate=rate, **run)
        elif item.cache:
            _play(shape, path, conversion, meshIndex=index, **reading)
        if cache is None and item.cache_matrix is not None:
            warn(f"{path}: the point cache of '{item.name}' is not played; give it as `cache`.")
        transforms.append(transform)
    scene().selection = map(Selected, transforms)
    return [str(transform) for transform in transforms]


def conversion_of(path: Path, file: GeometryFile, units: str | None, up: str | None, fps: Any) -> _Conversion:
    settings = scene().settings
    metres = file.metres_per_unit if units is None else metres_per_unit(units)
    up_axis = file.up_axis if up is None else up.lower()
    rate = file.fps if fps is None else frame_rate(fps)
    if up_axis not in (None, "y", "z"):
        raise DgsimError(f"{path}: the up axis cannot be '{up_axis}'; give upAxis as 'y' or 'z'.")
    if not all(value is None or 0 < value < math.inf for value in (metres, rate)):
        raise DgsimError(f"{path}: its unit or frame rate is not above 0; give `units` and `fps`.")
    usual = [
        (metres, f"lengths in {settings.linear_unit}"),
        (up_axis, "Y up"),
        (rate, "the scene's frame rate"),
    ]
    if assumed := [assumption for declared, assumption in usual if declared is None]:
        logging.getLogger("dgsim").info("%s: assumed %s.", path, ", ".join(assumed))
    return _Conversion(
        metres / settings.metres_per_unit if metres else 1.0,
        up_axis or "y",
        settings.frame_rate / rate if rate else 1.0,
    )


def _play(shape: Node, path: Path, conversion: _Conversion, **choice: Any) -> None:
    load_player(insert_animator(shape, "pointCache"), path, conversion, **choice)


def load_player(player: Node, path: Path, conversion: _Conversion, **choice: Any) -> None:
    player["fileName"], player["upAxis"] = path, conversion.up_axis
    player["unitScale"], player["timeScale"] = conversion.unit_scale, conversion.time_scale
    for name, value in choice.items():
        player[name] = value
    player["clip"].get()  # takes hold of the file while it is in memory


def animation_range(geometry: Any) -> tuple[float, float] | None:
    """The first and last frames of the samples that move an object's input points, if any do."""
    animator = animator_of(find_geometry(geometry).input_shape)
    return (animator["firstFrame"].get(), animator["lastFrame"].get()) if animator else None


@command(edits=False)
def exportGeometry(
    node: Any,
    path: Any,
    start: float | None = None,
    end: float | None = None,
    step: float = 1.0,
    resume: bool = False,
) -> str:
    """Write the visible world-space geometry of one object or a list, and return `path`.

    The extension picks the format. Samples are `step` frames apart, over the playback range by default. If a
    simulation fails or is interrupted, the output keeps the frames before that. `resume` goes on from where
    such an export stopped, or was killed, and does nothing if it finished.
    """
    _write(planned_export([node], path, start, end, step), resume)
    return os.fspath(path)


@command(edits=False)
def exportVolume(
    node: Any, path: Any, start: float | None = None, end: float | None = None, resume: bool = False
) -> str:
    """Write the smoke of a pyro, or of a list of them, as an OpenVDB file for each frame, and return `path`.

    The frame's number replaces #### in a name such as smoke.####.vdb. The frames are the playback range's by
    default. `resume` goes on from where such an export stopped.
    """
    _write(planned_export([], path, start, end, volumes=(find_volumes(node), path)), resume)
    return os.fspath(path)


def _write(export: Export, resume: bool) -> None:
    from dgsim.cmds.resuming import Resumable

    with Resumable(export, resume=resume, leaves_record=resume) as run:
        if not run.finished_files:
            run.finish(export_frames(export, run=run))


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
