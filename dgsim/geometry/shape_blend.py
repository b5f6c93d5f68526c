"""Poses between two of a mesh that has no joints, in which its parts turn instead of shrinking.

Each edge turns part of the way, as the surface round it does, and the points are fitted to those edges
(Alexa et al. 2000; Xu et al. 2005, "Poisson Shape Interpolation").
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import coo_array, csgraph, diags_array
from scipy.sparse.linalg import splu
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.pieces import welded
from dgsim.geometry.turns import nearest_rotations
from dgsim.geometry.vectors import unit_rows

__all__ = ["ShapeBlend"]

_STRUT_ENDS = 4000  # about so many points are tried as the ends of struts
_UNDECIDED = 1e-6  # of the moments: below this share, as along a curve, the least turn is taken
_SHORTEST = 1e-3  # of the mean edge: a shorter one weighs no more


class ShapeBlend:
    """A pose is the mesh's points, float64 [n, 3]."""

    def __init__(self, poses: Sequence[np.ndarray], lines: np.ndarray) -> None:
        """Points that meet in all the `poses` stay together, and loose parts stay by their neighbours."""
        histories = np.hstack(poses)
        self._kept, self._clusters = welded(histories)
        histories, count = histories[self._kept], len(self._kept)
        edges = np.unique(np.sort(self._clusters[lines], axis=1), axis=0)
        edges = edges[edges[:, 0] != edges[:, 1]]
        self._edges = edges = np.concatenate([edges, _struts(histories, edges)])
        lengths = lengths_of(histories, edges)
        self._weights = 1 / np.maximum(lengths, _SHORTEST * lengths.mean())
        at = np.arange(len(edges)).repeat(2), edges.ravel()
        self._differences = coo_array((np.tile([-1.0, 1.0], len(edges)), at), (len(edges), count)).tocsr()
        self._ends = abs(self._differences).T.tocsr()
        shares = self._ends @ lengths**2
        self._shares = shares / shares.sum()
        laplacian = self._differences.T @ diags_array(self._weights) @ self._differences
        self._fit = splu(
            laplacian[1:, 1:].tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )

    @staticmethod
    def moved(pose: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        return np.einsum("ni,ij->nj", pose, matrix[:3, :3]) + matrix[3, :3]

    @staticmethod
    def points(pose: np.ndarray) -> np.ndarray:
        return pose

    def path(self, start: np.ndarray, end: np.ndarray) -> Callable[[float], np.ndarray]:
        """It gives `start` for 0 and `end` for 1, and goes on beyond them."""
        start, end = start[self._kept], end[self._kept]
        before, after = self._differences @ start, self._differences @ end
        turns = self._turns(before, after)
        whole = Rotation.from_rotvec(turns)
        unturned = [whole[ends].apply(after, inverse=True) for ends in self._edges.T]
        first_centre, last_centre = self._centre(start), self._centre(end)

        def pose_at(share: float) -> np.ndarray:
            partly = Rotation.from_rotvec(share * turns)
            wanted = sum(
                partly[ends].apply(before + share * (last - before))
                for ends, last in zip(self._edges.T, unturned, strict=True)
            )
            pose = np.zeros_like(start)
            pose[1:] = self._fit.solve((self._differences.T @ (wanted * self._weights[:, None] / 2))[1:])
            centre = first_centre + share * (last_centre - first_centre)
            return (pose + centre - self._centre(pose))[self._clusters]

        return pose_at

    def _centre(self, pose: np.ndarray) -> np.ndarray:
        return np.einsum("n,nc->c", self._shares, pose)

    def _turns(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """[n, 3] rotation vectors. They pass a half turn where their neighbours lead there."""
        moments = self._ends @ np.einsum("ei,ej->eij", unit_rows(after), unit_rows(before)).reshape(-1, 9)
        moments = (self._ends @ (self._ends.T @ moments)).reshape(-1, 3, 3)  # over two rings of edges
        least = _UNDECIDED * np.maximum(np.abs(moments).max((1, 2), keepdims=True), 1) * np.eye(3)
        turns = Rotation.from_matrix(nearest_rotations(moments + least)).as_quat()
        turns *= _agreeing_signs(turns, self._edges)[:, None]
        if np.einsum("n,n->", self._shares, turns[:, 3]) < 0:
            turns = -turns
        angles = 2 * np.arctan2(np.linalg.norm(turns[:, :3], axis=1), turns[:, 3])
        return unit_rows(turns[:, :3]) * angles[:, None]


def _agreeing_signs(turns: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """With them, quaternions are alike along the smoothest tree of edges."""
    likeness = np.abs(np.einsum("ei,ei->e", *turns[edges.T]))
    tree = csgraph.minimum_spanning_tree(coo_array((2 - likeness, edges.T), (len(turns),) * 2))
    above = np.maximum(csgraph.breadth_first_order(tree, 0, directed=False)[1], 0)
    signs = np.where(np.einsum("ni,ni->n", turns, turns[above]) < 0, -1.0, 1.0)
    while above.any():  # each round doubles how far towards the root a sign reaches
        signs, above = signs * signs[above], above[above]
    return signs


def _struts(histories: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """[k, 2] edges that make one piece of the mesh, between points that are near in all poses (Boruvka)."""
    count, struts = len(histories), np.empty((0, 2), edges.dtype)
    while True:
        links = np.concatenate([edges, struts])
        graph = coo_array((np.ones(len(links), bool), links.T), (count, count))
        pieces, labels = csgraph.connected_components(graph, directed=False)
        if pieces == 1:
            return struts
        tried = np.union1d(np.arange(0, count, count // _STRUT_ENDS + 1), np.unique(labels, True)[1])
        gaps, others = _nearest_strangers(histories[tried], labels[tried])
        order = np.argsort(gaps, kind="stable")
        best = order[np.unique(labels[tried][order], return_index=True)[1]]
        found = np.sort(tried[np.stack([best, others[best]], axis=1)], axis=1)
        struts = np.concatenate([struts, np.unique(found, axis=0)])


def _nearest_strangers(places: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each place, the distance to the nearest with another label, and which that is.

    Any two labels differ in some bit, so a search across each bit finds it.
    """
    gaps, others = np.full(len(places), np.inf), np.zeros(len(places), int)
    for bit in range(int(labels.max()).bit_length()):
        sides = [np.flatnonzero(labels >> bit & 1 == side) for side in (0, 1)]
        for own, across in (sides, sides[::-1]):
            distances, found = cKDTree(places[across]).query(places[own])
            is_nearer = distances < gaps[own]
            gaps[own[is_nearer]], others[own[is_nearer]] = distances[is_nearer], across[found[is_nearer]]
    return gaps, others
