"""The `listHistory` command."""

from __future__ import annotations

from typing import Any

from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_targets, shapes_of
from dgsim.graph import Message, Node, Plug


@command(
    edits=False, f="future", lv="levels", pdo="pruneDagObjects", ac="allConnections", af="allFuture",
    ag="allGraphs", bf="breadthFirst", il="interestLevel", lf="leaf", gl="groupLevels",
)  # fmt: skip
def listHistory(
    *objects: Any,
    future: bool = False,
    levels: float = 0,
    pruneDagObjects: bool = False,
    allConnections: bool = False,
    allFuture: bool = False,
    allGraphs: bool = False,
    breadthFirst: bool = False,
    interestLevel: float = 0,
    leaf: bool = True,
    groupLevels: bool = False,
) -> list[str] | None:
    """Nodes and all that feeds them, nearest first, or with `future` all that they feed; None if nothing.

    A transform stands for its shapes, unless `leaf` is off. `pruneDagObjects` stops at the hierarchy.
    `allConnections` follows messages too. Every node is of interest, and the whole graph is always followed.
    """
    starts = [it.node if isinstance(it, Plug) else it for it in find_targets(objects, "listHistory")]
    shown = {it: [s for s in shapes_of(it) if leaf and not s["intermediateObject"].get()] for it in starts}
    depths = {
        node: 0 for start in starts for node in shown[start] or shapes_of(start)[: int(leaf)] or [start]
    }
    found = list(depths)
    for node in found:
        if (levels and depths[node] >= levels) or (depths[node] and pruneDagObjects and node.in_hierarchy):
            continue
        for other in _neighbours(node, future or allFuture, allConnections):
            if other not in depths:
                depths[other] = depths[node] + 1
                found.append(other)
    return [str(node) for node in found if not (pruneDagObjects and node.in_hierarchy)] or None


def _neighbours(node: Node, downstream: bool, with_messages: bool) -> list[Node]:
    """Those that pass geometry come first."""
    plugs = (
        [far for _, far in node.outgoing()]
        if downstream
        else [it.source for it in node.incoming() if it.source]
    )
    plugs = [plug for plug in plugs if with_messages or not isinstance(plug.attribute, Message)]
    return [plug.node for plug in sorted(plugs, key=lambda plug: plug.attribute.family != "mesh")]
