"""Commands for the scene's time, playback range and units."""

from __future__ import annotations

from typing import Any

import attrs

from dgsim.base import units
from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command, one_flag

_UNIT_NAMES = {"mm": "millimeter", "cm": "centimeter", "m": "meter", "km": "kilometer"}
_UNIT_NAMES |= {"in": "inch", "ft": "foot", "yd": "yard"}
_PLAYING = {"by": 1.0, "loop": "continuous", "playbackSpeed": 0.0, "maxPlaybackSpeed": 0.0, "view": "active"}


@command(q="query", e="edit", u="update")
def currentTime(
    time: float | None = None, *, query: bool = False, edit: bool = False, update: bool = True
) -> float:
    """Go to a frame, or with `query` only return it. This computes nothing, whatever `update` is."""
    if not query:
        if time is None:
            raise FlagError("currentTime: give a frame, or query=True.")
        scene().time = time
    return scene().time


@command(
    q="query", e="edit", min="minTime", max="maxTime", ast="animationStartTime", aet="animationEndTime",
    l="loop", ps="playbackSpeed", mps="maxPlaybackSpeed", v="view",
)  # fmt: skip
def playbackOptions(
    *,
    query: bool = False,
    edit: bool = False,
    minTime: float | None = None,
    maxTime: float | None = None,
    animationStartTime: float | None = None,
    animationEndTime: float | None = None,
    by: float | None = None,
    loop: Any = None,
    playbackSpeed: float | None = None,
    maxPlaybackSpeed: float | None = None,
    view: Any = None,
) -> Any:
    """Set or query the range that is played and exported, and the animation's range around it.

    An end that is not given moves only if it must, to keep the four in order. `loop`, `playbackSpeed`,
    `maxPlaybackSpeed` and `view` are for Maya's viewport: no frame is skipped here, and they are not kept.
    """
    playing = {"by": by, "loop": loop, "playbackSpeed": playbackSpeed, "maxPlaybackSpeed": maxPlaybackSpeed}
    playing |= {"view": view}
    if query and any(playing.values()):
        return _PLAYING[one_flag("playbackOptions", **playing)]
    if by not in (None, 1):
        raise FlagError("playbackOptions: 'by' can only be 1; give a step to exportGeometry instead.")
    settings = scene().settings
    flags = {"animationStartTime": animationStartTime, "minTime": minTime}
    flags |= {"maxTime": maxTime, "animationEndTime": animationEndTime}
    fields = dict(zip(flags, ("animation_start", "min_time", "max_time", "animation_end"), strict=True))
    if query:
        return getattr(settings, fields[one_flag("playbackOptions", **flags)])
    wanted = list(flags.values())
    if (given := [time for time in wanted if time is not None]) != sorted(given):
        raise DgsimError(f"playbackOptions: the times are out of order; keep {' <= '.join(flags)}.")
    times: dict[str, Any] = {}
    for place, field in enumerate(fields.values()):
        at_least = [time for time in wanted[: place + 1] if time is not None]
        at_most = [time for time in wanted[place:] if time is not None]
        times[field] = min([max([getattr(settings, field), *at_least]), *at_most])
    scene().settings = attrs.evolve(settings, **times)
    return None


@command(q="query", f="fullName", l="linear", t="time", a="angle", ua="updateAnimation")
def currentUnit(
    *,
    query: bool = False,
    fullName: bool = False,
    linear: Any = None,
    time: Any = None,
    angle: Any = None,
    updateAnimation: bool = False,
) -> str | None:
    """Set or query the unit of length and the frame rate. No value is rescaled, and no key is moved."""
    graph = scene()
    settings = graph.settings
    if query:
        flag = one_flag("currentUnit", linear=linear or not (time or angle), time=time, angle=angle)
        if flag == "time":
            names = {rate: name for name, rate in units.FRAME_RATES.items()}
            return names.get(settings.frame_rate, f"{settings.frame_rate:g}fps")
        if flag == "angle":
            return "degree" if fullName else "deg"
        return _UNIT_NAMES[settings.linear_unit] if fullName else settings.linear_unit
    if angle is not None and str(angle) not in ("deg", "degree"):
        raise DgsimError(f"currentUnit: angles cannot be in {angle!r}; give them in degrees.")
    if updateAnimation:
        raise DgsimError("currentUnit: keys stay on their frames; leave out updateAnimation.")
    graph.settings = attrs.evolve(
        settings,
        linear_unit=settings.linear_unit if linear is None else linear,
        frame_rate=settings.frame_rate if time is None else time,
    )
    return None
