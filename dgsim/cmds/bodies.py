"""Making geometry into a body on a nucleus, for the commands of each kind of body."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import attrs

from dgsim.base.errors import DgsimError
from dgsim.cmds.current import document, scene, scene_time
from dgsim.cmds.resolve import (
    Geometry,
    find_geometry,
    find_nodes,
)
from dgsim.cmds.shapes import add_output_shape, create_shape
from dgsim.geometry.lengths import median_edge
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node, Plug, Selected
from dgsim.nodes.nucleus import Deformable, Nucleus

_THICKNESS_PER_EDGE = 0.15
TARGETS = ("targetMesh", "attachTo")  # the inputs for a mesh that something is attached to
# The schemas have Maya's defaults, with which a body crosses itself and stays crossed.
UNTANGLING = {
    "selfCollisionFlag": "Full Surface",
    "trappedCheck": True,
    "crossoverPush": 1,
    "selfTrappedCheck": True,
    "selfCrossoverPush": 1,
}
WITH_ZONES = {"thickness": 1, "pushOutRadius": 4, "outerZone": 3, "innerZone": 10}  # as `Recipe.lengths`


@attrs.frozen
class Recipe:
    kind: str  # the node type
    settings: Mapping[str, Any]
    thickest: float = 0.005  # m
    lengths: Mapping[str, float] = MappingProxyType({"thickness": 1, "pushOutRadius": 4})  # in thicknesses
    output_name: str = "outputCloth#"
    takes_curves: bool = False
    sizes: Callable[[Mesh], Mapping[str, Any]] | None = None  # settings from the mesh, in place of `lengths`


def geometries_of(names: Any, command_name: str) -> list[Geometry]:
    """A nucleus may be selected along with the meshes, to choose it."""
    nodes = find_nodes([names], or_selection=command_name)
    meshes = [node for node in nodes if not isinstance(node, Nucleus)] or nodes
    return list({geometry.input_shape: geometry for geometry in map(find_geometry, meshes)}.values())


def names_of(nodes: list[Node]) -> str | list[str]:
    return str(nodes[0]) if len(nodes) == 1 else list(map(str, nodes))


def make_bodies(recipe: Recipe, meshes: Any, name: str | None) -> str | list[str]:
    geometries = geometries_of(meshes, recipe.kind)
    nucleus = active_nucleus()
    bodies = [make_body(recipe, geometry, nucleus, name) for geometry in geometries]
    scene().selection = map(Selected, bodies)
    return names_of(bodies)


def active_nucleus() -> Node:
    """The selected nucleus, or else the one that a script chose, the last in the scene, or a new one."""
    graph = scene()
    candidates = [*graph.nodes, document().nucleus, *(item.node for item in graph.selection)]
    nuclei = [node for node in candidates if isinstance(node, Nucleus) and node.exists]
    if nuclei:
        nucleus: Node = nuclei[-1]
    else:
        nucleus = graph.create("nucleus")
        nucleus["spaceScale"] = graph.settings.metres_per_unit
    if not nucleus["currentTime"].source:
        scene_time().connect(nucleus["currentTime"])
    return nucleus


def make_body(recipe: Recipe, geometry: Geometry, nucleus: Node, name: str | None) -> Node:
    kind = recipe.kind
    if geometry.body:
        raise DgsimError(
            f"{kind}: {geometry.transform} is simulated already, as {geometry.body}; delete that body first."
        )
    source = geometry.input_shape["worldMesh"]
    mesh = source.get(nucleus["startFrame"].get())
    if recipe.takes_curves and not len(mesh.topology.curve_counts):
        raise DgsimError(f"{kind}: {geometry.transform} has no curves; give curves, as createCurves makes.")
    if not (recipe.takes_curves or len(mesh.topology.counts)):
        raise DgsimError(f"{kind}: {geometry.transform} has no faces; give a polygon mesh.")
    body = create_shape(kind, name or f"{kind}#")
    assert body.parent
    for channel in ("translate", "rotate", "scale"):
        body.parent[channel].locked = True
    thickest = recipe.thickest / nucleus["spaceScale"].get()
    thickness = min(_THICKNESS_PER_EDGE * median_edge(mesh), thickest) or thickest
    lengths = {attribute: times * thickness for attribute, times in recipe.lengths.items()}
    for attribute, value in (
        {**recipe.settings, **(recipe.sizes(mesh) if recipe.sizes else lengths)}
    ).items():
        body[attribute] = value
    source.connect(body["inputMesh"])
    scene_time().connect(body["currentTime"])
    nucleus["startFrame"].connect(body["startFrame"])
    if isinstance(body, Deformable):
        index = join(body, nucleus, "inputActive")
        nucleus["outputObjects"][index].connect(body["nextState"])
        _reconnect_targets(source)
        add_output_shape(geometry.input_shape, body["outputMesh"], recipe.output_name)
    else:
        join(body, nucleus, "inputPassive")
    return body


def _reconnect_targets(source: Plug) -> None:
    """What is attached to a mesh must look again, now that the mesh can yield."""
    for reader in [plug for plug in source.destinations if plug.attribute.name in TARGETS]:
        reader.disconnect()
        source.connect(reader)


def join(body: Node, nucleus: Node, array: str) -> int:
    index = nucleus[array].next_element().index
    assert index is not None
    body["currentState"].connect(nucleus[array][index])
    body["startState"].connect(nucleus[f"{array}Start"][index], force=True)
    return index


def deformable_of(geometry: Geometry) -> Node:
    if geometry.body is None:
        raise DgsimError(
            f"{geometry.transform} is not cloth; call nCloth, nSoftBody or nStrands on it first."
        )
    if not isinstance(geometry.body, Deformable):
        raise DgsimError(
            f"{geometry.transform} is not cloth but {geometry.body}; give a body that is solved."
        )
    return geometry.body


def nucleus_of(body: Node) -> Node | None:
    readers = (plug.node for plug in body["currentState"].destinations)
    return next((node for node in readers if isinstance(node, Nucleus)), None)
