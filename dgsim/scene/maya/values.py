"""Giving a node what its setAttr statements say."""

from __future__ import annotations

import functools
import math
import operator
import re
from pathlib import Path

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit
from dgsim.formats.maya_ascii import SetAttr, few_numbers, lock_and_keyable, numbers
from dgsim.graph import (
    Attribute,
    Enum,
    FilePath,
    Float,
    FloatArray,
    Matrix,
    Node,
    Plug,
    String,
    Time,
    changes,
)
from dgsim.graph.numbers import Number
from dgsim.nodes.anim_curve import AnimCurve
from dgsim.nodes.keyframes import Tangent
from dgsim.scene.maya.conversion import Conversion
from dgsim.scene.maya.draft import Draft

_RUN = re.compile(r"(.+)\[(\d{1,9}):(\d{1,9})\]")


def own_plugs(node: Node, name: str) -> list[Plug]:
    """One plug or a run of elements; none if the node has no such plug."""
    run = _RUN.fullmatch(name) if ":" in name else None
    try:
        if not run:
            return [node[name]]
        array, indices = node[run[1]], range(int(run[2]), int(run[3]) + 1)
        check_limit(len(indices), "elements of one array attribute", array)
        return [array[index] for index in indices]
    except DgsimError:
        return []


def _leaves(plugs: list[Plug]) -> list[Plug]:
    while any(plug.children for plug in plugs):
        plugs = [part for plug in plugs for part in plug.children or (plug,)]
    return plugs


@functools.lru_cache(4096)
def _factors(type_name: str, attribute: Attribute, conversion: Conversion) -> tuple[float, ...]:
    """One for each number of a plug or an element, if it is an input that holds only numbers."""
    parts = attribute.children or (attribute,)
    if not _takes_values(attribute) or not all(isinstance(part, Number) for part in parts):
        return ()
    if any(child.array for child in attribute.children):
        return ()
    return tuple(conversion.written(type_name, part) for part in parts)


def _takes_values(attribute: Attribute) -> bool:
    follows_time = isinstance(attribute, Time) and attribute.follows_scene
    return attribute.input and not attribute.computed and not follows_time


def _fits(attribute: Attribute, least: float, most: float) -> bool:
    """Whether it holds all values in this range as they are."""
    if type(attribute) is not Float and type(attribute) is not Time:
        return False
    low, high = attribute.min, attribute.max
    return (low is None or least >= low) and (high is None or most <= high) and math.isfinite(most - least)


@functools.lru_cache(4096)
def _is_unbounded(attribute: Attribute) -> bool:
    return all(_fits(part, -1e300, 1e300) for part in attribute.children or (attribute,))


