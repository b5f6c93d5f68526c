"""Trying a wedge's plugs and values on its scenes, before any work is given out."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import attrs

from dgsim.base.errors import DgsimError, warn
from dgsim.cli.edits import apply_edits, assign, matching_plugs
from dgsim.cli.wedges.axes import Axis, Range
from dgsim.cli.wedges.job import Job
from dgsim.cmds.handles import current_scene
from dgsim.cmds.maya_files import check_meshes_supplied
from dgsim.graph import Bool, Enum, Int, Plug


def checked(shots: Sequence[Job], axes: Sequence[Axis]) -> tuple[list[Axis], dict[Path, str]]:
    """The axes as their attributes need them, and why each shot that cannot be opened fails.

    Such a shot is no reason to hold up the others. A wrong plug or value is, since it is likely a slip.
    """
    fitted, faults = list(axes), {}
    for job in shots:
        shot = job.shot
        try:
            shot.open(job.outputs)
            check_meshes_supplied(shot.source)
        except DgsimError as error:
            faults[shot.source] = str(error)
            continue
        try:
            apply_edits(shot.quality, shot.assignments)
            varied: set[Plug] = set()
            fitted = [_tried(axis, varied) for axis in fitted]
            _check_frames(job.pictured)
        except DgsimError as error:
            raise DgsimError(f"{shot.source}: {error}") from None
    if len(faults) == len(shots):
        raise DgsimError("\n".join(faults.values()))
    return fitted, faults


def _tried(axis: Axis, varied: set[Plug]) -> Axis:
    try:
        plugs = matching_plugs(axis.plug)
    except DgsimError as error:
        raise DgsimError(f"--vary {axis.plug}: {error}") from None
    for plug in plugs:
        if plug in varied:
            raise DgsimError(f"--vary names {plug} twice; give all its values in one.")
        if plug.attribute.inert:
            warn(f"--vary {axis.plug}: {plug} has no effect, so its values will all look the same.")
    varied.update(plugs)
    if isinstance(axis, Range) and any(isinstance(plug.attribute, Int | Bool | Enum) for plug in plugs):
        axis = attrs.evolve(axis, is_whole=True)
    for value in axis.values():
        assign(f"{axis.plug}={value}", "--vary")
    return axis


def _check_frames(pictured: Sequence[int]) -> None:
    first, last = current_scene().settings.min_time, current_scene().settings.max_time
    if outside := [frame for frame in pictured if not first <= frame <= last]:
        raise DgsimError(f"--at is {outside[0]}; give a frame from {first:g} to {last:g}.")
