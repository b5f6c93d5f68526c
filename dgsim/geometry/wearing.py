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
_UNMOVED = np.eye(4)


class Wearer:
    """A `matrix` moves the body."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        corners = points[triangles_with_area(points, triangles)]
        self._ground, self._size = Ground(corners), diameter(corners.reshape(-1, 3))

    def wears(self, garment: np.ndarray, matrix: np.ndarray = _UNMOVED) -> bool:
        return bool(np.quantile(self._gaps(garment, matrix), _NEAR_SHARE) < _NEAR)

    def misfit(self, garments: Sequence[np.ndarray], matrix: np.ndarray) -> float:
        """The mean gap of the garment that fits best."""
        return min(float(self._gaps(garment, matrix).mean()) for garment in garments)

    def _gaps(self, garment: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """As shares of the body's size."""
        back = np.linalg.pinv(matrix)
        tried = garment[:: len(garment) // _TRIED + 1] @ back[:3, :3] + back[3, :3]
        return self._ground.feet(tried, self._ground.nearest(tried)).distances / self._size
