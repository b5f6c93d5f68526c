"""Where points stand on a surface of triangles."""

from __future__ import annotations

import attrs
import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.grouping import least_of_each
from dgsim.geometry.vectors import cross, dot

__all__ = ["Feet", "Ground"]

_NEIGHBOURS = (8, 32, 128)  # pieces tried for a point, until no other can be nearer
_PAIRS = 200_000  # of a point and a piece at a time, which bounds the memory
_FEWEST_PIECES = 2000
_MOST_PIECES_EACH = 16


@attrs.frozen(eq=False)
class Feet:
    triangles: np.ndarray  # [n]
    weights: np.ndarray  # [n, 3] of the triangle's corners
    offsets: np.ndarray  # [n, 3] from the foot to the point

    @property
    def distances(self) -> np.ndarray:
        return np.linalg.norm(self.offsets, axis=1)


class Ground:
    """Triangles that all have an area, as float64 [t, 3 corners, 3]."""

    def __init__(self, corners: np.ndarray) -> None:
        self._corners = np.ascontiguousarray(corners.transpose(1, 2, 0))
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        doubled_areas = np.linalg.norm(normals, axis=1)
        self.normals = normals / doubled_areas[:, None]
        self.widths = doubled_areas / _side_lengths(corners).max(1)
        count = max(len(corners), _FEWEST_PIECES)
        longest = 2.5 * np.sqrt(doubled_areas.sum() / 2 / count)
        pieces, self._owners = _cut(corners, longest, _MOST_PIECES_EACH * count)
        centres = pieces.mean(1)
        self._radii = np.linalg.norm(pieces - centres[:, None], axis=2).max(1)
        self._tree = scipy.spatial.cKDTree(centres, balanced_tree=False)

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """[n] each point's triangle. Beside a rim or a ridge it may be a neighbour of the very nearest."""
        triangles = self._owners[self._tree.query(points)[1]]
        distances = self.feet(points, triangles).distances
        pending = np.arange(len(points))
        for count in np.minimum(_NEIGHBOURS, len(self._owners)):
            batches = np.array_split(pending, 1 + len(pending) * count // _PAIRS)
            pending = np.concatenate(
                [self._improve(points, at, count, triangles, distances) for at in batches]
            )
        return triangles

    def _improve(
        self, points: np.ndarray, at: np.ndarray, count: int, triangles: np.ndarray, distances: np.ndarray
    ) -> np.ndarray:
        """Try `count` pieces for the points `at`, and return those for which more could matter."""
        reaches, pieces = self._tree.query(points[at], range(1, count + 1))
        # A piece that lies square under a point has its centre within this reach.
        rows, columns = np.nonzero(reaches <= np.hypot(distances[at, None], self._radii[pieces]))
        if len(rows):
            asked, tried = at[rows], self._owners[pieces[rows, columns]]
            found = self.feet(points[asked], tried).distances
            best = least_of_each(asked, found)
            best = best[found[best] < distances[asked[best]]]
            triangles[asked[best]], distances[asked[best]] = tried[best], found[best]
        return at[reaches[:, -1] < np.hypot(distances[at], self._radii.max())]

    def feet(self, points: np.ndarray, triangles: np.ndarray) -> Feet:
        """The place on each given triangle that is nearest to its point."""
        corners = self._corners[..., triangles]
        spokes, sides = points.T - corners, np.roll(corners, -1, axis=0) - corners
        normals = self.normals[triangles].T
        weights = np.array([dot(cross(sides[side], spokes[side]), normals) for side in (1, 2, 0)])
        is_over = (weights >= 0).all(0)
        along = np.clip((spokes * sides).sum(1) / (sides**2).sum(1), 0, 1)
        side, each = ((spokes - along[:, None] * sides) ** 2).sum(1).argmin(0), np.arange(len(points))
        on_rim = np.zeros_like(weights)
        on_rim[side, each], on_rim[(side + 1) % 3, each] = 1 - along[side, each], along[side, each]
        weights = np.where(is_over & weights.any(0), weights, on_rim)
        weights /= weights.sum(0)
        return Feet(triangles, weights.T, np.einsum("kn,kcn->nc", weights, spokes))


def _side_lengths(corners: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)


def _cut(corners: np.ndarray, longest: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Pieces, each with its triangle, halved until their centres stand for them well in a search."""
    pieces, owners = corners, np.arange(len(corners))
    while len(pieces) < most:
        lengths = _side_lengths(pieces)
        is_long = lengths.max(1) > max(longest, lengths.max() / 2)
        if not is_long.any():
            break
        order = (lengths[is_long].argmax(1) + np.arange(3)[:, None]) % 3
        start, end, tip = pieces[np.flatnonzero(is_long), order]
        halves = [np.stack([point, (start + end) / 2, tip], axis=1) for point in (start, end)]
        pieces = np.concatenate([pieces[~is_long], *halves])
        owners = np.concatenate([owners[~is_long], owners[is_long], owners[is_long]])
    return pieces, owners
