"""Commands that make, break and list connections."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.flags import command, one_flag
from dgsim.cmds.resolve import find_plug, find_targets, find_type_names
from dgsim.graph import Node, Plug, Shape


@command(f="force", na="nextAvailable", l="lock")
def connectAttr(
    source: Any, destination: Any, /, *, force: bool = False, nextAvailable: bool = False, lock: bool = False
) -> None:
    """Drive one plug from another. `force` replaces its source; `nextAvailable` picks an array's element."""
    end = find_plug(destination)
    if nextAvailable and end.is_array:
        end = end.next_element()
    find_plug(source).connect(end, force=force)
    if lock:
        end.locked = True


@command(na="nextAvailable")
def disconnectAttr(source: Any, destination: Any, /, *, nextAvailable: bool = False) -> None:
    """Break a connection. The destination keeps its value. `nextAvailable` searches an array for it."""
    start, end = find_plug(source).single, find_plug(destination)
    candidates = list(end) if nextAvailable and end.is_array else [end]
    connected = [plug for plug in candidates if plug.source is start]
    if not connected:
        raise DgsimError(
            f"There is no connection from {start} to {end}; listConnections lists those there are."
        )
    connected[0].disconnect()


@command(edits=False, iuc="ignoreUnitConversion")
def isConnected(source: Any, destination: Any, /, *, ignoreUnitConversion: bool = False) -> bool:
    """Whether one plug drives another directly, or with `ignoreUnitConversion` through such a node."""
    start, driver = find_plug(source).single, find_plug(destination).source
    if ignoreUnitConversion and driver and driver is not start and driver.node.type_name == "unitConversion":
        driver = driver.node["input"].source
    return driver is start


@command(
    edits=False, dfs="destinationFromSource", sfd="sourceFromDestination", ged="getExactDestination",
    ges="getExactSource", gla="getLockedAncestor", id="isDestination", ied="isExactDestination",
    ies="isExactSource", il="isLocked", **{"is": "isSource"},
)  # fmt: skip
def connectionInfo(
    name: Any,
    /,
    *,
    destinationFromSource: bool = False,
    sourceFromDestination: bool = False,
    getExactDestination: bool = False,
    getExactSource: bool = False,
    getLockedAncestor: bool = False,
    isDestination: bool = False,
    isExactDestination: bool = False,
    isSource: bool = False,
    isExactSource: bool = False,
    isLocked: bool = False,
) -> bool | str | list[str]:
    """One fact about a plug's connections or its lock. All but the two `isExact` flags look at the compounds
    and arrays around it too. What there is none of is "", or an empty list.
    """
    plug = find_plug(name).single
    around = [it for it in plug.lineage() if it.attribute.connectable]
    end = next((it for it in around if it.source), None)
    start = next((it for it in around if it.destinations), None)
    holder = next((it for it in plug.lineage() if it.has_own_lock), None)
    facts: dict[str, tuple[bool, Any]] = {
        "destinationFromSource": (destinationFromSource, list(map(str, start.destinations if start else ()))),
        "sourceFromDestination": (sourceFromDestination, str(end.source) if end else ""),
        "getExactDestination": (getExactDestination, str(end or "")),
        "getExactSource": (getExactSource, str(start or "")),
        "getLockedAncestor": (getLockedAncestor, str(holder or "")),
        "isDestination": (isDestination, end is not None),
        "isExactDestination": (isExactDestination, end is plug),
        "isSource": (isSource, start is not None),
        "isExactSource": (isExactSource, start is plug),
        "isLocked": (isLocked, holder is not None),
    }
    return facts[one_flag("connectionInfo", **{flag: asked for flag, (asked, _) in facts.items()})][1]


@command(
    edits=False,
    s="source",
    d="destination",
    p="plugs",
    c="connections",
    sh="shapes",
    t="type",
    et="exactType",
    fnn="fullNodeName",
    scn="skipConversionNodes",
)
def listConnections(
    *objects: Any,
    source: bool = True,
    destination: bool = True,
    plugs: bool = False,
    connections: bool = False,
    shapes: bool = False,
    type: Any = None,
    exactType: bool = False,
    fullNodeName: bool = False,
    skipConversionNodes: bool = False,
) -> list[str] | None:
    """What is connected to nodes or plugs; None if nothing is. A shape goes by its transform unless `shapes`.

    `plugs` gives plugs in place of nodes, and `connections` puts the near plug before each. There are no
    conversion nodes to skip.
    """
    kinds = find_type_names(type)
    names = []
    for target in find_targets(objects, "listConnections"):
        for near, far in _links(target, source, destination):
            node = far.node
            if kinds and not kinds.intersection([node.type_name] if exactType else node.type_names()):
                continue
            if isinstance(node, Shape) and not (shapes or plugs):
                node = node.parent or node
            name = node.path if fullNodeName else str(node)
            names += [str(near)] if connections else []
            names.append(f"{name}.{far.name}" if plugs else name)
    return names or None


def _links(target: Node | Plug, incoming: bool, outgoing: bool) -> list[tuple[Plug, Plug]]:
    """Pairs of a plug of the target and the plug at the other end."""
    node = target if isinstance(target, Node) else target.node
    links = [(plug, plug.source) for plug in node.incoming() if plug.source] if incoming else []
    links += node.outgoing() if outgoing else []
    return [(near, far) for near, far in links if target is node or target in near.lineage()]
