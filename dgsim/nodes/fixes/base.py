"""What the nodes in a shape's chain of fixes have in common."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Bool, Context, Float, FloatArray, Matrix, Node, Plug
from dgsim.graph.dag import inverse
from dgsim.graph.values import IDENTITY
from dgsim.nodes.mesh_data import MeshData


class Filter(Node, type_name="geometryFilter", abstract=True):
    """Takes a mesh, and gives it with its points moved."""

    is_history = True

    input_geometry = MeshData("ig", doc="The mesh before this node.")
    geom_matrix = Matrix("gm", doc="The shape's worldMatrix.")
    world_space_input = Bool("wsi", hidden=True, doc="inputGeometry is in world space, as a solver gives it.")

    def to_world(self, context: Context) -> np.ndarray:
        return IDENTITY if context[self.world_space_input] else context[self.geom_matrix]


class Deformer(Filter, type_name="deformer", abstract=True):
    """A subclass declares `outputGeometry` with `deformed_by`, and computes `shifts`."""

    envelope = Float(
        "en",
        1,
        min=-2,
        max=2,
        soft_min=0,
        soft_max=1,
        keyable=True,
        section="Deformer",
        doc="Scales the whole effect: 0 leaves the mesh as it came.",
    )

    def weight_plugs(self) -> dict[str, Plug]:
        """What can be painted, by name. The first scales the whole effect."""
        return {"weights": self["weights"]}

    def shifts(self, mesh: Mesh, context: Context) -> np.ndarray | None:
        """[n, 3] in the mesh's own space, at full weight. None for none."""
        raise NotImplementedError

    def compute(self, plug: Plug, context: Context) -> Any:
        mesh, envelope = context[self.input_geometry], context[self.envelope]
        if not (envelope and len(mesh.points)):
            return mesh
        shares = envelope * self.weights_at(next(iter(self.weight_plugs().values())), mesh, context)
        if not shares.any() or (shifts := self.shifts(mesh, context)) is None:
            return mesh
        return shifted(mesh, shares * shifts, self)

    def weights_at(self, plug: Plug, mesh: Mesh, context: Context) -> np.ndarray:
        """[n, 1]."""
        weights = context[plug]
        if not len(weights):
            return np.ones((len(mesh.points), 1))
        return for_each_point(weights, mesh, plug, "paint it again, or set it to [] for none")[:, None]

    def from_world(self, shifts: np.ndarray, context: Context) -> np.ndarray:
        return np.einsum("ni,ij->nj", shifts, inverse(self.to_world(context), self["geomMatrix"])[:3, :3])


def deformed_by(*inputs: Any) -> MeshData:
    """A deformer's output. Its own inputs are not read while it is off."""
    return MeshData(
        "og",
        affected_by=[Filter.input_geometry, Deformer.envelope],
        sampled=[Filter.geom_matrix, Filter.world_space_input, *inputs],
        doc="The mesh after this node.",
    )


def painted_weights() -> FloatArray:
    return FloatArray("wts", section="Deformer", doc="Scales the effect at each vertex. Empty means 1.")


def for_each_point(rows: np.ndarray, mesh: Mesh, place: object, remedy: str) -> np.ndarray:
    """Rows for the vertices of a whole mesh serve its copies too, once it has torn."""
    if len(rows) == len(mesh.points):
        return rows
    if len(rows) != mesh.whole_count:
        raise DgsimError(
            f"{place} is for {len(rows)} vertices, but the mesh has {mesh.whole_count}; {remedy}."
        )
    return rows[mesh.topology.sources]


def shifted(mesh: Mesh, shifts: np.ndarray, place: object) -> Mesh:
    """What does not move keeps its very bytes."""
    if not shifts.any():
        return mesh
    points = np.where(shifts == 0, mesh.points, mesh.points + shifts)
    if not (np.abs(points) <= np.finfo(np.float32).max).all():
        raise DgsimError(f"{place}: it moves points too far out for 32 bits; give smaller weights.")
    return mesh.with_points(points)


def placed(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """In float64."""
    return np.einsum("ni,ij->nj", points.astype(np.float64), matrix[:3, :3]) + matrix[3, :3]


def filters_before(plug: Plug) -> list[Filter]:
    """The unbroken run of them that feeds a plug, in the order in which they act."""
    found: list[Filter] = []
    while plug.source and isinstance(node := plug.source.node, Filter):
        found.insert(0, node)
        plug = node["inputGeometry"]
    return found
