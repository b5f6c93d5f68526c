"""The values of attributes that a node of ours lacks."""

from __future__ import annotations

import collections
from typing import Any

import numpy as np

from dgsim.formats.maya_ascii import SetAttr, numbers
from dgsim.scene.maya.draft import root_of

_MOST_PLUGS = 16  # for one attribute; skin weights would otherwise need one for each vertex
_LONGEST_TEXT = 4096  # beyond it, text is kept as bytes, which a scene file stores apart from its JSON
_COUNTED = ("doubleArray", "floatArray", "Int32Array", "vectorArray", "pointArray")


def kept_values(settings: list[SetAttr]) -> dict[str, Any]:
    """By plug. An attribute that many statements set keeps those statements, as text."""
    groups = collections.defaultdict(list)
    for setting in settings:
        groups[root_of(setting.plug)].append(setting)
    found = {}
    for root, group in groups.items():
        if len(group) > _MOST_PLUGS:
            lines = [f'"{it.plug}"{it.type and f" -type {it.type}"}{it.values};' for it in group]
            found[root] = _packed("\n".join(lines))
        else:
            found |= {setting.plug[1:]: _value(setting) for setting in group}
    return found


def _value(setting: SetAttr) -> Any:
    if setting.type == "string":
        return _packed("".join(setting.strings()), 1_000_000)
    values = numbers(setting.values)
    if values is None:
        return _packed(setting.values.strip())
    if setting.type in _COUNTED or len(values) > 16:
        return values[setting.type in _COUNTED :]
    return values.item() if len(values) == 1 else values.tolist()


def _packed(text: str, longest: int = _LONGEST_TEXT) -> str | np.ndarray:
    return text if len(text) <= longest else np.frombuffer(text.encode(), np.uint8)
