"""Drawing the lips of a torn mesh together, for a surface that must stay whole."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.linalg import splu

from dgsim.geometry.adjacency import hops, sides_of

_BAND = 4  # edges from a lip, at which nothing moves any more
_ANCHOR, _LEAST_ANCHOR = 1.0, 1e-6  # half-way across the band, and at a lip; an edge's side counts as 1


class Closing:
    """The gap is shared among the triangles of a band, which otherwise keep their shape as far as they can.

    Left to one row of faces, it would turn them over wherever the crack is ragged. The shifts are linear in
    the gap, so they grow from nothing as it opens.
    """

    def __init__(
        self, sources: np.ndarray, triangles: np.ndarray, welds: np.ndarray, held: np.ndarray
    ) -> None:
        """`sources` and `triangles` are the opened mesh's. The whole one's points have a number in `welds`,
        which those along a seam share; and those that are `held` stay, unless they have split.
        """
        knots, count = welds[sources], welds.max() + 1
        is_split = np.bincount(knots, minlength=count) > np.bincount(welds)
        sides = sides_of(triangles)
        depths = hops(knots[sides], is_split)
        is_free = (depths > 0) & (depths < _BAND)
        is_free[welds[held]] = False
        is_free |= is_split

        self._lips = np.flatnonzero(is_split[knots])
        copies = _picking(knots[self._lips], count)
        self._means = copies @ diags_array(1 / copies.sum(0).clip(1)) @ copies.T
        sides = sides[is_free[knots[sides]].any(1)]
        along = _picking(sides[:, 1], len(knots)) - _picking(sides[:, 0], len(knots))
        self._sharing = _picking(knots, count)[:, np.flatnonzero(is_free)]
        stretching = along @ self._sharing
        self._pulling = stretching.T @ along[:, self._lips]
        # Anchors that grow without bound hide the band's own ragged rim.
        anchors = _LEAST_ANCHOR + _ANCHOR * (depths[is_free] / (_BAND - depths[is_free])) ** 2
        self._factors = splu((stretching.T @ stretching + diags_array(anchors)).tocsc())

    def shifts(self, points: np.ndarray) -> np.ndarray:
        """For each point of the opened mesh. They bring all copies of a point to one place."""
        lips = points[self._lips].astype(np.float64)
        gaps = lips - self._means @ lips
        shifts = self._sharing @ self._factors.solve(self._pulling @ gaps)
        shifts[self._lips] -= gaps
        return shifts


def _picking(columns: np.ndarray, count: int) -> csr_array:
    rows = len(columns)
    return coo_array((np.ones(rows), (np.arange(rows), columns)), (rows, count)).tocsr()
