"""What a camera sees of a surface: the spot under a pixel, and which points it hides."""

from __future__ import annotations

import attrs
import numpy as np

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
        reach = np.where(high[2] > 0, np.inf, -np.inf).astype(np.float32)
        self._low = np.where(low[2] > 0, low[:2] - 0.01, -reach)
        self._high = np.where(low[2] > 0, high[:2] + 0.01, reach)
        self._nearest = low[2]
        self._columns = np.ascontiguousarray(points.T, float)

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

    def hides(
        self, points: np.ndarray, projected: np.ndarray, to_eye: np.ndarray, own: np.ndarray | None = None
    ) -> np.ndarray:
        """[m] whether a triangle lies between each point and the end of its vector `to_eye`.

        For vertices of this surface, their numbers as `own` spare the tests against their own triangles.
        """
        is_hidden = np.zeros(len(points), bool)
        if len(points):
            asked, triangles = self._pairs(np.ascontiguousarray(projected.T, np.float32))
            if own is not None:
                a, b, c = own[asked] != self.triangles.take(triangles, 0).T
                asked, triangles = asked[a & b & c], triangles[a & b & c]
            shares = self._distances(triangles, points.take(asked, 0).T, to_eye.take(asked, 0).T)
            is_hidden[asked[(shares > _TOUCHING) & (shares < 1)]] = True
        return is_hidden

    def _overlapping(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        (left, top), (right, bottom) = low.tolist(), high.tolist()
        is_across = (self._low[0] <= right) & (self._high[0] >= left)
        return np.flatnonzero(is_across & (self._low[1] <= bottom) & (self._high[1] >= top))

    def _pairs(self, projected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each of [3, m] points with each triangle whose box holds its pixel and begins no deeper."""
        pixels, depths = projected[:2], projected[2]
        corner, far_corner = pixels.min(1), pixels.max(1)
        near = self._overlapping(corner, far_corner)
        side = min(2 * int(np.sqrt(len(depths))), _MOST_CELLS)
        size = np.maximum(far_corner - corner, 1)[:, None] / side

        def cells(places: np.ndarray) -> np.ndarray:
            return ((places - corner[:, None]) / size).clip(0, side - 1).astype(np.intp)

        column, row = cells(pixels)
        keys = row * side + column
        order = keys.argsort()
        starts = np.append(0, np.bincount(keys, minlength=side * side).cumsum())
        # In that order, the points in each row of a triangle's cells are one run.
        (left, top), (right, bottom) = cells(self._low.take(near, 1)), cells(self._high.take(near, 1))
        owners, rows = _runs(top, bottom + 1)
        runs, places = _runs(starts[rows * side + left[owners]], starts[rows * side + right[owners] + 1])
        asked, triangles = order[places], near[owners][runs]
        is_kept = self._nearest[triangles] <= depths[asked]
        for along, low, high in zip(pixels.take(asked, 1), self._low, self._high, strict=True):
            is_kept &= (low[triangles] <= along) & (along <= high[triangles])
        kept = np.flatnonzero(is_kept)
        return asked[kept], triangles[kept]

    def _distances(self, triangles: np.ndarray, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Möller and Trumbore's test for rays given as [3, m], in lengths of `directions`; inf for a miss."""
        a, b, c = (self._columns.take(corner, 1) for corner in self.triangles.take(triangles, 0).T)
        first, second, offset = b - a, c - a, origins - a
        p, q = cross(directions, second), cross(offset, first)
        with np.errstate(divide="ignore", invalid="ignore"):
            u, v, t = np.array([dot(offset, p), dot(directions, q), dot(second, q)]) / dot(first, p)
            return np.where((u >= -_RIM) & (v >= -_RIM) & (u + v <= 1 + _RIM), t, np.inf)


def _runs(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each number of each range: which range it is of, and the number."""
    lengths = stops - starts
    owners = np.arange(len(starts)).repeat(lengths)
    return owners, np.arange(len(owners)) + (stops - lengths.cumsum())[owners]
