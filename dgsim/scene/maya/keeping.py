"""The values of attributes that a node of ours lacks."""

from __future__ import annotations

import collections
import functools
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.formats.maya_ascii import SetAttr, few_numbers, numbers, words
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
            continue
        for plug, kind, text, _, _, _ in group:
            found[plug[1:]] = _short_value(kind, text) if len(text) < 100 else _parsed(kind, text)
    return found


@functools.lru_cache(256)
def _short_value(kind: str, text: str) -> Any:
    values = None if kind == "string" or kind in _COUNTED else few_numbers(text)
    if values is None or len(values) > 16:
        return _parsed(kind, text)
    return values[0] if len(values) == 1 else tuple(values)


def _parsed(kind: str, text: str) -> Any:
    if kind == "string":
        return _packed("".join(words(text)), 1_000_000)
    values = numbers(text)
    if values is None:
        return _packed(text.strip())
    if kind in _COUNTED or len(values) > 16:
        return frozen_array(values[kind in _COUNTED :], np.float64)
    return values.item() if len(values) == 1 else tuple(values.tolist())


def _packed(text: str, longest: int = _LONGEST_TEXT) -> str | np.ndarray:
    return text if len(text) <= longest else np.frombuffer(text.encode(), np.uint8)
