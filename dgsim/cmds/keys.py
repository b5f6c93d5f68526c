"""The `setKeyframe` command."""

from __future__ import annotations

import re
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, suggestion
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_targets, flattened, plug_of
from dgsim.graph import Bool, Enum, Node, Plug
from dgsim.graph.numbers import Number, finite_number
from dgsim.nodes.anim_curve import TANGENT_LABELS, AnimCurve
from dgsim.nodes.keyframes import Tangent

_CURVE_TYPES = {"doubleLinear": "animCurveTL", "doubleAngle": "animCurveTA"}
_TANGENTS = {label.lower(): number for label, number in TANGENT_LABELS.items() if number != Tangent.FIXED}


@command(at="attribute", t="time", v="value", itt="inTangentType", ott="outTangentType")
def setKeyframe(
    *objects: Any,
    attribute: Any = None,
    time: Any = None,
    value: Any = None,
    inTangentType: str = "auto",
    outTangentType: str | None = None,
) -> int:
    """Key plugs, or the keyable plugs of nodes, and return the number of keys set.

    `attribute` and `time` may be lists. The time and the value default to the present ones. Tangents
    default to auto, except that a switch or an enum holds its value until the next key.
    """
    times = flattened([time.tolist() if hasattr(time, "tolist") else time])
    times = [finite_number(frame, "setKeyframe: the time") for frame in times] or [scene().time]
    targets = find_targets(objects, "setKeyframe")
    plugs = list(dict.fromkeys(plug for target in targets for plug in _plugs(target, flattened([attribute]))))
    for plug in plugs:
        plug.check_unlocked()
        number = plug.get() if value is None else plug.attribute.checked(value, plug)
        is_stepped = isinstance(plug.attribute, Bool | Enum)
        names = inTangentType, outTangentType or ("step" if is_stepped else "auto")
        tangents = [tangent_number(name, "setKeyframe") for name in names]
        curve = _curve_of(plug)
        for frame in times:
            curve.set_key(frame, number, *tangents)
        if scene().time in times:
            plug.release()
    return len(plugs) * len(times)


def tangent_number(name: str, command_name: str) -> int:
    if name.lower() not in _TANGENTS:
        hint = suggestion(name, _TANGENTS)
        raise FlagError(
            f"{command_name}: '{name}' is no tangent type; use one of {', '.join(_TANGENTS)}.{hint}"
        )
    return _TANGENTS[name.lower()]


def _plugs(target: Node | Plug, attributes: list[Any]) -> list[Plug]:
    if isinstance(target, Node) and not attributes:
        plugs = [plug for root in target.root_plugs() for plug in numbers_in(root)]
        return [plug for plug in plugs if plug.keyable and can_be_keyed(plug)]
    named = [target] if isinstance(target, Plug) else [plug_of(target, str(name)) for name in attributes]
    for plug in named:
        if not numbers_in(plug):
            raise DgsimError(
                f"{plug} ({plug.attribute.type}) cannot be keyed; give a plug that holds a number."
            )
    return [leaf for plug in named for leaf in numbers_in(plug)]


def can_be_keyed(plug: Plug) -> bool:
    return plug.settable and plug.attribute.connectable


def numbers_in(plug: Plug) -> list[Plug]:
    if plug.is_array or plug.children:
        return [leaf for part in plug for leaf in numbers_in(part)]
    return [plug] if isinstance(plug.attribute, Number) else []


def _curve_of(plug: Plug) -> AnimCurve:
    if plug.source is None:
        name = re.sub(r"\W+", "_", f"{plug.node.name}_{plug.name}")
        created = scene().create(_CURVE_TYPES.get(plug.attribute.type, "animCurveTU"), name)
        created["tangentType"], created["weightedTangents"] = Tangent.AUTO, False
        created["output"].connect(plug)
    assert plug.source
    if not isinstance(plug.source.node, AnimCurve):
        raise DgsimError(f"{plug} is connected to {plug.source}, which is no curve; disconnect it first.")
    return plug.source.node
