"""Commands that add springs, and merge seams for rendering."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.bodies import deformable_of
from dgsim.cmds.cloth import cloth_of
from dgsim.cmds.components import is_component
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.forces import connect_force, elements_on, find_force_targets
from dgsim.cmds.resolve import find_geometry, find_node, find_nodes, flattened
from dgsim.cmds.shapes import create_shape, select_transform
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.nodes.constraints.sides import border_vertices, weighted
from dgsim.nodes.constraints.stitch import Stitch
from dgsim.nodes.forces.sew import SewForce
from dgsim.nodes.forces.spring import Spring

_REACH = 2.0  # thicknesses, within which a seam counts as closed


@command()
def addSpring(spring: Any = None, vertices: Any = None) -> str:
    """Add a spring for each two of `vertices` to a sySpring, and return it.

    `vertices` are components, or indices if the force acts on one cloth. What is left out is taken from the
    selection. The force's `length` is from then on a factor on each spring's own length.
    """
    selected = [item.node for item in scene().selection if isinstance(item.node, Spring)]
    node = find_node(spring) if spring is not None else next(iter(selected), None)
    if not isinstance(node, Spring):
        raise DgsimError("addSpring: no sySpring is named or selected; make one with force('sySpring', ...).")
    if vertices is None or all(map(is_component, flattened([vertices]))):
        targets = find_force_targets(vertices, None, "addSpring")
    elif len(cloths := {end.node for plug, end in node.outgoing() if plug.attribute.name == "outForce"}) == 1:
        targets = find_force_targets(list(cloths), vertices, "addSpring")
    else:
        raise DgsimError(f"addSpring: {node} acts on {len(cloths)} cloths; give components, not indices.")
    for geometry, chosen in targets:
        if elements := elements_on(node, cloth := deformable_of(geometry)):
            node.aim(elements[0], cloth, _start_mesh(cloth), chosen)
        else:
            connect_force(node, geometry, chosen)
    return str(node)


@command(d="distance", f="frame", n="name")
def mergeSeams(
    cloth: Any = None, distance: float | None = None, frame: float | None = None, name: str | None = None
) -> str:
    """Make a mesh that shows a cloth, or a list of them, with its seams merged, and return its transform.

    It serves the stitch, sew and sySew nodes that the cloths have now. A seam is merged in each frame in
    which it is within `distance`, by default twice the thickness. With `frame`, what is closed then is
    merged throughout, as PC2 needs. With no cloth, this acts on the selection.
    """
    found = map(find_geometry, find_nodes([cloth], or_selection="mergeSeams"))
    geometries = {cloth_of(geometry): geometry for geometry in found}
    node = scene().create("seamMerge")
    for index, (body, geometry) in enumerate(geometries.items()):
        if not (seams := list(_seam_vertices(body))):
            raise DgsimError(f"mergeSeams: {geometry.transform} has no seam; give it a stitch, sew or sySew.")
        geometry.visible_shape["worldMesh"].connect(node["inputMesh"][index])
        node["vertices"][index] = np.unique(np.concatenate(seams))
    thickest = max(body["thickness"].get() for body in geometries)
    node["distance"] = _REACH * thickest if distance is None else distance
    if frame is not None:
        node["hold"], node["holdFrame"] = True, frame
    shape = create_shape("mesh", name or "mergedCloth#")
    shape["worldSpaceInput"] = True
    node["outputMesh"].connect(shape["inMesh"])
    return select_transform(shape)


def _start_mesh(cloth: Node) -> Mesh:
    return cloth["inputMesh"].get(cloth["startFrame"].get())


def _seam_vertices(cloth: Node) -> Iterator[np.ndarray]:
    mesh = _start_mesh(cloth)
    for end in cloth["nucleusId"].destinations:
        if isinstance(end.node, Stitch):
            side = end.attribute.name.removesuffix("Body")
            vertices, groups = end.node[f"{side}Vertices"], end.node[f"{side}Groups"]
            yield weighted(mesh, vertices.get(), groups.get(), str(vertices), cloth).vertices
    for source in (cloth["forces"][index].source for index in cloth["forces"].indices):
        if source and isinstance(source.node, SewForce):
            yield source.node["vertices"].get().get(source.index, border_vertices(mesh))
