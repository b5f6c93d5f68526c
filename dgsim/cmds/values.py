"""Commands that set and get the values of plugs."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.resolve import find_plugs, flattened
from dgsim.cmds.vertex_weights import vertex_weights
from dgsim.graph import Enum, FloatArray, Matrix, Plug, VectorArray
from dgsim.graph.numbers import Number, finite_number

_DATA_TYPES = {"string", "matrix", "doubleArray", "floatArray", "Int32Array", "vectorArray", "pointArray"}
_DATA_TYPES |= {f"{number}{count}" for number in ("double", "float", "long", "short") for count in (2, 3)}


@command(typ="type", l="lock", k="keyable", cb="channelBox", c="clamp", s="size", av="alteredValue", e="edit")
def setAttr(
    plug: Any,
    /,
    *values: Any,
    type: str | None = None,
    lock: bool | None = None,
    keyable: bool | None = None,
    channelBox: bool | None = None,
    clamp: bool = False,
    size: float | None = None,
    alteredValue: bool = False,
    edit: bool = False,
) -> None:
    """Set a plug, or a run of elements, from one value, a list or an array, or several values.

    `clamp` moves a number into its limits. `channelBox`, `size`, `alteredValue` and `edit` are hints to
    Maya's interface and loader, and have no effect here.
    """
    if values and (weights := vertex_weights(plug)):
        weights.set(values)
        return
    plugs = find_plugs(plug)
    if type is not None and type not in _DATA_TYPES:
        raise FlagError(f"setAttr: '{type}' is not a data type; use one of {', '.join(sorted(_DATA_TYPES))}.")
    if not values and (lock, keyable, channelBox, size) == (None,) * 4:
        raise DgsimError(f"setAttr: no value is given for {plug}; give one.")
    for target, share in zip(plugs, _shares(plug, plugs, values), strict=True):
        if lock is not None and not lock:
            target.locked = False
        if share:
            value = _gathered(target, share)
            target.set(_clamped(target, value) if clamp else value)
        if keyable is not None:
            target.keyable = keyable
        if lock:
            target.locked = True


def _shares(name: Any, plugs: list[Plug], values: Sequence[Any]) -> list[Sequence[Any]]:
    """The values that belong to each element of a run."""
    if len(plugs) == 1 or not values:
        return [values] * len(plugs)
    flat = flattened(value.tolist() if hasattr(value, "tolist") else value for value in values)
    each, spare = divmod(len(flat), len(plugs))
    if spare or not each:
        raise DgsimError(f"{name} has {len(plugs)} elements but {len(flat)} values; give each as many.")
    return [flat[start : start + each] for start in range(0, len(flat), each)]


def _gathered(plug: Plug, values: Sequence[Any]) -> Any:
    """One value, from the arguments in which Maya spreads it out."""
    attribute = plug.attribute
    if len(values) == 1:
        # getAttr gives a compound as [(x, y, z)], and that may come straight back.
        is_wrapped = len(plug.children) > 1 and isinstance(values[0], list) and len(values[0]) == 1
        return values[0][0] if is_wrapped else values[0]
    if plug.is_array or plug.children or isinstance(attribute, Matrix):
        return values
    if isinstance(attribute, FloatArray) and isinstance(values[0], int):  # a count, then the items
        items = values[1:]
        if isinstance(attribute, VectorArray) and len(items) == 3 * values[0]:
            items = list(zip(items[::3], items[1::3], items[2::3], strict=True))
        if len(items) == values[0]:
            return items
    raise DgsimError(f"{plug} cannot be {reprlib.repr(values)}; give one value.")


def _clamped(plug: Plug, value: Any) -> Any:
    attribute = plug.attribute
    if isinstance(attribute, Number) and not isinstance(value, str) and not plug.is_array:
        return attribute.clamped(finite_number(value, plug))
    return value


@command(
    edits=False,
    t="time",
    typ="type",
    s="size",
    mi="multiIndices",
    l="lock",
    k="keyable",
    se="settable",
    sl="silent",
)
def getAttr(
    plug: Any,
    /,
    *,
    time: float | None = None,
    asString: bool = False,
    type: bool = False,
    size: bool = False,
    multiIndices: bool = False,
    lock: bool = False,
    keyable: bool = False,
    settable: bool = False,
    silent: bool = False,
) -> Any:
    """A plug's value, now or at `time`, or one fact about the plug.

    As in Maya, a compound is `[(x, y, z)]`, a matrix is 16 numbers, and an empty array is None.
    """
    if weights := vertex_weights(plug):
        return weights.get()
    plugs = find_plugs(plug)
    facts = {"type": type, "size": size, "multiIndices": multiIndices}
    facts |= {"lock": lock, "keyable": keyable, "settable": settable}
    if any(facts.values()):
        return _fact(plugs[0], one_flag("getAttr", **facts))
    _warn_if_off(plugs[0])
    values = [_as_maya_gives(target, target.get(time), asString) for target in plugs]
    return values if len(plugs) > 1 or plugs[0].children else values[0]


def _warn_if_off(plug: Plug) -> None:
    """Of an array that is computed only on demand."""
    attribute, node = plug.attribute, plug.node
    if attribute.computed and isinstance(attribute, FloatArray):
        for needed in (condition for condition in attribute.applies_if if not condition.holds(node)):
            warn(f"{plug} is empty unless {needed.text(node.schema.by_name)}; set {node}.{needed.switch}.")


def _fact(plug: Plug, flag: str) -> Any:
    match flag:
        case "type":
            return (
                "TdataCompound"
                if plug.single.is_array or plug.attribute.type == "compound"
                else plug.attribute.type
            )
        case "size" if plug.is_array:
            return len(plug.indices)
        case "size":
            return len(plug.get()) if isinstance(plug.attribute, FloatArray) else 1
        case "multiIndices":
            return (plug.indices or None) if plug.is_array else None
        case "lock":
            return plug.locked
    return getattr(plug, flag)


def _as_maya_gives(plug: Plug, value: Any, as_string: bool) -> Any:
    attribute = plug.attribute
    if plug.single.is_array and isinstance(value, Mapping):
        return [_as_maya_gives(plug[index], part, as_string) for index, part in value.items()] or None
    if plug.children:
        return tuple(_as_maya_gives(*pair, as_string) for pair in zip(plug.children, value, strict=True))
    if isinstance(attribute, VectorArray):
        return list(map(tuple, value.tolist())) or None
    if isinstance(attribute, Matrix | FloatArray):
        return np.ravel(value).tolist() or None
    return attribute.label(value) if as_string and isinstance(attribute, Enum) else value