class Setter:
    def __init__(self, draft: Draft, conversion: Conversion) -> None:
        self._draft, self._conversion = draft, conversion
        self._accepted: dict[tuple[Attribute, float], float] = {}  # switches and enums have few values

    def set(self, node: Node, setting: SetAttr) -> list[Plug]:
        """The plugs that took the values. With none, the statement is not one that the node understands."""
        name = setting.plug[1:]
        if not setting.values and name in node:  # it only has flags
            return [node[name]]
        run = _RUN.fullmatch(setting.plug) if setting.plug[-1] == "]" else None
        if run and int(run[3]) - int(run[2]) > len(setting.values):
            return []
        try:
            if run and (array := self._give_run(node, run, setting)):
                return [array]
            plugs = own_plugs(node, name)
            if not plugs or not setting.values or setting.values.isspace():
                return plugs
            if run or not self._give_few(plugs[0], setting.values):
                if not _takes_values(plugs[0].attribute):
                    return []
                self._give(_leaves(plugs), setting)
        except DgsimError as error:
            fault = str(error).split(";")[0].rstrip(".")
            self._draft.report.note(f"{setting.file.place(setting.offset)}: {fault}; the value is not used.")
            return []
        return plugs

    def _give_few(self, plug: Plug, text: str) -> bool:
        """The usual statement: a number, or one for each child."""
        factors = _factors(plug.node.type_name, plug.attribute, self._conversion)
        if not factors or plug.is_array or len(values := few_numbers(text) or ()) != len(factors):
            return False
        leaves, values = plug.children or (plug,), list(map(operator.mul, values, factors))
        if not (_is_unbounded(plug.attribute) and math.isfinite(sum(values))):
            values = [
                value
                if _fits(leaf.attribute, value, value)
                else self._within_limits(leaf, leaf.attribute, value)
                for leaf, value in zip(leaves, values, strict=True)
            ]
        for place, leaf in enumerate(leaves):
            changes.initialise(leaf, values[place])
        return True

    def _give_run(self, node: Node, run: re.Match[str], setting: SetAttr) -> Plug | None:
        """A curve may have thousands of keys, so each child's values are checked together."""
        array, count = next(iter(own_plugs(node, run[1][1:])), None), int(run[3]) - int(run[2]) + 1
        if not array or not array.is_array or array.attribute.per_instance:
            return None
        factors = _factors(node.type_name, array.attribute, self._conversion)
        if not factors or lock_and_keyable(setting.flags) != (None, None):
            return None
        if (values := numbers(setting.values)) is None or not 0 < len(values) == count * len(factors):
            return None
        check_limit(count, "elements of one array attribute", array)
        columns = (values.reshape(count, -1) * factors).T.tolist()
        for column, part in zip(columns, array.attribute.children or (array.attribute,), strict=True):
            if not _fits(part, min(column), max(column)):
                nearest = {it: self._within_limits(array, part, it) for it in dict.fromkeys(column)}
                column[:] = map(nearest.get, column)
        changes.initialise_run(array, int(run[2]), columns)
        return array

    def _give(self, leaves: list[Plug], setting: SetAttr) -> None:
        first, attribute = leaves[0], leaves[0].attribute
        type_name = first.node.type_name
        if first.is_array:
            raise DgsimError(f"{first} needs an index")
        if isinstance(attribute, String) and len(texts := setting.strings()) == len(leaves):
            for leaf, text in zip(leaves, texts, strict=True):
                is_path = text and isinstance(leaf.attribute, FilePath)
                leaf.set(self._located(text, setting.file.path) if is_path else text)
            return
        values = numbers(setting.values)
        if values is None:
            raise DgsimError(f"{first} is not given finite numbers")
        if isinstance(attribute, Matrix) and len(values) == 16:
            values[12:15] *= self._conversion.centimetre
            first.set(values)
        elif isinstance(attribute, FloatArray) and len(values) - 1 == values[0] * np.prod(attribute.row):
            first.set(values[1:].reshape(-1, *attribute.row) * self._conversion.written(type_name, attribute))
        elif len(values) != len(leaves):
            raise DgsimError(f"{first} cannot take these {len(values):,} numbers")
        elif wrong := [leaf for leaf in leaves if leaf.is_array or not isinstance(leaf.attribute, Number)]:
            raise DgsimError(f"{wrong[0]} cannot take a number")
        else:
            for leaf, value in zip(leaves, values.tolist(), strict=True):
                value *= self._conversion.written(type_name, leaf.attribute)
                changes.initialise(leaf, self._within_limits(leaf, leaf.attribute, value))

    def _within_limits(self, plug: Plug, attribute: Attribute, value: float) -> float:
        if (known := self._accepted.get((attribute, value))) is not None:
            return known
        nearest = attribute.received(value, plug)
        if nearest == value:
            self._accepted[attribute, value] = nearest
            return nearest
        if isinstance(plug.node, AnimCurve) and isinstance(attribute, Enum) and "Auto" in attribute.labels:
            tangent = Tangent.AUTO if value > Tangent.AUTO else Tangent.SPLINE
            nearest = tangent.value
            self._draft.report.note(f"Tangents of type {value:g} are taken as {tangent.name.lower()} ones.")
        elif abs(nearest - value) > 1e-6 * abs(value):  # else it is a limit, rounded to 32 bits
            self._draft.report.note(
                f"{plug} is {value:g}, which is beyond dgsim's limits; {nearest:g} is used."
            )
        return nearest

    def _located(self, written: str, scene: Path) -> Path:
        locator = self._draft.locator
        return locator.locate(written, scene) or scene.parent / locator.remapped(written)
