"""The object style: nodes and plugs of the current scene as Python objects."""

from __future__ import annotations

from typing import Any

from dgsim.cmds.current import scene
from dgsim.cmds.flags import set_all
from dgsim.cmds.objects import createNode
from dgsim.cmds.resolve import find_node
from dgsim.graph import Graph, Node
from dgsim.graph.schema import NODE_TYPES


def current_scene() -> Graph:
    """The graph on which commands act, for `edit()`, callbacks and reads at other times."""
    return scene()


def node(name: Any) -> Node:
    """The node with this name. The object stays valid when the node is renamed or moved."""
    return find_node(name)


def create_node(type_name: str, name: str | None = None, parent: Any = None, **values: Any) -> Node:
    """Make a node and set its attributes, as one undo step."""
    with scene().edit():
        created = find_node(createNode(type_name, name=name, parent=parent, skipSelect=True))
        set_all(created, values)
    return created


def node_types() -> list[type[Node]]:
    """Every type of node that can be made, plug-ins included, by name."""
    return [kind for _, kind in sorted(NODE_TYPES.items()) if not kind.abstract]
