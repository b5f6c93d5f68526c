"""The node that names some of a body's points, edges or faces for a dynamicConstraint."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Context, Enum, Float, Generic, Int, IntArray, Node, Plug, is_among
from dgsim.nodes.maya_constraints.elements import EDGE, FACE, NO_TYPE, OBJECT, POINT, covered_vertices
from dgsim.nodes.mesh_data import MeshData
from dgsim.nodes.nucleus.bookkeeping import BodyHandle
from dgsim.nodes.nucleus.descriptions import Values, values_behind
from dgsim.nodes.nucleus.links import Link
from dgsim.nodes.nucleus.maps import Maps, Source, VertexMap
from dgsim.solver.inputs import Varying


class ComponentLink(Link):
    """A `Component`."""


@attrs.frozen(eq=False)
class Members:
    """A component's elements and maps. They meet a mesh once, however the other values are keyed."""

    node: Node  # for messages
    body: BodyHandle | None
    values: Values
    sources: Mapping[str, Source]
    _read: dict[Mesh, tuple[np.ndarray, dict[str, VertexMap]]] = attrs.field(factory=dict, init=False)

    def on(self, mesh: Mesh) -> tuple[np.ndarray, dict[str, VertexMap]]:
        """The vertices, and the maps by their stems."""
        if mesh not in self._read:
            self._read.clear()
            maps = {stem: self._map(source, mesh) for stem, source in self.sources.items()}
            self._read[mesh] = self._vertices(mesh), maps
        return self._read[mesh]

    def _vertices(self, mesh: Mesh) -> np.ndarray:
        values, ends = self.values, self.values["edgeVertices"]
        if len(ends) % 2 or ((ends < 0) | (ends >= len(mesh.points))).any():
            raise DgsimError(
                f"{self.node}.edgeVertices does not fit the mesh; give two of the vertices 0 to "
                f"{len(mesh.points) - 1} for each edge, or an empty list."
            )
        indices = np.fromiter(values["componentIndices"].values(), int)
        edges = ends.reshape(-1, 2) if len(ends) else None
        try:
            found = covered_vertices(mesh, values["componentType"], values["elements"], indices, edges)
        except DgsimError as error:
            raise DgsimError(f"{self.node}.componentIndices: {error}") from None
        return frozen_array(found, np.int32)

    def _map(self, source: Source, mesh: Mesh) -> VertexMap:
        try:
            return source.read(mesh)
        except DgsimError as error:
            raise type(error)(f"{self.node}.{source.attribute}: {error}") from None


@attrs.frozen(eq=False)
class Component:
    members: Members
    values: Values

    @property
    def kind(self) -> int:
        return self.members.values["componentType"]

    @property
    def is_surface(self) -> bool:
        return self.kind in (FACE, OBJECT)

    def mapped(self, stem: str, mesh: Mesh) -> Varying:
        """An attribute with its map's effect on it, at each of the vertices."""
        vertices, maps = self.members.on(mesh)
        return maps[stem].applied_to(self.values[stem])[vertices] if stem in maps else self.values[stem]


class NComponent(Node, type_name="nComponent"):
    """Some points, edges or faces of a cloth or a collider, as one side of a dynamicConstraint."""

    is_history = True

    object_id = Generic("obid", doc="The body, from its nucleusId. With none, the component is inactive.")
    component_type = Enum(
        "ct",
        labels={"None": NO_TYPE, "Point": POINT, "Edge": EDGE, "Face": FACE, "Object": OBJECT},
        keyable=True,
        section="Elements",
        doc="Points are linked as they are, edges along their length, and faces or the whole object as a "
        "surface. None is inactive.",
    )
    elements = Enum(
        "el",
        labels=("From Indice List", "Borders", "All"),
        keyable=True,
        section="Elements",
        doc="Which of them: those in componentIndices, those on the mesh's open borders, or all.",
    )
    component_indices = Int(
        "ci",
        array=True,
        section="Elements",
        applies_if=is_among("elements", "From Indice List"),
        doc="The elements' numbers, in order.",
    )
    edge_vertices = IntArray(
        "edvs",
        section="Elements",
        doc="Two vertices for each edge of the mesh, as Maya numbers them. If empty, edges are numbered by "
        "their lower vertex and then their higher one, as on Maya's planes.",
    )

    _scales: dict[str, Any] = {"min": 0, "soft_max": 1, "keyable": True, "section": "Links"}  # noqa: RUF012
    strength = Float("stn", 1, doc="Scales the stiffness and force of each link that ends here.", **_scales)
    glue_strength = Float("gst", 1, doc="Scales the glueStrength of each link that ends here.", **_scales)
    weight = Float(
        "wgh", 1, doc="How much this side moves the other. At 0 it follows and is not felt.", **_scales
    )
    tangent_strength = Float(
        "tst", 0.5, doc="On a surface, scales the constraint's tangentStrength.", **_scales
    )
    strength_maps = Maps("strength", ("stnm", "spv", "smt"), of=strength)
    glue_strength_maps = Maps("glueStrength", ("gstm", "gspv", "gsmt"), of=glue_strength)
    weight_maps = Maps("weight", ("wemp", "wpv", "wmt"), of=weight)
    _maps = (strength_maps, glue_strength_maps, weight_maps)

    surface = MeshData(
        "srf",
        storable=False,
        section="Maya Only",
        inert="Elements are always those of the body's own input mesh.",
        doc="Another mesh for Maya to take the elements from.",
    )
    component_group_id = Int(
        "cid",
        section="Maya Only",
        inert="It serves Maya's sets, of which there are none.",
        doc="The group that lists the elements.",
    )

    members = Generic(
        "mbrs",
        affected_by=[object_id, component_type, elements, component_indices, edge_vertices],
        sampled=[attribute for declared in _maps for attribute in declared.attributes],
        connectable=False,
        hidden=True,
        doc="The elements and the maps that are in use, before they meet the mesh.",
    )
    out_component = ComponentLink(
        "ocp",
        type="data",
        affected_by=[members, strength, glue_strength, weight, tangent_strength],
        doc="For an element of dynamicConstraint.componentIds.",
    )

    def compute(self, plug: Plug, context: Context) -> Members | Component:
        if plug.attribute is self.out_component:
            return Component(context[self.members], values_behind(plug, context))
        # A plug keeps its last value when its source is deleted.
        body = context[self.object_id] if self["objectId"].source else None
        sources = {it.stem: found for it in self._maps if (found := it.source(self, context.__getitem__))}
        return Members(self, body, values_behind(plug, context), sources)
