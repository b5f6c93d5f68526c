"""The spot on some curves that is under a pixel."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.sight import Hit, Sight

__all__ = ["CurveSight"]


class CurveSight(Sight):
    """Curves hide nothing, since their own points lie inside them."""

    def __init__(
        self, points: np.ndarray, segments: np.ndarray, projected: np.ndarray, reaches: np.ndarray
    ) -> None:
        """`reaches` is [n]: how near to each point, in pixels, counts as on it."""
        super().__init__(points, np.empty((0, 3), np.int32), projected)
        self._segments = segments[(projected[segments, 2] > 0).all(axis=1)]
        self._starts, ends = projected[self._segments.T, :2].astype(np.float32)
        self._arms, self._reaches = ends - self._starts, reaches[self._segments].max(axis=1)
        self._half_boxes = (np.abs(self._arms) / 2 + self._reaches[:, None]).T.copy()
        self._middles = (self._starts + self._arms / 2).T.copy()

    def hit(self, pixel: tuple[float, float], origin: np.ndarray, direction: np.ndarray) -> Hit | None:
        """The nearest to the eye of those in reach. Its normal faces the eye."""
        offsets = np.abs(self._middles - np.array(pixel, np.float32)[:, None])
        near = np.flatnonzero((offsets <= self._half_boxes).all(axis=0))
        spokes, arms = pixel - self._starts[near], self._arms[near]
        along = (np.vecdot(spokes, arms) / np.maximum(np.vecdot(arms, arms), 1e-12)).clip(0, 1)[:, None]
        is_hit = np.linalg.norm(spokes - along * arms, axis=1) <= self._reaches[near]
        if not is_hit.any():
            return None
        ends, along = self._segments[near[is_hit]], along[is_hit]
        places = self.points[ends[:, 0]] * (1 - along) + self.points[ends[:, 1]] * along
        distances = (places - origin) @ direction
        first = distances.argmin()
        return Hit(ends[first, [0, 1, 1]], places[first], -direction, float(distances[first]))
