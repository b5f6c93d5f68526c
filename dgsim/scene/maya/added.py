"""Giving a node what its addAttr statements say."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.formats.maya_ascii import SWITCHES
from dgsim.graph import Attribute, Node, changes
from dgsim.graph.schema import name_table
from dgsim.scene.declarations import declare, enum_labels

_MOST_ADDED = 1000  # to one node; the values of the rest are kept as those of unknown attributes are
_ADDED_NUMBERS = {"default": ("dv", "defaultValue"), "min": ("min", "minValue"), "max": ("max", "maxValue")}
_ADDED_SWITCHES = {"keyable": ("k", "keyable"), "hidden": ("h", "hidden")}


def add_attributes(node: Node, added: list[dict[str, str]]) -> None:
    """Those of a kind that we lack are left out, so that their values are kept as unknown ones."""
    table, own = dict(node._dynamic), node.schema.by_name.keys()
    for names in _declared(tuple([tuple(flags.items()) for flags in added[:_MOST_ADDED]])):
        if own.isdisjoint(names) and table.keys().isdisjoint(names):
            table |= names
    changes.declare(node, table)


@functools.lru_cache(256)  # a rig's controls, like a skeleton's joints, all have the same
def _declared(added: tuple[tuple[tuple[str, str], ...], ...]) -> list[dict[str, Attribute]]:
    """Each outermost attribute with its children, by their names."""
    descriptions: dict[str, dict[str, Any]] = {}
    roots: list[dict[str, Any]] = []
    for flags in map(dict, added):
        with contextlib.suppress(DgsimError, ValueError):
            description = _described(flags)
            parent = descriptions.get(flags.get("p") or flags.get("parent") or "")
            (roots if parent is None else parent.setdefault("children", [])).append(description)
            descriptions[description["name"]] = descriptions[description["short"]] = description
    tables = []
    for description in filter(lambda it: it["name"], roots):
        with contextlib.suppress(DgsimError, RecursionError):
            tables.append(name_table([declare(description, "")], ""))
    return tables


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
