"""Telling which pose of a body a garment was modelled on."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.geometry.binding import triangles_with_area
from dgsim.geometry.footing import Ground
from dgsim.geometry.pieces import diameter

__all__ = ["Wearer"]

_TRIED = 500  # points of a garment
_NEAR, _NEAR_SHARE = 0.1, 0.1  # this share of a worn garment is within that share of the body's size
_SUNK_SHARE = 0.02  # of its points: with more inside the body, it was not fitted to this pose
_UNMOVED = np.eye(4)


class Wearer:
    """A `matrix` moves the body."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        corners = points[triangles_with_area(points, triangles)]
        self._ground, self._size = Ground(corners), diameter(corners.reshape(-1, 3))
        self._outward = np.sign(np.linalg.det(corners - corners.mean((0, 1))).sum())

    def wears(self, garment: np.ndarray) -> bool:
        return self.fit([garment]) > 0

    def fit(self, garments: Sequence[np.ndarray], matrix: np.ndarray = _UNMOVED) -> int:
        """0 if none is near, 1 if one that is near is partly inside the body, and else 2."""
        sunk = [self._sunk(garment, matrix) for garment in garments]
        return min((1 if share > _SUNK_SHARE else 2 for share in sunk if share is not None), default=0)

    def _sunk(self, garment: np.ndarray, matrix: np.ndarray) -> float | None:
        """None if it is far away."""
        back = np.linalg.pinv(matrix)
        tried = garment[:: len(garment) // _TRIED + 1] @ back[:3, :3] + back[3, :3]
        feet = self._ground.feet(tried, self._ground.nearest(tried))
        if not len(tried) or np.quantile(feet.distances, _NEAR_SHARE) > _NEAR * self._size:
            return None
        heights = self._outward * np.einsum("ni,ni->n", feet.offsets, self._ground.normals[feet.triangles])
        return float(np.mean(heights < -feet.distances / 2))
