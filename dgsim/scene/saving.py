"""From a graph to a .dgs file. Only what differs from a new node is written, and nothing is computed."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs

from dgsim.graph import Graph, Node, Plug
from dgsim.graph.plugins import plugin_of
from dgsim.nodes.unknown import FromMaya, Kept, StandIn
from dgsim.scene.archive import write_archive
from dgsim.scene.declarations import describe


def save_scene(graph: Graph, path: Path) -> None:
    write_archive(path, scene_document(graph))


def scene_document(graph: Graph) -> dict[str, Any]:
    """Later edits do not change it, so another thread may write it."""
    numbers = {node: number for number, node in enumerate(graph.nodes)}
    connections = [
        [numbers[plug.source.node], _saved_name(plug.source), number, _saved_name(plug)]
        for node, number in numbers.items()
        for plug in node.incoming()
        if plug.source
    ]
    settings = attrs.asdict(
        graph.settings, filter=lambda field, value: field.name != "namespace" and value != ()
    )
    return {
        "settings": settings,
        "time": graph.time,
        "nodes": [_record(node, numbers) for node in numbers],
        "connections": connections,
    }


def _saved_name(plug: Plug) -> str:
    attribute = plug.attribute
    return (
        attribute.plug_name
        if isinstance(attribute, Kept) and not isinstance(attribute, FromMaya)
        else plug.name
    )


def _record(node: Node, numbers: dict[Node, int]) -> dict[str, Any]:
    plugs = sorted(node.touched_plugs(), key=lambda plug: plug.name)
    added = [attribute for attribute in node.dynamic_attributes if not isinstance(attribute, Kept)]
    stored = [plug for plug in plugs if plug.is_set and plug.attribute.storable]
    parts: dict[str, Any] = {
        "plugin": plugin_of(type(node)),
        "attributes": [describe(attribute) for attribute in added],
        "mayaType": node.maya_type if isinstance(node, StandIn) else "",
        "mayaPlugs": {it.plug_name: it.default for it in node.dynamic_attributes if isinstance(it, FromMaya)},
        "values": {plug.name: plug.attribute.encode(plug.stored_value) for plug in stored},
        "keyable": {plug.name: plug.keyable for plug in plugs if plug.keyable != plug.attribute.keyable},
        "locked": sorted(_saved_name(plug) for plug in plugs if plug.has_own_lock),
        "nodeLocked": node.locked,
        "nameLocked": node.name_locked,
    }
    type_name = node.type_name
    if isinstance(node, StandIn) and (original := node.original):
        type_name, parts["plugin"] = original.type_name, original.plugin
        parts["values"] = dict(sorted((original.values | parts["values"]).items()))
        parts["keyable"] = dict(sorted((original.keyable | parts["keyable"]).items()))
    record = {"type": type_name, "name": node.name, **{key: part for key, part in parts.items() if part}}
    return record | {"parent": numbers[node.parent]} if node.parent else record
