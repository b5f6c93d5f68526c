"""The deformer that lifts a mesh out of others."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Compound, Context, Float
from dgsim.nodes.fixes.base import Deformer, deformed_by, painted_weights, placed
from dgsim.nodes.mesh_data import MeshData


class PushOut(Deformer, type_name="pushOut"):
    """Moves a mesh or curves out of colliders or another layer, and a distance clear of them."""

    weights = painted_weights()
    distance = Float(
        "dst",
        0.002,
        min=0,
        soft_max=0.05,
        keyable=True,
        unit="scene units",
        section="Push Out",
        doc="How far in front of each obstacle the mesh is kept.",
    )
    max_depth = Float(
        "mxd",
        0,
        min=0,
        soft_max=1,
        keyable=True,
        unit="scene units",
        section="Push Out",
        doc="What is further behind an obstacle than this is left there. 0 sets no limit.",
    )
    obstacle = Compound(
        "obs",
        array=True,
        section="Push Out",
        children=[
            MeshData("obm", name="obstacleMesh", storable=False, doc="From a shape's worldMesh."),
            Bool("rev", name="reverse", doc="Pushes against the normals, instead of along them."),
        ],
        doc="The surfaces to keep clear of.",
    )
    output_geometry = deformed_by(weights, distance, max_depth, obstacle)

    def shifts(self, mesh: Mesh, context: Context) -> np.ndarray | None:
        from dgsim.geometry.clearing import Obstacle, cleared  # loads scipy

        points = placed(mesh.points, self.to_world(context))
        found = (Obstacle.of(own, reverse=reverse) for own, reverse in context[self.obstacle].values())
        depth = context[self.max_depth] or np.inf
        moved = cleared(points, mesh, list(filter(None, found)), context[self.distance], depth)
        return self.from_world(moved - points, context)
