"""Points that stand on a surface, and how it carries and turns what grows from them."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.deformation import Deformation
from dgsim.geometry.footing import Ground

__all__ = ["Rooting"]


class Rooting:
    def __init__(self, roots: np.ndarray, surface: np.ndarray, triangles: np.ndarray) -> None:
        """Points are float64. There is at least one triangle, and each has an area."""
        ground = Ground(surface[triangles])
        feet = ground.feet(roots, ground.nearest(roots))
        self.feet, self._weights = roots - feet.offsets, feet.weights
        # Of a whole character only the scalp is measured.
        under = triangles[feet.triangles]
        nearby = triangles[np.isin(triangles, under).any(1)]
        self._used = np.unique(nearby)
        self._rest, self._corners = surface[self._used], np.searchsorted(self._used, under)
        self._deformation = Deformation(
            self._rest, np.searchsorted(self._used, nearby), np.arange(len(self._used))
        )

    def motions(self, surface: np.ndarray) -> np.ndarray:
        """[roots, 3, 4] what a pose adds to a point (x, y, z, 1) near each root. At rest, exactly 0."""
        pose = surface[self._used].astype(np.float64)
        if np.array_equal(pose, self._rest):
            return np.zeros((len(self.feet), 3, 4))
        turns = self._deformation.at(pose)[1] - np.eye(3)
        turns = np.einsum("nk,nkij->nij", self._weights, turns[self._corners])
        shifts = np.einsum("nk,nkc->nc", self._weights, (pose - self._rest)[self._corners])
        return np.dstack([turns, shifts - np.einsum("nij,nj->ni", turns, self.feet)])
