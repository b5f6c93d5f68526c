"""Commands that read and change who is whose parent."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds import placing
from dgsim.cmds.components import find_items
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_nodes, find_type_names
from dgsim.graph import DagNode, Node, Selected, Shape
from dgsim.nodes.transform import Transform


@command(
    edits=False,
    c="children",
    p="parent",
    ap="allParents",
    ad="allDescendents",
    s="shapes",
    ni="noIntermediate",
    typ="type",
    f="fullPath",
    pa="path",
)
def listRelatives(
    *objects: Any,
    children: bool = False,
    parent: bool = False,
    allParents: bool = False,
    allDescendents: bool = False,
    shapes: bool = False,
    noIntermediate: bool = False,
    type: Any = None,
    fullPath: bool = False,
    path: bool = False,
) -> list[str] | None:
    """The children of nodes, or their parent, shapes or descendants; None if there are none.

    Descendants come deepest and last first. A vertex's parent is its shape.
    """
    found: list[Node] = []
    for item in find_items(objects) if objects else scene().selection:
        node = item.node
        if parent or allParents:
            found += [node] if item.vertices else node.lineage()[1:2]
        else:
            found += node.walk()[:0:-1] if allDescendents else node.children
    kinds = find_type_names(type)
    names = [
        node.path if fullPath else str(node) if path else node.name
        for node in dict.fromkeys(found)
        if (not shapes or isinstance(node, Shape))
        and (not kinds or kinds.intersection(node.type_names()))
        and not (noIntermediate and node["intermediateObject"].get())
    ]
    return names or None


@command(w="world", r="relative", a="absolute", s="shape")
def parent(
    *objects: Any, world: bool = False, relative: bool = False, absolute: bool = False, shape: bool = False
) -> list[str] | None:
    """Put nodes under the last one named, or with `world` at the top, and return their new names.

    They stay where they are in the world, unless `relative` keeps their local values instead.
    """
    if relative and absolute:
        raise FlagError("parent: give only one of relative and absolute.")
    nodes = find_nodes(objects, or_selection="parent")
    if not world and len(nodes) == 1 and objects:
        nodes = [item.node for item in scene().selection if item.node is not nodes[0]] + nodes
    if not world and len(nodes) < 2:
        raise DgsimError(f"parent: {nodes[0]} needs another node; name the children, then the parent.")
    above = None if world else nodes.pop()
    moved = [node for node in nodes if reparent(node, above, keep_place=not relative, allow_shape=shape)]
    if moved:
        scene().selection = map(Selected, moved)
    return [str(node) for node in moved] or None


def reparent(node: Node, above: Node | None, *, keep_place: bool, allow_shape: bool = False) -> bool:
    if isinstance(node, Shape) and not allow_shape and node.parent:
        node = node.parent
    if not isinstance(node, DagNode):
        raise DgsimError(f"{node} ({node.type_name}) has no place in the hierarchy; give a transform.")
    if isinstance(node, Shape) and (keep_place or above is None):
        raise DgsimError(f"{node} is a shape, which its parent places; give a parent and relative=True.")
    if node.parent is above:
        warn(f"{node} is already a child of {above or 'the world'}.")
        return False
    place = node["worldMatrix"].get()
    node.set_parent(above)
    if keep_place and isinstance(node, Transform):
        placing.keep_place(node, place)
    return True


def topmost(nodes: list[Node]) -> list[Node]:
    """Each once, with transforms for shapes, and without those that lie below another."""
    found = dict.fromkeys((node.parent or node) if isinstance(node, Shape) else node for node in nodes)
    return [node for node in found if not any(above in found for above in node.lineage()[1:])]
