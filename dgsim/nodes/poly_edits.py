"""The history nodes of Maya scenes that move a mesh's points, or split or take away its faces."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangulate
from dgsim.graph import Bool, Context, IntArray, Matrix, Node, Plug, VectorArray
from dgsim.graph.dag import inverse
from dgsim.nodes.matrices import transformed
from dgsim.nodes.mesh_data import MeshData


def tweaked(mesh: Mesh, vertices: np.ndarray, offsets: np.ndarray) -> Mesh:
    """Maya keeps the offsets of vertices that are gone, so those are passed over."""
    if not (exists := (vertices >= 0) & (vertices < len(mesh.points))).any():
        return mesh
    points = mesh.points.astype(np.float64)
    np.add.at(points, vertices[exists], offsets[exists])
    return mesh.with_points(points)


class PolyTweak(Node, type_name="polyTweak"):
    """Moves some vertices of a mesh."""

    is_history = True

    input_geometry = MeshData("ip", doc="The mesh.")
    tweaked_vertices = IntArray(
        "tvs", doc="The vertices that move. Those that the mesh lacks are passed over."
    )
    offsets = VectorArray("ofs", unit="scene units", doc="How far each of them moves, in object space.")
    output = MeshData("out", affected_by=[input_geometry, tweaked_vertices, offsets], doc="The moved mesh.")

    def compute(self, plug: Plug, context: Context) -> Mesh:
        vertices, offsets = context[self.tweaked_vertices], context[self.offsets]
        if len(vertices) != len(offsets):
            raise DgsimError(f"{self}.offsets has {len(offsets)} rows; give one for each of tweakedVertices.")
        with np.errstate(over="ignore"):
            mesh = tweaked(context[self.input_geometry], vertices, offsets)
        if not np.isfinite(mesh.points).all():
            raise DgsimError(f"{self}.offsets are too large for 32 bits; give smaller ones.")
        return mesh


class TransformGeometry(Node, type_name="transformGeometry"):
    """Moves a whole mesh by a matrix. Maya adds one where it freezes the transform of a mesh with history."""

    is_history = True

    input_geometry = MeshData("ig", doc="The mesh.")
    transform = Matrix("txf", doc="What its points are multiplied by.")
    invert_transform = Bool("itf", doc="Uses the inverse of transform.")
    reverse_normals = Bool("rn", doc="Turns every face over, as a mirror needs.")
    output_geometry = MeshData(
        "og",
        affected_by=[input_geometry, transform, invert_transform, reverse_normals],
        doc="The moved mesh.",
    )

    def compute(self, plug: Plug, context: Context) -> Mesh:
        mesh, matrix = context[self.input_geometry], context[self.transform]
        matrix = inverse(matrix, plug) if context[self.invert_transform] else matrix
        mesh = mesh.with_points(transformed(mesh.points, matrix, self))
        return attrs.evolve(mesh, topology=mesh.topology.flipped()) if context[self.reverse_normals] else mesh


class DeleteComponent(Node, type_name="deleteComponent"):
    """Takes faces from a mesh, with the vertices that only they use. The rest keep their order."""

    is_history = True

    input_geometry = MeshData("ig", doc="The mesh.")
    face_runs = IntArray("frs", doc="The first and the last face of each run that is taken.")
    output_geometry = MeshData("og", affected_by=[input_geometry, face_runs], doc="What is left.")

    def compute(self, plug: Plug, context: Context) -> Mesh:
        mesh = context[self.input_geometry]
        taken = _in_runs(mesh, context[self.face_runs], self)
        return mesh.with_faces(~taken) if len(taken) else mesh


class PolyTriangulate(Node, type_name="polyTriangulate"):
    """Splits faces into triangles, which take their place in the order. The vertices stay as they are."""

    is_history = True

    input_geometry = MeshData("ip", doc="The mesh.")
    face_runs = IntArray(
        "frs", doc="The first and the last face of each run that is split. With none, all are."
    )
    output = MeshData("out", affected_by=[input_geometry, face_runs], doc="The mesh with its triangles.")

    def compute(self, plug: Plug, context: Context) -> Mesh:
        mesh, runs = context[self.input_geometry], context[self.face_runs]
        old = mesh.topology
        is_split = (_in_runs(mesh, runs, self) if len(runs) else True) & (old.counts > 3)
        if not is_split.any():
            return mesh
        triangles, faces = triangulate(mesh)
        corner_faces = np.repeat(np.arange(len(old.counts)), old.counts)
        kept = np.flatnonzero(~is_split[corner_faces])
        corners = np.append(kept, triangles[is_split[faces]])
        corners = corners[np.argsort(corner_faces[corners], kind="stable")]
        topology = attrs.evolve(
            old,
            counts=np.repeat(np.where(is_split, 3, old.counts), np.where(is_split, old.counts - 2, 1)),
            indices=old.indices[corners],
            uv_indices=None if old.uv_indices is None else old.uv_indices[corners],
        )
        return attrs.evolve(mesh, topology=topology)


def _in_runs(mesh: Mesh, runs: np.ndarray, node: Node) -> np.ndarray:
    """[faces] whether each is in one of the runs."""
    if len(runs) % 2 or (runs < 0).any() or (runs[::2] > runs[1::2]).any():
        raise DgsimError(f"{node}.faceRuns is not pairs of faces; give a first and a last for each run.")
    count = len(mesh.topology.counts)
    opened, closed = (
        np.bincount(np.minimum(it, count), minlength=count) for it in (runs[::2], runs[1::2] + 1)
    )
    return np.cumsum(opened[:count] - closed[:count]) != 0
