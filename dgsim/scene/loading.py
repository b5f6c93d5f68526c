"""From a .dgs file to a graph, through the same checks as any other edit."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.graph import Graph, Node, Plug, Settings
from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.unknown import StandIn, keep
from dgsim.scene.archive import damaged, read_archive
from dgsim.scene.declarations import declare
from dgsim.scene.missing import missing_types, set_aside, stand_in_type


def load_scene(graph: Graph, path: Path) -> None:
    """Fill a new graph with a file's nodes, settings and time, leaving nothing to undo."""
    with _reading(graph, path) as document:
        graph.settings, graph.time = Settings(**document["settings"]), document["time"]
        _build(graph, document, "", own_singletons=True)
    graph.clear_history()


def import_scene(graph: Graph, path: Path, namespace: str = "") -> list[Node]:
    """Add a file's nodes as one undo step, and return them. Names that are taken get their number raised."""
    with _reading(graph, path) as document:
        prefix = f"{namespace.strip(':')}:" if namespace.strip(":") else ""
        return _build(graph, document, prefix, own_singletons=False)


@contextlib.contextmanager
def _reading(graph: Graph, path: Path) -> Iterator[dict[str, Any]]:
    document = read_archive(path)
    try:
        with graph.edit(), np.errstate(all="raise", under="ignore"):
            yield document
    except DgsimError as error:
        raise damaged(path, str(error).split(";")[0].rstrip(".")) from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        raise damaged(path) from None
    for notice in missing_types(document["nodes"]):
        warn(f"{path}: {notice}")


def _build(graph: Graph, document: dict[str, Any], prefix: str, *, own_singletons: bool) -> list[Node]:
    singletons = {node.type_name: node for node in graph.nodes if node.singleton}
    nodes: list[Node] = []
    records: dict[Node, dict[str, Any]] = {}
    parents = {record.get("parent") for record in document["nodes"]}
    for number, record in enumerate(document["nodes"]):
        kind = record["type"] if record["type"] in NODE_TYPES else stand_in_type(record, number in parents)
        parent = nodes[record["parent"]] if "parent" in record else None
        shared = singletons.get(record["type"])
        nodes.append(shared or graph.create(kind, prefix + record["name"], parent))
        if own_singletons or not shared:
            records[nodes[-1]] = record
    for node, record in records.items():
        for description in record.get("attributes", ()):
            node.add_attribute(declare(description, node))
        if "mayaPlugs" in record:
            keep(node, record["mayaPlugs"])
        if isinstance(node, StandIn):
            node.maya_type = str(record.get("mayaType", ""))
        if isinstance(node, StandIn) and record["type"] not in NODE_TYPES:
            set_aside(node, record)
        for name, saved in record.get("values", {}).items():
            plug = node[name]
            plug.set(plug.attribute.decode(saved, plug))
    for source, source_name, destination, name in document["connections"]:
        if nodes[destination] in records:
            _plug(nodes[source], source_name).connect(_plug(nodes[destination], name))
    for node, record in records.items():
        _set_flags(node, record)
    return list(records)


def _plug(node: Node, name: str) -> Plug:
    return node.saved_plug(name) if isinstance(node, StandIn) else node[name]


def _set_flags(node: Node, record: dict[str, Any]) -> None:
    keyable = {node[name]: flag for name, flag in record.get("keyable", {}).items()}
    # A compound's flag spreads to its children, so theirs are set after it.
    for plug in dict.fromkeys(part for outer in keyable for part in outer.lineage()[-1].walk()):
        plug.keyable = keyable.get(plug, plug.attribute.keyable)
    for name in record.get("locked", ()):
        _plug(node, name).locked = True
    node.lock(whole=bool(record.get("nodeLocked")), name=bool(record.get("nameLocked")))
