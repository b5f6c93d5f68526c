"""Giving a node what its setAttr and addAttr statements say."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit
from dgsim.formats.maya_ascii import SWITCHES, SetAttr, numbers
from dgsim.graph import Enum, FilePath, Float, FloatArray, Matrix, Node, Plug, String, Time, changes
from dgsim.graph.numbers import Number
from dgsim.nodes.anim_curve import AnimCurve
from dgsim.nodes.keyframes import Tangent
from dgsim.scene.declarations import declare, enum_labels
from dgsim.scene.maya.conversion import Conversion
from dgsim.scene.maya.draft import Draft

_RUN = re.compile(r"(.+)\[(\d{1,9}):(\d{1,9})\]")
_MOST_ADDED = 1000  # to one node; the values of the rest are kept as those of unknown attributes are
_ADDED_NUMBERS = {"default": ("dv", "defaultValue"), "min": ("min", "minValue"), "max": ("max", "maxValue")}
_ADDED_SWITCHES = {"keyable": ("k", "keyable"), "hidden": ("h", "hidden")}


def own_plugs(node: Node, name: str) -> list[Plug]:
    """One plug or a run of elements; none if the node has no such plug."""
    run = _RUN.fullmatch(name)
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


class Setter:
    def __init__(self, draft: Draft, node: Node, conversion: Conversion) -> None:
        self._draft, self._node, self._conversion = draft, node, conversion

    def set(self, setting: SetAttr) -> list[Plug]:
        """The plugs that took the values. With none, the statement is not one that the node understands."""
        run = _RUN.fullmatch(setting.plug)
        if run and int(run[3]) - int(run[2]) > len(setting.values):
            return []
        plugs = own_plugs(self._node, setting.plug[1:])
        if not plugs or not setting.values.strip():
            return plugs
        attribute = plugs[0].attribute
        if (
            attribute.computed
            or not attribute.input
            or (isinstance(attribute, Time) and attribute.follows_scene)
        ):
            return []
        try:
            self._give(_leaves(plugs), setting)
        except DgsimError as error:
            fault = str(error).split(";")[0].rstrip(".")
            self._draft.report.note(f"{setting.file.place(setting.offset)}: {fault}; the value is not used.")
            return []
        return plugs

    def _give(self, leaves: list[Plug], setting: SetAttr) -> None:
        first, attribute = leaves[0], leaves[0].attribute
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
            factor = self._conversion.written(self._node.type_name, attribute)
            first.set(values[1:].reshape(-1, *attribute.row) * factor)
        elif len(values) == len(leaves):
            self._give_numbers(leaves, values)
        else:
            raise DgsimError(f"{first} cannot take these {len(values):,} numbers")

    def _give_numbers(self, leaves: list[Plug], values: np.ndarray) -> None:
        """A curve may have thousands of keys, so each attribute's values are checked together."""
        width = len({leaf.attribute for leaf in leaves})
        for leaf in leaves[:width]:
            if leaf.is_array or not isinstance(leaf.attribute, Number):
                raise DgsimError(f"{leaf} cannot take a number")
        for place, first in enumerate(leaves[:width]):
            attribute, column = first.attribute, leaves[place::width]
            factor = self._conversion.written(self._node.type_name, attribute)
            given = [value * factor for value in values[place::width].tolist()]
            is_real = type(attribute) in (Float, Time)
            if not (is_real and all(attribute.received(it, first) == it for it in {min(given), max(given)})):
                given = list(map(self._within_limits, column, given))
            for leaf, value in zip(column, given, strict=True):
                changes.initialise(leaf, value)

    def _within_limits(self, leaf: Plug, value: float) -> float:
        attribute = leaf.attribute
        nearest = attribute.received(value, leaf)
        if nearest == value:
            return nearest
        if isinstance(self._node, AnimCurve) and isinstance(attribute, Enum) and "Auto" in attribute.labels:
            tangent = Tangent.AUTO if value > Tangent.AUTO else Tangent.SPLINE
            nearest = tangent.value
            self._draft.report.note(f"Tangents of type {value:g} are taken as {tangent.name.lower()} ones.")
        elif abs(nearest - value) > 1e-6 * abs(value):  # else it is a limit, rounded to 32 bits
            self._draft.report.note(
                f"{leaf} is {value:g}, which is beyond dgsim's limits; {nearest:g} is used."
            )
        return nearest

    def _located(self, written: str, scene: Path) -> Path:
        locator = self._draft.locator
        return locator.locate(written, scene) or scene.parent / locator.remapped(written)


def add_attributes(node: Node, added: list[dict[str, str]]) -> None:
    """Those of a kind that we lack are left out, so that their values are kept as unknown ones."""
    descriptions: dict[str, dict[str, Any]] = {}
    roots: list[dict[str, Any]] = []
    for flags in added[:_MOST_ADDED]:
        with contextlib.suppress(DgsimError, ValueError):
            description = _described(flags)
            parent = descriptions.get(flags.get("p") or flags.get("parent") or "")
            (roots if parent is None else parent.setdefault("children", [])).append(description)
            descriptions[description["name"]] = descriptions[description["short"]] = description
    for description in roots:
        with contextlib.suppress(DgsimError, RecursionError):
            node.add_attribute(declare(description, node))


def _described(flags: dict[str, str]) -> dict[str, Any]:
    def given(*names: str) -> str:
        return next((flags[name] for name in names if name in flags), "")

    long, short = given("ln", "longName"), given("sn", "shortName")
    kind = given("at", "attributeType", "dt", "dataType") or "double"
    description: dict[str, Any] = {"name": long or short, "short": short or long, "type": kind}
    description["array"] = "m" in flags or "multi" in flags
    description |= {key: bool(SWITCHES.get(given(*names))) for key, names in _ADDED_SWITCHES.items()}
    description |= {key: float(given(*names)) for key, names in _ADDED_NUMBERS.items() if given(*names)}
    if kind == "enum":
        description["labels"] = enum_labels(given("en", "enumName"))
    return description
