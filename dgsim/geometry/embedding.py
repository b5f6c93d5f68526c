"""Points that ride in tetrahedra."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import cKDTree

from dgsim.geometry.tets import shape_gradients

__all__ = ["Embedding"]


class Embedding:
    def __init__(self, riders: np.ndarray, points: np.ndarray, tets: np.ndarray) -> None:
        gradients, centres = shape_gradients(points, tets), points[tets].mean(1)
        near = cKDTree(centres).query(riders, range(1, min(len(tets), 12) + 1))[1]
        weights = 0.25 + np.einsum("nkic,nkc->nki", gradients[near], riders[:, None] - centres[near])
        best = np.arange(len(riders)), weights.min(2).argmax(1)
        places = np.arange(len(riders)).repeat(4), tets[near[best]].ravel()
        self._blend = coo_array((weights[best].ravel(), places), (len(riders), len(points))).tocsr()

    def moves(self, moves: np.ndarray) -> np.ndarray:
        return self._blend @ moves
