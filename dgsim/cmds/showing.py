"""Commands that hide and show nodes, and mark a place."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.components import find_items
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.members import expanded
from dgsim.cmds.shapes import create_shape, select_transform
from dgsim.graph import Node


@command(all="allObjects", cs="clearSelection")
def hide(*objects: Any, allObjects: bool = False, clearSelection: bool = False) -> None:
    """Turn off the visibility of nodes, or of all at the top of the hierarchy."""
    nodes = _hierarchy(is_top=True) if allObjects else _nodes("hide", objects)
    _set_visibility(nodes, False)
    if clearSelection:
        scene().selection = []


@command(all="allObjects", a="above", b="below")
def showHidden(*objects: Any, allObjects: bool = False, above: bool = False, below: bool = False) -> None:
    """Turn on the visibility of nodes, of those `above` and `below` them too, or of all."""
    for node in _hierarchy(is_top=False) if allObjects else _nodes("showHidden", objects):
        _set_visibility([node, *(node.lineage() if above else ()), *(node.walk() if below else ())], True)


@command(n="name", p="position", a="absolute", r="relative")
def spaceLocator(
    *, name: str | None = None, position: Any = None, absolute: bool = False, relative: bool = False
) -> list[str]:
    """Make a locator, and return `[transform]`. The transform is at the origin, whatever the `position`."""
    shape = create_shape("locator", name or "locator#")
    if position is not None:
        shape["localPosition"] = position
    return [select_transform(shape)]


def _hierarchy(*, is_top: bool) -> list[Node]:
    return [node for node in scene().nodes if node.in_hierarchy and not (is_top and node.parent)]


def _nodes(command_name: str, objects: tuple[Any, ...]) -> list[Node]:
    items = expanded(find_items(objects) if objects else scene().selection)
    for item in items:
        if item.vertices is not None:
            raise DgsimError(f"{command_name}: components of {item.node} are always shown; give the object.")
    return [item.node for item in items if item.node.in_hierarchy]


def _set_visibility(nodes: list[Node], is_on: bool) -> None:
    for node in nodes:
        if node["visibility"].get() != is_on:
            node["visibility"] = is_on
