"""Building the nodes of an object: a transform with a shape, history before it, and a solver's output."""

from __future__ import annotations

import re

from dgsim.cmds.current import scene
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node, Plug, Selected
from dgsim.nodes.animator import Animator
from dgsim.nodes.fixes import filters_before
from dgsim.nodes.pre_roll import PreRollMesh


def shape_name(transform_name: str) -> str:
    """`pCube1` has `pCubeShape1`."""
    return re.sub(r"(\d*)$", r"Shape\1", transform_name, count=1)


def create_shape(type_name: str, transform_name: str) -> Node:
    """A shape under a new transform. A name that ends in `#` is numbered."""
    transform = scene().create("transform", transform_name)
    return scene().create(type_name, shape_name(transform.name), transform)


def create_mesh_shape(mesh: Mesh, name: str | None) -> Node:
    type_name, usual = ("curves", "curves#") if mesh.is_curves else ("mesh", "polySurface#")
    shape = create_shape(type_name, name or usual)
    shape["inMesh"] = mesh
    return shape


def select_transform(shape: Node) -> str:
    """Select a new shape's transform, as Maya does, and return its name."""
    transform = shape.parent or shape
    scene().selection = [Selected(transform)]
    return str(transform)


def history_of(shape: Node) -> list[Node]:
    """The nodes that a shape's mesh passes through, the last first."""
    nodes, source = [], shape["inMesh"].source
    while source and "inputGeometry" in source.node:
        nodes.append(source.node)
        source = source.node["inputGeometry"].source
    return nodes


def animator_of(shape: Node) -> Node | None:
    return next((node for node in history_of(shape) if isinstance(node, Animator)), None)


def pre_roll_mesh_of(shape: Node) -> Node | None:
    return next((node for node in history_of(shape) if isinstance(node, PreRollMesh)), None)


def unfixed(shape: Node) -> Plug:
    """Where a shape's mesh arrives, ahead of any fixes."""
    chain = filters_before(shape["inMesh"])
    return chain[0]["inputGeometry"] if chain else shape["inMesh"]


def hand_over(old: Plug, new: Plug) -> None:
    """Give `new` the source or the value that `old` has."""
    if old.source:
        old.source.connect(new, force=True)
        return
    value = old.get()
    if new.source:
        new.disconnect()
    new.set(value)


def cut_history(shape: Node, mesh: Mesh) -> None:
    """Give a shape this inMesh for good. History that nothing else reads goes."""
    sources = [shape[name].source for name in ("inMesh", "worldSpaceInput")]
    for name, source in zip(("inMesh", "worldSpaceInput"), sources, strict=True):
        if source:
            shape[name].disconnect()
    shape["inMesh"] = mesh.detached()
    nodes = {source.node for source in sources if source}
    scene().delete([node for node in nodes if node.is_history and not node.outgoing()])


def insert_animator(shape: Node, type_name: str) -> Node:
    """A new animator ahead of a shape's pre-roll and fixes, in place of the one that is there."""
    graph, pre_roll = scene(), pre_roll_mesh_of(shape)
    end = pre_roll["inputGeometry"] if pre_roll else unfixed(shape)
    old = end.source.node if end.source and isinstance(end.source.node, Animator) else None
    start = old["inputGeometry"] if old else end
    animator = graph.create(type_name)
    if start.source:
        start.source.connect(animator["inputGeometry"])
    else:
        animator["inputGeometry"] = start.get()
    animator["outputGeometry"].connect(end, force=True)
    if pre_roll:
        animator["clip"].connect(pre_roll["clip"], force=True)
    if old and not old.outgoing():
        graph.delete([old])
    return animator


def add_output_shape(input_shape: Node, world_mesh: Plug, name: str = "outputCloth#") -> Node:
    """Hide a shape, and in its place show the world-space mesh that a plug gives.

    A body can give it in local space instead, and is wired so that the shape then stays where it is.
    """
    output, source = scene().create(input_shape.type_name, name, input_shape.parent), world_mesh.node
    output["worldSpaceInput"] = True
    world_mesh.connect(output["inMesh"])
    if "worldSpaceOutput" in source:
        input_shape["worldMatrix"].connect(source["localSpaceMatrix"])
        source["worldSpaceOutput"].connect(output["worldSpaceInput"])
    for reader in input_shape["worldMesh"].destinations:
        if reader.node.type_name == "wrap" and reader.attribute.name == "baseMesh":
            output["worldMesh"].connect(reader.node[f"driverMesh[{reader.index}]"], force=True)
    input_shape["intermediateObject"] = True
    return output


def delete_if_unused(source: Plug | None) -> None:
    if source and source.node.is_history and not source.node.outgoing():
        scene().delete([source.node])
