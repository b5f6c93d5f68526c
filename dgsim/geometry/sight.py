"""What a camera sees of a surface: the spot under a pixel, and which points it hides."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.grouping import Grouping
from dgsim.geometry.vectors import cross, dot

__all__ = ["Hit", "Sight"]

_RIM = 1e-6  # of a triangle, by which it is widened so that no ray slips between two
_TOUCHING = 1e-5  # of the way to the eye: a surface this near to a point does not hide it
_MOST_CELLS = 256  # along a side of the grid that pairs points with triangles


@attrs.frozen(eq=False)
class Hit:
    corners: np.ndarray  # [3] the triangle's vertices
    position: np.ndarray
    normal: np.ndarray  # of unit length, as the triangle is wound
    distance: float  # along the ray


class Sight:
    """Pixels only rule triangles out. The answers come from rays, so any projection will do."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray, projected: np.ndarray) -> None:
        """`projected` is [n, 3]: each point's pixel, and a depth that is positive in front of the eye."""
        self.points, self.triangles, self.projected = points, triangles, projected
        a, b, c = np.ascontiguousarray(projected.T, np.float32).take(triangles.T, axis=1).swapaxes(0, 1)
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        # A triangle that reaches behind the eye may cover any pixel, and one wholly behind it covers none.
        reach = np.where(high[2] > 0, np.inf, -np.inf)
        self._low = np.where(low[2] > 0, low[:2] - 0.01, -reach)
        self._high = np.where(low[2] > 0, high[:2] + 0.01, reach)

    def hit(self, pixel: tuple[float, float], origin: np.ndarray, direction: np.ndarray) -> Hit | None:
        """The first triangle on a pixel's ray, from either side."""
        near = self._overlapping(np.array(pixel), np.array(pixel))
        distances = self._distances(near, origin[:, None], direction[:, None])
        distances[distances <= 0] = np.inf
        if not np.isfinite(distances).any():
            return None
        corners, distance = self.triangles[near[distances.argmin()]], float(distances.min())
        a, b, c = self.points[corners].astype(float)
        normal = cross(b - a, c - a)
        return Hit(corners, origin + distance * direction, normal / np.linalg.norm(normal), distance)

    def hides(self, points: np.ndarray, pixels: np.ndarray, to_eye: np.ndarray) -> np.ndarray:
        """[m] whether a triangle lies between each point and the end of its vector `to_eye`."""
        is_hidden = np.zeros(len(points), bool)
        if len(points):
            asked, triangles = self._pairs(pixels)
            shares = self._distances(triangles, points.T.take(asked, 1), to_eye.T.take(asked, 1))
            is_hidden[asked[(shares > _TOUCHING) & (shares < 1)]] = True
        return is_hidden

    def _overlapping(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.flatnonzero(((self._low <= high[:, None]) & (self._high >= low[:, None])).all(0))

    def _pairs(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel with each triangle whose box holds it."""
        corner, far_corner = pixels.min(0), pixels.max(0)
        near = self._overlapping(corner, far_corner)
        side = min(int(np.sqrt(len(pixels))) + 1, _MOST_CELLS)
        size = np.maximum(far_corner - corner, 1)[:, None] / side

        def cells(places: np.ndarray) -> np.ndarray:
            return ((places - corner[:, None]) / size).clip(0, side - 1).astype(np.intp)

        column, row = cells(pixels.T)
        low, high = cells(self._low[:, near]), cells(self._high[:, near])
        width, height = high - low + 1
        owner = np.arange(len(near)).repeat(width * height)
        place = np.arange(len(owner)) - (np.cumsum(width * height) - width * height)[owner]
        down, across = np.divmod(place, width[owner])
        in_cell = Grouping(row * side + column, np.arange(len(pixels)), side * side)
        at, asked = in_cell.of((low[1] * side + low[0])[owner] + down * side + across)
        triangles = near[owner[at]]
        for axis in range(2):
            along = pixels[:, axis][asked]
            is_inside = (self._low[axis][triangles] <= along) & (along <= self._high[axis][triangles])
            asked, triangles = asked[is_inside], triangles[is_inside]
        return asked, triangles

    def _distances(self, triangles: np.ndarray, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Möller and Trumbore's test for rays given as [3, m], in lengths of `directions`; inf for a miss."""
        a, b, c = (self.points.T.take(corner, 1).astype(float) for corner in self.triangles[triangles].T)
        first, second, offset = b - a, c - a, origins - a
        p, q = cross(directions, second), cross(offset, first)
        with np.errstate(divide="ignore", invalid="ignore"):
            u, v, t = np.array([dot(offset, p), dot(directions, q), dot(second, q)]) / dot(first, p)
            return np.where((u >= -_RIM) & (v >= -_RIM) & (u + v <= 1 + _RIM), t, np.inf)
