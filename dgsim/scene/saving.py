"""From a graph to a .dgs file. Only what differs from a new node is written, and nothing is computed."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs

from dgsim.graph import Graph, Node
from dgsim.scene.archive import write_archive
from dgsim.scene.declarations import describe


def save_scene(graph: Graph, path: Path) -> None:
    numbers = {node: number for number, node in enumerate(graph.nodes)}
    connections = [
        [numbers[plug.source.node], plug.source.name, number, plug.name]
        for node, number in numbers.items()
        for plug in node.incoming()
        if plug.source
    ]
    document = {
        "settings": attrs.asdict(graph.settings),
        "time": graph.time,
        "nodes": [_record(node, numbers) for node in numbers],
        "connections": connections,
    }
    write_archive(path, document)


def _record(node: Node, numbers: dict[Node, int]) -> dict[str, Any]:
    plugs = sorted(node.touched_plugs(), key=lambda plug: plug.name)
    stored = [plug for plug in plugs if plug.is_set and plug.attribute.storable]
    parts = {
        "attributes": [describe(attribute) for attribute in node.dynamic_attributes],
        "values": {plug.name: plug.attribute.encode(plug.stored_value) for plug in stored},
        "keyable": {plug.name: plug.keyable for plug in plugs if plug.keyable != plug.attribute.keyable},
        "locked": [plug.name for plug in plugs if plug.has_own_lock],
    }
    record = {"type": node.type_name, "name": node.name, **{key: part for key, part in parts.items() if part}}
    return record | {"parent": numbers[node.parent]} if node.parent else record
