"""The triangles that a cloth's cords pass over: which cords a tear cuts, and where their pull is felt."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np
import scipy

from dgsim.geometry.adjacency import edge_keys, sides_of
from dgsim.solver.cords import Cords, trace_marks
from dgsim.solver.patching import Cornered
from dgsim.solver.sheet import Sheet

_GRAZING = 0.05  # of a side: a path that crosses it nearer to a corner counts as running through that


class CordPaths:
    """For the cords along yarns, one set after another. A corner is a triangle's, as 3 t + k."""

    def __init__(self, sheet: Sheet, spans: np.ndarray, pinned: np.ndarray, sets: Sequence[Cords]) -> None:
        self._bounds = np.cumsum([0, *(len(cords.ends) for cords in sets)])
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
        is_crossed, cords = np.ones(len(marks), bool), np.arange(len(paths), dtype=np.int32).repeat(counts)
        is_crossed[first] = is_crossed[last] = False
        facing = corners[:, 0] // 3 * 3 + (3 - corners[:, 0] % 3 - corners[:, 1] % 3) % 3
        self._crossed, self._crossing = facing[is_crossed], cords[is_crossed]

        # A quad's area is shared evenly among its points, so its diagonal must not favour two of them.
        kept = np.flatnonzero(~(is_crossed & _faces_diagonal(sheet)[facing]))
        corners, along, share, cords = (own.take(kept, 0) for own in (corners, along, share, cords))
        share = np.where(np.abs(share - 0.5) > 0.5 - _GRAZING, np.round(share), share)
        steps = np.maximum(np.diff(np.clip(along, 0, lengths[cords]), prepend=0), 0)
        weights = (steps + np.append(steps[1:], 0)) / 2
        self.reach = scipy.sparse.csr_array(
            (
                np.stack([weights * (1 - share), weights * share], axis=1, dtype=np.float32).ravel(),
                (2 * corners + is_weft[cords, None]).ravel(),
                2 * np.searchsorted(kept, bounds),
            ),
            (len(paths), 2 * sheet.triangles.size),
        )
        """[cords, corners * 2] the metres of each cord that lie at each corner's warp and weft."""
        self.reach.sum_duplicates()  # this and the next leave a fraction of the entries
        self.reach.eliminate_zeros()

    def cornered(self) -> list[Cornered]:
        """Each set, as `Corners.path_patcher` takes them."""
        places = itertools.pairwise(np.searchsorted(self._crossing, self._bounds))
        return [
            Cornered(self._end_corners[first:last], self._crossed[a:b], self._crossing[a:b] - first)
            for (first, last), (a, b) in zip(itertools.pairwise(self._bounds), places, strict=True)
        ]


def _faces_diagonal(sheet: Sheet) -> np.ndarray:
    """[corners] whether the side across from it is a quad's diagonal."""
    sides = sides_of(np.roll(sheet.triangles, -1, axis=1))
    return np.isin(edge_keys(sides), edge_keys(sheet.diagonals[::2]))
