"""Commands that query, change and remove keys.

Each takes plugs, nodes or curves, and with none the selection. `time` and `index` narrow the keys down:
a number, a pair `(first, last)`, text such as `"5:"`, or a list of those.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import check_type, command, one_flag
from dgsim.cmds.key_choice import curves_of, find_curves, find_keys, spans
from dgsim.cmds.keys import tangent_number
from dgsim.nodes.anim_curve import TANGENT_LABELS, AnimCurve
from dgsim.nodes.keyframes import Tangent

_CHOICE: dict[str, Any] = {"at": "attribute", "t": "time", "in": "index"}
_TANGENT_NAMES = {number: label.lower() for label, number in TANGENT_LABELS.items()}


@command(**_CHOICE, cl="clear")
def cutKey(
    *objects: Any, attribute: Any = None, time: Any = None, index: Any = None, clear: bool = False
) -> int:
    """Remove keys, and return the number of curves that lost some. No clipboard keeps them, `clear` or not.

    A curve goes with its last key, and what it drove keeps its present value.
    """
    chosen = find_keys(objects, attribute, time, index, "cutKey")
    for curve, places in chosen.items():
        _check_unlocked(curve)
        keys = curve.keys
        if len(places) == len(keys):
            scene().delete([curve])
        else:
            curve.remove_keys(keys[place].time for place in places)
    return len(chosen)


@command(
    **_CHOICE,
    q="query",
    e="edit",
    tc="timeChange",
    vc="valueChange",
    iv="indexValue",
    kc="keyframeCount",
    n="name",
    ev="eval",
    r="relative",
    a="absolute",
    o="option",
)
def keyframe(
    *objects: Any,
    attribute: Any = None,
    time: Any = None,
    index: Any = None,
    query: bool = False,
    edit: bool = False,
    timeChange: float | None = None,
    valueChange: float | None = None,
    indexValue: bool = False,
    keyframeCount: bool = False,
    name: bool = False,
    eval: bool = False,
    relative: bool = False,
    absolute: bool = False,
    option: str = "move",
) -> Any:
    """Give keys a new time or value, or with `relative` add to them. Returns the number of curves changed.

    A key may pass or replace another only with `option="over"`. A query gives the keys' times, or else
    their indices, times and values as asked, key by key; their count; their curves' names; or with `eval`
    each curve's value at `time`. It gives None for no keys.
    """
    if query and eval:
        frame = _one_time(time, "keyframe")
        curves = find_curves(objects, attribute, "keyframe")
        return [curve["curve"].get().value(frame) for curve in curves] or None
    chosen = find_keys(objects, attribute, time, index, "keyframe")
    if query:
        if keyframeCount:
            return sum(map(len, chosen.values()))
        if name:
            return list(map(str, chosen)) or None
        asked = indexValue, timeChange or not (indexValue or valueChange), valueChange
        rows = [(i, curve.keys[i].time, curve.keys[i].value) for curve in chosen for i in chosen[curve]]
        return [item for row in rows for item in itertools.compress(row, asked)] or None
    if timeChange is None and valueChange is None:
        raise FlagError("keyframe: give timeChange, valueChange or query=True.")
    if relative and absolute:
        raise FlagError("keyframe: give only one of relative and absolute.")
    if option not in ("move", "over"):
        raise FlagError(f"keyframe: option cannot be '{option}'; give 'move' or 'over'.")
    for curve, places in chosen.items():
        _check_unlocked(curve)
        keys = [curve.keys[place] for place in places]
        if valueChange is not None:
            _set_values(curve, {key.time: valueChange + relative * key.value for key in keys})
        if timeChange is not None:
            _move(
                curve, {key.time: timeChange + relative * key.time for key in keys}, may_pass=option == "over"
            )
        for plug in curve["output"].destinations:
            plug.release()
    return len(chosen)


def _set_values(curve: AnimCurve, values: dict[float, float]) -> None:
    indices = curve.key_indices
    for time, value in values.items():
        for plug in curve["output"].destinations:
            plug.attribute.checked(value, plug)
        curve["keyTimeValue"][indices[time]]["keyValue"] = value


def _move(curve: AnimCurve, new_times: dict[float, float], *, may_pass: bool) -> None:
    if len(set(new_times.values())) < len(new_times):
        raise DgsimError(f"Several keys of {curve} would share a frame; choose one, or give relative=True.")
    after = [new_times.get(key.time, key.time) for key in curve.keys]
    if not may_pass and any(earlier >= later for earlier, later in itertools.pairwise(after)):
        raise DgsimError(f"A key of {curve} would reach its neighbour; give option='over' to let it.")
    curve.move_keys(new_times)


@command(
    **_CHOICE,
    q="query",
    e="edit",
    itt="inTangentType",
    ott="outTangentType",
    ia="inAngle",
    oa="outAngle",
)
def keyTangent(
    *objects: Any,
    attribute: Any = None,
    time: Any = None,
    index: Any = None,
    query: bool = False,
    edit: bool = False,
    inTangentType: Any = None,
    outTangentType: Any = None,
    inAngle: float | None = None,
    outAngle: float | None = None,
) -> Any:
    """Set how curves enter and leave keys, and return the number of curves; or query it, key by key.

    An angle makes the tangent fixed. It is in degrees, and 45 is a rise of one unit in a frame.
    """
    chosen = find_keys(objects, attribute, time, index, "keyTangent")
    flags = {"inTangentType": inTangentType, "outTangentType": outTangentType}
    flags |= {"inAngle": inAngle, "outAngle": outAngle}
    if query:
        flag = one_flag("keyTangent", **flags)
        return [_tangent_answer(curve, place, flag) for curve in chosen for place in chosen[curve]] or None
    if all(value is None for value in flags.values()):
        raise FlagError(f"keyTangent: give query=True, or one of {', '.join(flags)}.")
    sides = {"In": _side_values(inTangentType, inAngle), "Out": _side_values(outTangentType, outAngle)}
    for curve, places in chosen.items():
        _check_unlocked(curve)
        elements = [element for _, element in sorted(curve.key_indices.items())]
        for place, (side, values) in itertools.product(places, sides.items()):
            for part, value in values.items():
                curve[f"keyTan{side}{part}"][elements[place]] = (
                    value / curve.rise_scale if part == "Y" else value
                )
    return len(chosen)


def _side_values(type_name: Any, angle: float | None) -> dict[str, float]:
    if angle is not None:
        if not -90 < angle < 90:
            raise DgsimError(f"keyTangent: an angle cannot be {angle:g}; give one between -90 and 90.")
        run, rise = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        return {"Type": Tangent.FIXED, "X": run / scene().settings.frame_rate, "Y": rise}
    if type_name is None:
        return {}
    check_type("keyTangent", "the tangent type", type_name, "str")
    return {"Type": tangent_number(type_name, "keyTangent")}


def _tangent_answer(curve: AnimCurve, place: int, flag: str) -> float | str:
    key, leaving = curve.keys[place], flag.startswith("out")
    if flag.endswith("Angle"):
        return math.degrees(math.atan(curve["curve"].get().slope(place, leaving=leaving)))
    return _TANGENT_NAMES[Tangent((key.leaving if leaving else key.entering).tangent)]


@command(edits=False, at="attribute", t="time", w="which", ts="timeSlider", c="curve")
def findKeyframe(
    *objects: Any,
    attribute: Any = None,
    time: Any = None,
    which: str = "next",
    timeSlider: bool = False,
    curve: bool = False,
) -> Any:
    """The time of the next, previous, first or last key, from `time` or from now. With `curve`, the curves.

    The search wraps round at either end, and with no keys gives the time that it started from.
    `timeSlider` searches the selection's keys within the playback range.
    """
    graph = scene()
    if which not in ("next", "previous", "first", "last"):
        raise FlagError(f"findKeyframe: which cannot be '{which}'; give next, previous, first or last.")
    if timeSlider and not objects:
        curves = curves_of(item.node for item in graph.selection)
    else:
        curves = find_curves(objects, attribute, "findKeyframe")
    if curve:
        return list(map(str, curves)) or None
    now = _one_time(time, "findKeyframe")
    times = sorted({key.time for each in curves for key in each.keys}, reverse=which in ("previous", "last"))
    if timeSlider:
        times = [frame for frame in times if graph.settings.min_time <= frame <= graph.settings.max_time]
    onward = {"next": [t for t in times if t > now], "previous": [t for t in times if t < now]}
    return [*onward.get(which, []), *times, now][0]


def _one_time(time: Any, command_name: str) -> float:
    if time is None:
        return scene().time
    place = f"{command_name}: the time"
    found = spans(time, place)
    if len(found) != 1 or found[0][0] != found[0][1]:
        raise FlagError(f"{place} must be one frame here; give a number.")
    return found[0][0]


def _check_unlocked(curve: AnimCurve) -> None:
    for plug in curve["output"].destinations:
        plug.check_unlocked()
