"""The `setKeyframe` command."""

from __future__ import annotations

import re
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, suggestion
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_targets, flattened, plug_of, shapes_of
from dgsim.graph import Bool, Enum, Node, Plug, Shape
from dgsim.graph.numbers import Number, finite_number
from dgsim.nodes.anim_curve import TANGENT_LABELS, AnimCurve
from dgsim.nodes.keyframes import Tangent

_CURVE_TYPES = {"doubleLinear": "animCurveTL", "doubleAngle": "animCurveTA"}
_TANGENTS = {label.lower(): number for label, number in TANGENT_LABELS.items() if number != Tangent.FIXED}


@command(
    at="attribute", t="time", v="value", itt="inTangentType", ott="outTangentType", hi="hierarchy", s="shape",
    bd="breakdown", cp="controlPoints", pcs="preserveCurveShape", i="insert",
)  # fmt: skip
def setKeyframe(
    *objects: Any,
    attribute: Any = None,
    time: Any = None,
    value: Any = None,
    inTangentType: str = "auto",
    outTangentType: str | None = None,
    hierarchy: str = "none",
    shape: bool = False,
    breakdown: bool = False,
    controlPoints: bool = False,
    preserveCurveShape: bool = False,
    insert: bool = False,
) -> int:
    """Key plugs, or the keyable plugs of nodes, and return the number of keys set.

    `attribute` and `time` may be lists. The time and the value default to the present ones. Tangents
    default to auto, except that a switch or an enum holds its value until the next key. `hierarchy` "below"
    keys the transforms below too, and `shape` their shapes. `insert` takes each value from the curve.
    """
    unsupported = {
        "breakdown": breakdown,
        "controlPoints": controlPoints,
        "preserveCurveShape": preserveCurveShape,
    }
    for flag, is_on in (unsupported | {"hierarchy": hierarchy not in ("none", "below")}).items():
        if is_on:
            raise FlagError(f"setKeyframe: that value of '{flag}' is not supported; leave the flag out.")
    times = flattened([time.tolist() if hasattr(time, "tolist") else time])
    times = [finite_number(frame, "setKeyframe: the time") for frame in times] or [scene().time]
    targets = find_targets(objects, "setKeyframe")
    nodes = [target for target in targets if isinstance(target, Node)]
    nodes = [it for node in nodes for it in (node.walk() if hierarchy == "below" else [node])]
    targets += [node for node in nodes if not isinstance(node, Shape)]
    targets += [it for node in nodes for it in shapes_of(node) if shape and attribute is None]
    plugs = list(
        dict.fromkeys(plug for target in targets for plug in plugs_named(target, flattened([attribute])))
    )
    for plug in plugs:
        plug.check_unlocked()
        number = plug.get() if value is None else plug.attribute.checked(value, plug)
        is_stepped = isinstance(plug.attribute, Bool | Enum)
        names = inTangentType, outTangentType or ("step" if is_stepped else "auto")
        tangents = [tangent_number(name, "setKeyframe") for name in names]
        values = [plug.get(frame) if insert else number for frame in times]
        curve = curve_of(plug)
        for frame, keyed in zip(times, values, strict=True):
            curve.set_key(frame, keyed, *tangents)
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


def plugs_named(target: Node | Plug, attributes: list[Any]) -> list[Plug]:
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


def curve_of(plug: Plug) -> AnimCurve:
    if plug.source is None:
        name = re.sub(r"\W+", "_", f"{plug.node.name}_{plug.name}")
        created = scene().create(_CURVE_TYPES.get(plug.attribute.type, "animCurveTU"), name)
        created["tangentType"], created["weightedTangents"] = Tangent.AUTO, False
        created["output"].connect(plug)
    assert plug.source
    if not isinstance(plug.source.node, AnimCurve):
        raise DgsimError(f"{plug} is connected to {plug.source}, which is no curve; disconnect it first.")
    return plug.source.node
