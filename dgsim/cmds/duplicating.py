"""The `duplicate` command."""

from __future__ import annotations

import re
from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.hierarchy import topmost
from dgsim.cmds.resolve import find_nodes
from dgsim.cmds.shapes import shape_name
from dgsim.graph import Node, Plug, Selected, Shape
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.unknown import StandIn

_IN_OUT_MESH = ("inMesh", "worldSpaceInput", "vertexGroups")  # what these do is in a shape's outMesh


@command(
    n="name", rr="returnRootsOnly", rc="renameChildren", po="parentOnly", ic="inputConnections", f="fullPath"
)
def duplicate(
    *objects: Any,
    name: str | None = None,
    returnRootsOnly: bool = False,
    renameChildren: bool = False,
    parentOnly: bool = False,
    inputConnections: bool = False,
    fullPath: bool = False,
) -> list[str]:
    """Copy nodes with all below them, and return the copies, then the transforms below those.

    A copy has no history and no keys, so that of a simulated mesh stays as it is at this frame. With
    `inputConnections`, whatever drives a node drives its copy too.
    """
    roots, below = [], []
    for root in topmost(find_nodes(objects, or_selection="duplicate")):
        copies: dict[Node | None, Node] = {}
        for node in [root] if parentOnly else root.walk():
            parent = copies.get(node.parent, root.parent)
            if node is root:
                wanted = name or _numbered(node.name)
            elif isinstance(node, Shape) and parent and (renameChildren or node.parent is root):
                wanted = _shape_name(node, parent)
            else:
                wanted = _numbered(node.name) if renameChildren else node.name.rpartition(":")[2]
            copies[node] = scene().create(node.type_name, wanted, parent)
        for original, copy in copies.items():
            assert original
            _copy_plugs(original, copy, copies if inputConnections else None)
        roots.append(copies.pop(root))
        below += [copy for copy in copies.values() if not isinstance(copy, Shape)]
    scene().selection = map(Selected, roots)
    return [node.path if fullPath else str(node) for node in roots + ([] if returnRootsOnly else below)]


def _numbered(name: str) -> str:
    """A name that no node has, in the current namespace."""
    name = scene().qualified(name.rpartition(":")[2])
    stem = name.rstrip("0123456789")
    number = int(name[len(stem) :][-18:] or 0)
    while scene().find(name):
        number += 1
        name = f"{stem}{number}"
    return name


def _shape_name(shape: Node, transform: Node) -> str:
    name = shape_name(transform.name)
    if shape["intermediateObject"].get():
        name = re.sub(r"\d*$", r"\g<0>Orig", name, count=1)
    return _numbered(name)


def _copy_plugs(original: Node, copy: Node, copies: dict[Node | None, Node] | None) -> None:
    if isinstance(original, StandIn) and isinstance(copy, StandIn):
        copy.original = original.original
    for attribute in original.dynamic_attributes:
        copy.add_attribute(attribute)
    plugs = original.touched_plugs()
    has_mesh = isinstance(original, MeshShape) and original.attribute("inMesh").input  # particles make theirs
    is_still = has_mesh and not (copies and original["inMesh"].source)
    for plug in plugs:
        if _holds_value(plug) and not (is_still and plug.attribute.root.name in _IN_OUT_MESH):
            copy[plug.name] = plug.get()
    if is_still:
        copy["inMesh"] = original["outMesh"].get().detached()
    for plug in original.incoming() if copies else ():
        if copies and plug.source and not (is_still and plug.attribute.root.name in _IN_OUT_MESH):
            copies.get(plug.source.node, plug.source.node)[plug.source.name].connect(copy[plug.name])
    for plug in plugs:
        if plug.keyable != copy[plug.name].keyable:
            copy[plug.name].keyable = plug.keyable
    for plug in plugs:
        if plug.has_own_lock:
            copy[plug.name].locked = True


def _holds_value(plug: Plug) -> bool:
    attribute = plug.attribute
    if plug.is_array or plug.children or not (attribute.storable and attribute.input):
        return False
    try:
        return plug.is_set or (any(part.source for part in plug.lineage()) and plug.get() is not None)
    except DgsimError as error:
        raise type(error)(f"duplicate: {plug} has no value to copy. {error}") from None
