"""The small procedures with which MEL scripts take names apart and ask about nodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dgsim import cmds
from dgsim.cmds.current import scene
from dgsim.cmds.resolve import find_node


def attributeExists(attribute: str, node: str) -> bool:
    return bool(attribute and node) and cmds.objExists(node) and attribute in find_node(node)


def plugNode(plug: str) -> str:
    return plug.partition(".")[0]


def plugAttr(plug: str) -> str:
    return plug.partition(".")[2]


def longNameOf(node: str) -> str:
    return "".join(cmds.ls(node, long=True)[:1])


def shortNameOf(node: str) -> str:
    return "".join(cmds.ls(node)[:1])


def firstParentOf(node: str) -> str:
    return "".join((cmds.listRelatives(node, parent=True, fullPath=True) or [])[:1])


def rootOf(node: str) -> str:
    return "|".join(longNameOf(node).split("|")[:2])


def selectedNodes() -> list[str]:
    return cmds.ls(selection=True, objectsOnly=True, long=True)


def currentTimeUnitToFPS() -> float:
    return scene().settings.frame_rate


FUNCTIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        *(attributeExists, plugNode, plugAttr, longNameOf, shortNameOf, firstParentOf, rootOf),
        *(selectedNodes, currentTimeUnitToFPS),
    )
}
