"""Which lip of a tear the end of a link goes with.

An end is moored to a corner of a triangle, as 3 t + k, and is at whichever copy of its point that corner has.
So a link is never doubled or lost, and never joins two lips.
"""

from __future__ import annotations

import functools

import numpy as np

from dgsim.geometry.adjacency import edge_keys, sides_of
from dgsim.solver.layout import Part

_AT_CORNER = 1 - 1e-4  # the weight from which a place on an edge is at one of its ends
_ASKEW = np.array([0.62, 0.53, 0.58])  # along no direction that a model is likely to have


class Moorings:
    """Of some points of a cloth with room to tear, as it is now."""

    def __init__(self, part: Part, chosen: np.ndarray) -> None:
        self._part, self.origins, self.whole_count = part, part.origins, len(part.whole.shape.points)
        self.is_chosen = part.with_copies(chosen)

    @functools.cached_property
    def _near(self) -> np.ndarray:
        return np.flatnonzero(self.is_chosen[self._part.shape.triangles].any(1))

    @functools.cached_property
    def _of_points(self) -> np.ndarray:
        """Where most chosen points are, and else all to one side: a tear along a tied row leaves it whole."""
        triangles = self._part.shape.triangles[self._near]
        places = (self._part.whole.shape.points[self.origins[triangles]] * _ASKEW).sum(2)
        leaning, counts = places.mean(1, keepdims=True) - places, self.is_chosen[triangles].sum(1)
        order = np.lexsort((-leaning.ravel(), -counts.repeat(3)))
        points, first = np.unique(triangles.ravel()[order], return_index=True)
        corners = np.full(len(self.origins), -1)
        corners[points] = 3 * self._near[order[first] // 3] + order[first] % 3
        return corners

    def of_points(self, points: np.ndarray) -> np.ndarray:
        """-1 for one that is in no triangle."""
        return self._of_points[points]

    def of_places(self, ends: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """[k, 3] for places at points or on edges, whose `ends` are (a, a, a) or (a, b, b)."""
        corners = self._of_points[ends]
        within = np.flatnonzero(weights.max(1, initial=0) < _AT_CORNER)
        if len(within) and len(self._near):
            sides = sides_of(3 * self._near[:, None] + np.arange(3))
            points = self._part.shape.triangles.ravel()[sides]
            keys, first = np.unique(edge_keys(points), return_index=True)
            found = first.take(np.searchsorted(keys, edge_keys(ends[within, :2])), mode="clip")
            is_turned = points[found, :1] != ends[within, :1]
            corners[within] = np.where(is_turned, sides[found, ::-1], sides[found])[:, [0, 1, 1]]
        return corners

    def points_at(self, corners: np.ndarray, unmoored: np.ndarray) -> np.ndarray:
        return np.where(corners < 0, unmoored, self._part.shape.triangles.take(corners, mode="clip"))
