"""The triangles that a cloth's cords pass over: which cords a tear cuts, and where their pull is felt."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy

from dgsim.geometry.adjacency import edge_keys
from dgsim.solver.cords import Cords, trace_marks
from dgsim.solver.sheet import Sheet


def _other_corners(corners: np.ndarray) -> np.ndarray:
    """[n, 2] of the same triangles."""
    return (corners // 3 * 3)[:, None] + (corners[:, None] + (1, 2)) % 3


class CordPaths:
    """For the cords along yarns, one set after another. A corner is a triangle's, as 3 t + k."""

    def __init__(self, sheet: Sheet, spans: np.ndarray, pinned: np.ndarray, sets: Sequence[Cords]) -> None:
        self._sheet, self._bounds = sheet, np.cumsum([len(cords.ends) for cords in sets])
        paths, lengths, ends, is_weft = (
            np.concatenate([getattr(cords, name) for cords in sets])
            for name in ("paths", "lengths", "ends", "is_weft")
        )
        firsts, counts, corners, places = trace_marks(sheet, spans, pinned)
        counts = counts[paths]
        bounds = np.append(0, np.cumsum(counts))
        marks = np.repeat(firsts[paths] - bounds[:-1], counts) + np.arange(bounds[-1])
        corners, (along, share) = corners.take(marks, 0), places.take(marks, 0).T
        first, last = bounds[:-1], bounds[1:] - 1
        is_second = sheet.triangles.ravel()[corners[last, 1]] == ends[:, 1]
        self._end_corners = np.stack([corners[first, 0], corners[last, is_second.astype(int)]], axis=1)
        # A path begins and ends at corners, and between them it crosses sides.
        along[last], share[last] = lengths, is_second
        steps = np.maximum(np.diff(np.clip(along, 0, lengths.repeat(counts)), prepend=0), 0)
        weights = (steps + np.append(steps[1:], 0)) / 2
        self.reach = scipy.sparse.csr_array(
            (
                np.stack([weights * (1 - share), weights * share], axis=1, dtype=np.float32).ravel(),
                (2 * corners + is_weft.repeat(counts)[:, None]).ravel(),
                2 * bounds,
            ),
            (len(paths), 2 * sheet.triangles.size),
        )
        """[cords, corners * 2] the metres of each cord that lie at each corner's warp and weft."""
        self.reach.sum_duplicates()  # this and the next leave a fraction of the entries
        self.reach.eliminate_zeros()
        is_crossed = np.ones(len(marks), np.float32)
        is_crossed[first] = is_crossed[last] = 0
        facing = corners[:, 0] // 3 * 3 + (3 - corners[:, 0] % 3 - corners[:, 1] % 3) % 3
        shape = len(paths), sheet.triangles.size
        self._crossing = scipy.sparse.csr_array((is_crossed, facing, bounds), shape).tocsc()
        self._crossing.eliminate_zeros()

    def ends(self, triangles: np.ndarray) -> list[np.ndarray]:
        """[c, 2] for each set, when these are the points of the triangles; -1 for a cord that is cut."""
        points, across = triangles.ravel(), self._sheet.across.ravel()
        moved = np.flatnonzero(points != self._sheet.triangles.ravel())
        sides = _other_corners(moved).ravel()  # each by the corner that it faces
        sides = np.stack([sides, across[sides]])[:, across[sides] >= 0]
        here, there = (edge_keys(points[_other_corners(own)]) for own in sides)
        ends = points.take(self._end_corners)
        ends[self._crossing[:, sides[:, here != there].ravel()].indices] = -1
        return np.split(ends, self._bounds[:-1])
