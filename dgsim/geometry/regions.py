"""Sets of vertices that follow a mesh's edges: rings around a set, shells, borders and edge loops."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from dgsim.geometry.adjacency import edge_keys, islands
from dgsim.geometry.grouping import Grouping, least_of_each
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.vectors import dot, unit_rows

__all__ = ["Regions"]

# Cosines of the sharpest turns that a loop takes: along a border, and where quads do not show it the way.
_BORDER_TURN, _FREE_TURN = np.cos(np.radians([80, 30]))


class Regions:
    """A set is a mask, [n] of bool. Vertices that only lie in one place are not joined."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh, self._count = mesh, len(mesh.points)
        keys, self._edge_of_side, faces = np.unique(
            edge_keys(mesh.topology.lines), return_inverse=True, return_counts=True
        )
        self.edges = np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)
        self._is_border = faces == 1

    def grown(self, chosen: np.ndarray) -> np.ndarray:
        """With every vertex that shares a face or a segment with one of them."""
        topology = self._mesh.topology
        if not len(topology.counts):
            return chosen | self._mask(self.edges[chosen[self.edges].any(1)])
        is_touched = np.logical_or.reduceat(chosen[topology.indices], topology.face_starts)
        return chosen | self._mask(topology.indices[is_touched.repeat(topology.counts)])

    def shrunk(self, chosen: np.ndarray) -> np.ndarray:
        return ~self.grown(~chosen)

    def shells(self, chosen: np.ndarray) -> np.ndarray:
        labels = islands(self._count, self.edges)
        return np.isin(labels, labels[chosen])

    def borders(self, chosen: np.ndarray) -> np.ndarray:
        """The open borders that the vertices lie on; if they lie on none, all those of their shells."""
        if self._mesh.is_curves:
            return (np.bincount(self.edges.ravel()) == 1) & self.shells(chosen)
        rim = self.edges[self._is_border]
        is_on_rim = self._mask(rim)
        if not (chosen & is_on_rim).any():
            return is_on_rim & self.shells(chosen)
        labels = islands(self._count, rim)
        return np.isin(labels, labels[chosen & is_on_rim])

    def loops(self, chosen: np.ndarray) -> np.ndarray:
        """The edge loops through each edge that has both ends chosen."""
        labels = self._loop_of_edge
        return self._mask(self.edges[np.isin(labels, labels[chosen[self.edges].all(1)])])

    def _mask(self, vertices: np.ndarray) -> np.ndarray:
        mask = np.zeros(self._count, bool)
        mask[vertices] = True
        return mask

    @cached_property
    def _loop_of_edge(self) -> np.ndarray:
        """Two edges are on one loop if, at the vertex where they meet, each is the other's best way on."""
        at = self.edges.ravel()  # end 2e + k is end k of edge e
        if not len(at):
            return at
        points, ends = self._mesh.points, np.arange(len(at))
        away = unit_rows(points[self.edges[:, ::-1].ravel()] - points[at]).T.copy()
        around = Grouping(at, ends, self._count)
        first, second = around.of(at)
        straightness = -dot(away.repeat(around.sizes[at], axis=1), away.take(second, axis=1))
        is_crossing = ((around.sizes == 4) & ~self._mask(self.edges[self._is_border]))[at]
        kept = np.flatnonzero((straightness > _BORDER_TURN) | is_crossing[first])
        first, second, straightness = first[kept], second[kept], straightness[kept]
        on_border = self._is_border.repeat(2)
        is_allowed = (on_border[first] == on_border[second]) & (
            on_border[first] | (straightness > _FREE_TURN)
        )
        # Where four faces meet, the way on is the edge that shares no face, however the mesh is bent.
        crossing = np.flatnonzero(is_crossing[first])
        is_allowed[crossing] = self._share_no_face(first[crossing] // 2, second[crossing] // 2)
        first, second, onward = first[is_allowed], second[is_allowed], ends.copy()
        if len(first):
            best = least_of_each(first, -straightness[is_allowed])
            onward[first[best]] = second[best]
        return islands(len(self.edges), np.stack([ends, onward], axis=1)[onward[onward] == ends] // 2)

    def _share_no_face(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """For edges that meet at a vertex."""
        topology, edge = self._mesh.topology, self._edge_of_side
        following = np.roll(edge, -1)
        following[topology.face_starts + topology.counts - 1] = edge[topology.face_starts]
        corners = np.sort(edge_keys(np.stack([edge, following], axis=1)))
        asked = edge_keys(np.stack([first, second], axis=1))
        return (first != second) & (corners.take(corners.searchsorted(asked), mode="clip") != asked)
