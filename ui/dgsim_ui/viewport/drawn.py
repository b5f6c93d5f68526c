"""A mesh on show, and what is worked out once for all the frames that share its topology."""

from __future__ import annotations

import functools

import attrs
import numpy as np
from scipy.sparse import csr_array

from dgsim.geometry.adjacency import edges_of
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangulate
from dgsim.geometry.vectors import cross, dot
from dgsim.graph import Node


class Structure:
    """How a mesh's points are joined."""

    def __init__(self, mesh: Mesh) -> None:
        self._topology, self._point_count = mesh.topology, len(mesh.points)
        self.triangles = mesh.topology.indices[triangulate(mesh)[0]]
        self._corners = self.triangles.T.astype(np.intp, order="C")
        self._faces_to_points = self._summing(self.triangles)

    def fits(self, mesh: Mesh) -> bool:
        mine, theirs = self._topology, mesh.topology
        return len(mesh.points) == self._point_count and (
            mine is theirs
            or (np.array_equal(mine.counts, theirs.counts) and np.array_equal(mine.indices, theirs.indices))
        )

    @functools.cached_property
    def edges(self) -> np.ndarray:
        """[edges, 2] of the polygons, without the diagonals that split them."""
        return np.ascontiguousarray(edges_of(self._topology.sides), np.int32)

    def normals(self, points: np.ndarray) -> np.ndarray:
        """As `vertex_normals`, but in float32 and several times as fast."""
        a, b, c = np.ascontiguousarray(points.T).take(self._corners, axis=1).swapaxes(0, 1)
        sums = np.array([self._faces_to_points @ part for part in cross(b - a, c - a)])
        return np.ascontiguousarray((sums / np.maximum(np.sqrt(dot(sums, sums)), 1e-30)).T)

    def _summing(self, elements: np.ndarray) -> csr_array:
        """The matrix that adds a value of each element to each of its points."""
        count, corners = elements.shape
        places = elements.ravel(), np.arange(count).repeat(corners)
        return csr_array((np.ones(elements.size, np.float32), places), shape=(self._point_count, count))


@attrs.frozen(eq=False)
class Drawn:
    shape: Node
    mesh: Mesh  # in world space
    structure: Structure
    body: Node | None  # the nCloth or nRigid that it belongs to
    frame: float  # that the points belong to: an earlier one while cloth is catching up

    @property
    def triangles(self) -> np.ndarray:
        """[t, 3] points. It is the same array for as long as the topology lasts."""
        return self.structure.triangles

    @functools.cached_property
    def normals(self) -> np.ndarray:
        """[n, 3] of unit length; 0 where a point has no face."""
        return self.structure.normals(self.mesh.points)
