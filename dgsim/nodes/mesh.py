"""The shape that holds a polygon mesh."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.widths import mean_scale, scaled_widths, widths_of
from dgsim.graph import Bool, Context, Graph, Plug, Shape
from dgsim.graph.dag import inverse
from dgsim.nodes.matrices import transformed
from dgsim.nodes.mesh_data import MeshData, VertexGroups


class MeshShape(Shape, type_name="mesh"):
    """A polygon mesh, stored in the shape or made by the history that feeds it."""

    default_name = "polySurfaceShape"

    in_mesh = MeshData("i", doc="The mesh, in object space unless worldSpaceInput is on.")
    world_space_input = Bool(
        "wsi", section="Mesh", doc="inMesh is in world space, as a solver gives it: no transform moves it."
    )
    vertex_groups = VertexGroups(
        "vgs", hidden=True, doc="The groups that setVertexGroup has made, on top of those that inMesh brings."
    )
    out_mesh = MeshData(
        "o",
        affected_by=[in_mesh, world_space_input, vertex_groups],
        sampled=[Shape.placement],
        doc="In object space.",
    )
    world_mesh = MeshData(
        "w",
        affected_by=[in_mesh, world_space_input, vertex_groups],
        sampled=[Shape.placement],
        per_instance=True,
        doc="In world space.",
    )

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._grouped: tuple[Topology, object, Topology] | None = None
        self._scaled: tuple[Topology, float, Topology] | None = None

    def release(self) -> None:
        self._grouped = self._scaled = None

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute not in (self.out_mesh, self.world_mesh):
            return super().compute(plug, context)
        mesh, to_world = context[self.in_mesh], plug.attribute is self.world_mesh
        if groups := context[self.vertex_groups]:
            mesh = attrs.evolve(mesh, topology=self._with_groups(mesh.topology, groups))
        if context[self.world_space_input] == to_world:
            return mesh
        matrix = context[self.placement]
        return self._moved(mesh, matrix if to_world else inverse(matrix, plug))

    def _with_groups(self, topology: Topology, groups: Any) -> Topology:
        """The frames of an animation go on sharing one topology."""
        if not (self._grouped and self._grouped[0] is topology and self._grouped[1] is groups):
            merged = {name: group for name, group in {**topology.groups, **groups}.items() if group}
            self._grouped = topology, groups, attrs.evolve(topology, groups=merged)
        return self._grouped[2]

    def _moved(self, mesh: Mesh, matrix: np.ndarray) -> Mesh:
        points = transformed(mesh.points, matrix, self)
        if points is mesh.points:
            return mesh
        if widths_of(mesh.topology) is None:
            return mesh.with_points(points)
        return Mesh(points, self._widened(mesh.topology, mean_scale(matrix)), mesh.measures)

    def _widened(self, topology: Topology, scale: float) -> Topology:
        """Rounded, so that the frames of an object that only moves and turns go on sharing one topology."""
        scale = float(np.float32(scale))
        if not (self._scaled and self._scaled[0] is topology and self._scaled[1] == scale):
            self._scaled = topology, scale, scaled_widths(topology, scale)
        return self._scaled[2]
