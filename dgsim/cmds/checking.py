"""The command that looks over a scene before it is simulated."""

from __future__ import annotations

from typing import Any

import attrs

from dgsim.base.errors import FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command


@command(edits=False, tf="timedFrames")
def checkScene(timedFrames: float | None = None) -> dict[str, Any]:
    """Look for wrong scale, crossings at the start, slivers, too much thickness and whatever is missing.

    Returns `findings`, each with its check, level, node, fault, remedy and vertices; and the `cost` of the
    playback range in seconds and bytes, or None if nothing can be simulated. The time comes from simulating
    up to `timedFrames` frames, by default 24. The scene and its kept frames stay as they are.
    """
    from dgsim.scene.checks import check_scene
    from dgsim.scene.checks.cost import USUAL_TIMED_FRAMES

    count = USUAL_TIMED_FRAMES if timedFrames is None else timedFrames
    if count < 0 or count != int(count):
        raise FlagError(f"checkScene: timedFrames cannot be {count:g}; give a whole number of 0 or more.")
    findings, cost = check_scene(scene(), int(count))
    return {"findings": [finding.as_plain() for finding in findings], "cost": cost and attrs.asdict(cost)}
