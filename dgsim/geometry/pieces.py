"""The connected pieces of a mesh, with split seams joined."""

from __future__ import annotations

import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.adjacency import distinct_triangles, edges_of, meeting_sides, sides_of
from dgsim.geometry.vectors import unit_rows
from dgsim.geometry.weld import weld

__all__ = ["Shells", "diameter", "welded"]

_SAME_PLACE = 1e-6  # of the mesh's diameter


def diameter(points: np.ndarray) -> float:
    """Of the ball about their mean that holds them, which is the same however they are turned."""
    return 2 * float(np.linalg.norm(points - points.mean(0), axis=1).max())


def welded(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return weld(points, _SAME_PLACE * diameter(points))


class Shells:
    """Its points are the mesh's after welding. A point that is on no face is a shell by itself."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        first, self.clusters = welded(points)  # the welded point for each of the mesh's
        self.points = points[first]
        triangles = self.clusters[triangles]
        self.edges = edges_of(sides_of(triangles))
        self._triangles = triangles[distinct_triangles(triangles)]
        links = scipy.sparse.coo_array(
            (np.ones(len(self.edges), bool), self.edges.T), shape=(len(first),) * 2
        )
        self.count, self.labels = scipy.sparse.csgraph.connected_components(links, directed=False)
        self.centres = np.stack([self.means(column) for column in self.points.T], axis=1)

    def means(self, values: np.ndarray) -> np.ndarray:
        """[shells] from a value for each point."""
        return np.bincount(self.labels, values) / np.bincount(self.labels)

    def diameters(self) -> np.ndarray:
        radii = np.zeros(self.count)
        np.maximum.at(radii, self.labels, np.linalg.norm(self.points - self.centres[self.labels], axis=1))
        return 2 * radii

    def normals(self) -> np.ndarray:
        """[points, 3] as the faces are wound."""
        a, b, c = self.points[self._triangles.T]
        sums = np.zeros_like(self.points)
        np.add.at(sums, self._triangles, np.cross(b - a, c - a)[:, None])
        return unit_rows(sums)

    def outward(self) -> np.ndarray:
        """[shells] 1 where the normals point out of a closed shell and -1 where in. An open one has 0."""
        owners = self.labels[self._triangles[:, 0]]
        is_rim = np.ones(self._triangles.size, bool)
        is_rim[np.concatenate(meeting_sides(self._triangles)[:2])] = False
        is_closed = np.bincount(owners.repeat(3), is_rim, self.count) == 0
        volumes = np.linalg.det(self.points[self._triangles] - self.centres[owners, None])
        return np.sign(np.bincount(owners, volumes, self.count)) * is_closed
