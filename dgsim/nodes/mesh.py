"""The shape that holds a polygon mesh."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Plug, Shape
from dgsim.graph.dag import inverse
from dgsim.nodes.matrices import transformed
from dgsim.nodes.mesh_data import MeshData


class MeshShape(Shape, type_name="mesh"):
    """A polygon mesh, stored in the shape or made by the history that feeds it."""

    default_name = "polySurfaceShape"

    in_mesh = MeshData("i", doc="The mesh, in object space unless worldSpaceInput is on.")
    world_space_input = Bool(
        "wsi", section="Mesh", doc="inMesh is in world space, as a solver gives it: no transform moves it."
    )
    out_mesh = MeshData(
        "o", affected_by=[in_mesh, world_space_input], sampled=[Shape.placement], doc="In object space."
    )
    world_mesh = MeshData(
        "w",
        affected_by=[in_mesh, world_space_input],
        sampled=[Shape.placement],
        per_instance=True,
        doc="In world space.",
    )

    def compute(self, plug: Plug, context: Context) -> Any:
        if plug.attribute not in (self.out_mesh, self.world_mesh):
            return super().compute(plug, context)
        mesh, to_world = context[self.in_mesh], plug.attribute is self.world_mesh
        if context[self.world_space_input] == to_world:
            return mesh
        matrix = context[self.placement]
        return self._moved(mesh, matrix if to_world else inverse(matrix, plug))

    def _moved(self, mesh: Mesh, matrix: np.ndarray) -> Mesh:
        points = transformed(mesh.points, matrix, self)
        return mesh if points is mesh.points else mesh.with_points(points)
