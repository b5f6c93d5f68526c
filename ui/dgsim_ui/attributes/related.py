"""The nodes that get a tab beside a selected one."""

from __future__ import annotations

from dgsim import DgsimError
from dgsim.cmds.resolve import find_geometry, is_body
from dgsim.graph import Node, Shape
from dgsim.nodes.anim_curve import AnimCurve

_MOST_TABS = 30
_TUNED_MOST = ("fabric", "nucleus")


def related(node: Node) -> list[Node]:
    """The object's own nodes, then what acts on it, then what it acts on."""
    own = _own_nodes(node)
    found = dict.fromkeys(own)
    pending = list(own)
    for near in pending:
        for far in (plug.source.node for plug in near.incoming() if plug.source):
            # A curve is reached from the value that it keys.
            if far not in found and not far.singleton and not isinstance(far, AnimCurve):
                found[far] = None
                if not far.in_hierarchy and near.type_name != "nucleus":
                    pending.append(far)
    for near in () if node.singleton else own:
        for _, end in near.outgoing():
            found[end.node] = None
            if end.node.type_name == "nComponent":  # only a go-between for its constraint
                found |= dict.fromkeys(beyond.node for _, beyond in end.node.outgoing())
    shown = [it for it in found if it is node or not _is_intermediate(it)]
    shown.sort(key=lambda it: 0 if it in own else 1 if it.type_name in _TUNED_MOST else 2)
    return shown[:_MOST_TABS]


def with_peers(node: Node, root: Node | None, selected: list[Node]) -> list[Node]:
    """A node from the tabs of `root`, and the one in its place among each other selected node's tabs."""
    if len(selected) < 2 or root is None or root not in selected:
        return [node]
    alike = [it for it in related(root) if type(it) is type(node)]
    if node not in alike:
        return [node]
    peers, place = [node], alike.index(node)
    for other in filter(lambda it: it.exists, selected[::-1]):
        if type(other) is type(node) and node is root:
            peers.append(other)
        elif is_object(other) and node is not root:
            peers += [it for it in related(other) if type(it) is type(node)][place : place + 1]
    return list(dict.fromkeys(peers))


def main_node(node: Node) -> Node:
    """The tab to open first: a simulated object is mostly tuned at its body."""
    if not is_object(node):
        return node
    shapes = (it for it in _own_nodes(node) if isinstance(it, Shape) and not is_object(it))
    return next(shapes, node)


def is_object(node: Node) -> bool:
    """Whether selecting it means a whole object, and no one of its nodes."""
    return node.type_name in ("transform", "mesh", "curves")


def _own_nodes(node: Node) -> list[Node]:
    top = node.parent if isinstance(node, Shape) and node.parent else node
    own = [top, *(child for child in top.children if isinstance(child, Shape))]
    try:
        geometry = find_geometry(node)
    except DgsimError:
        return own
    # A body's own transform places nothing, so the mesh's stands for it.
    own = [it for it in own if it is node or not any(map(is_body, it.children))]
    parts = [geometry.transform, geometry.visible_shape, geometry.body, *own, geometry.input_shape]
    return list(dict.fromkeys(filter(None, parts)))


def _is_intermediate(node: Node) -> bool:
    return isinstance(node, Shape) and node["intermediateObject"].stored_value
