"""The values of attributes that a node of ours lacks."""

from __future__ import annotations

import collections
import functools
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.formats.maya_ascii import SetAttr, numbers, words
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
    return (_short_value if len(setting.values) < 100 else _parsed)(setting.type, setting.values)


def _parsed(kind: str, text: str) -> Any:
    if kind == "string":
        return _packed("".join(words(text)), 1_000_000)
    values = numbers(text)
    if values is None:
        return _packed(text.strip())
    if kind in _COUNTED or len(values) > 16:
        return frozen_array(values[kind in _COUNTED :], np.float64)
    return values.item() if len(values) == 1 else tuple(values.tolist())


_short_value = functools.lru_cache(256)(_parsed)


def _packed(text: str, longest: int = _LONGEST_TEXT) -> str | np.ndarray:
    return text if len(text) <= longest else np.frombuffer(text.encode(), np.uint8)
