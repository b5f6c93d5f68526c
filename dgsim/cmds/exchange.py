"""Commands that read and write geometry files."""

from __future__ import annotations

import itertools
import logging
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.base.units import frame_rate, metres_per_unit
from dgsim.cmds.current import scene
from dgsim.cmds.exporting import Export, export_frames, planned_export
from dgsim.cmds.file_names import ImportedGroups, named_transform, picked
from dgsim.cmds.flags import command, set_all
from dgsim.cmds.resolve import file_path, find_geometry
from dgsim.cmds.shapes import animator_of, insert_animator, shape_name
from dgsim.cmds.volume_files import find_volumes
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.widths import scaled_widths
from dgsim.graph import Node, Selected
from dgsim.nodes.matrices import transformed
from dgsim.nodes.point_cache import read_shared, to_scene_matrix

if TYPE_CHECKING:
    from dgsim.formats import GeometryFile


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
    set_all(player, choice)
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
