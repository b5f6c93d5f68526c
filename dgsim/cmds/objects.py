"""Commands that make, rename, delete and identify nodes."""

from __future__ import annotations

import contextlib
import re
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.chains import bypass
from dgsim.cmds.components import find_component, given_or_selected, is_component
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.following_targets import release_targets
from dgsim.cmds.members import merged
from dgsim.cmds.point_edits import delete_faces
from dgsim.cmds.resolve import (
    find_geometry,
    find_node,
    find_nodes,
    find_plug,
    is_body,
    is_plug_name,
    matching_nodes,
    shapes_of,
)
from dgsim.cmds.shapes import cut_history, shape_name, unfixed
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node, Selected, Shape
from dgsim.graph.schema import node_type
from dgsim.nodes.fixes import Filter, filters_before
from dgsim.nodes.forces.base import Force
from dgsim.nodes.mesh import MeshShape


@command(n="name", p="parent", s="shared", ss="skipSelect")
def createNode(
    type: str,
    /,
    *,
    name: str | None = None,
    parent: Any = None,
    shared: bool = False,
    skipSelect: bool = False,
) -> str | None:
    """Make a node, and return its name. A shape with no parent gets a new transform.

    With `shared`, nothing is made if the name is taken.
    """
    graph, kind = scene(), node_type(type)
    if shared and name and graph.find(graph.qualified(name)):
        return None
    above = None if parent is None else find_node(parent)
    if above is None and issubclass(kind, Shape):
        above = graph.create("transform", f"{(kind.default_name or type).removesuffix('Shape')}#")
        name = name or shape_name(above.name)
    node = graph.create(type, name, above)
    if isinstance(node, Force):
        node.suit_scene(graph.settings.metres_per_unit, graph.settings.frame_rate)
    if not skipSelect:
        graph.selection = [Selected(node)]
    return str(node)


@command(ch="constructionHistory")
def delete(*objects: Any, constructionHistory: bool = False, all: bool = False) -> None:
    """Delete nodes with all below them, or faces. What they drove keeps its value; a mesh does without a fix.

    With `constructionHistory`, the meshes stay as they are now, and their history goes instead: that of `all`
    meshes, if asked. A simulated mesh then stays still, and its body goes.
    """
    if all and not constructionHistory:
        raise FlagError("delete: 'all' goes with constructionHistory; use file(new=True) for an empty scene.")
    # A query that found nothing returns None, which must not stand for the selection here.
    items = list(map(Selected, scene().nodes)) if all else merged(given_or_selected(objects, "delete"))
    if constructionHistory:
        shapes = [below for item in items for below in item.node.walk() if isinstance(below, MeshShape)]
        meshes = {shape: shape["inMesh"].get() for shape in shapes if shape["inMesh"].source}
        for shape, mesh in meshes.items():
            if shape.exists:
                _delete_history(shape, mesh)
        return
    nodes = [item.node for item in items if item.vertices is None]
    if not nodes or objects:  # a whole object that is selected goes before stray components
        for item in (item for item in items if item.vertices):
            delete_faces(item)
            scene().selection = [it for it in scene().selection if not (it.vertices and it.node is item.node)]
    simulated = [node for node in scene().nodes if isinstance(node, MeshShape) and _shows_body(node)]
    for node in nodes:
        if isinstance(node, Filter):
            bypass(node)
    release_targets(nodes)
    scene().delete(nodes)
    for output in simulated:
        if output.exists and not unfixed(output).source:
            scene().delete(filters_before(output["inMesh"]))
            _return_to_object_space(output)


def _delete_history(shape: Node, mesh: Mesh) -> None:
    geometry = find_geometry(shape) if _shows_body(shape) else None
    cut_history(shape, mesh)
    if not (geometry and (body := geometry.body)):
        return
    _return_to_object_space(shape)
    if not body["outputMesh"].destinations:
        scene().delete([body.parent if body.parent and len(body.parent.children) == 1 else body])
        hidden = geometry.input_shape
        if hidden is not shape and hidden["intermediateObject"].get() and not hidden.outgoing():
            scene().delete([hidden])


def _shows_body(shape: Node) -> bool:
    source = unfixed(shape).source
    return bool(source and is_body(source.node))


def _return_to_object_space(shape: Node) -> None:
    # A transform that is scaled to nothing has no object space, which must not stop a deletion.
    with contextlib.suppress(DgsimError):
        shape["inMesh"] = shape["outMesh"].get().detached()
        shape["worldSpaceInput"] = False


@command()
def rename(*names: Any, ignoreShape: bool = False) -> str:
    """`rename(node, name)`, or `rename(name)` for the selected node. Returns the name that it got.

    Shapes that are named after their transform follow it, unless `ignoreShape` is on.
    """
    if len(names) not in (1, 2) or not isinstance(names[-1], str):
        raise FlagError("rename: give a node and its new name, or only the new name for the selected node.")
    node = find_node(names[0]) if len(names) == 2 else find_nodes([], or_selection="rename")[0]
    stem = re.escape(node.name.rstrip("0123456789"))
    node.rename(scene().qualified(names[-1]))
    for shape in [] if ignoreShape else shapes_of(node):
        if re.fullmatch(rf"{stem}Shape\d*", shape.name):
            shape.rename(shape_name(node.name))
    return str(node)


@command(edits=False)
def objExists(name: Any, /) -> bool:
    """Whether a node, a plug or a vertex has this name."""
    if isinstance(name, Node):
        return name.exists
    if not is_plug_name(name):
        return isinstance(name, str) and bool(matching_nodes(name))
    try:
        (find_component if is_component(name) else find_plug)(name)
    except DgsimError:
        return False
    return True


@command(edits=False, i="inherited", itn="isTypeName")
def nodeType(name: Any, /, *, inherited: bool = False, isTypeName: bool = False) -> str | list[str]:
    """The type of a node, or of a plug's node. `inherited` lists its bases first."""
    if isTypeName:
        kind = node_type(str(name))
    elif is_component(name):
        kind = type(find_component(name).node)
    else:
        kind = type(find_plug(name).node if is_plug_name(name) else find_node(name))
    return kind.type_names() if inherited else kind.type_name


@command(edits=False, i="isType", isa="isAType")
def objectType(name: Any, /, *, isType: str | None = None, isAType: str | None = None) -> Any:
    """The type of a node, or whether it is exactly `isType`, or is or inherits `isAType`."""
    kinds = nodeType(name, inherited=True)
    return kinds[-1] == isType if isType else isAType in kinds if isAType else kinds[-1]
