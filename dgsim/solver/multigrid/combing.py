"""Two directions at right angles on each triangle, which follow the grain and agree between neighbours.

A triangle's warp may point either way, and turn at a seam of the UVs. Yarns that are averaged over a patch
must not cancel.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy
from scipy.sparse import csr_array

from dgsim.geometry.adjacency import islands, parities
from dgsim.solver.sheet import Sheet

_STRAIGHT = 0.01  # radians between neighbours, under which there is nothing to smooth
_ROUNDS = 200  # of smoothing, which reach over about five edges


class Combed(NamedTuple):
    axes: np.ndarray  # [t, 2, 2] the two directions, each in the coordinates of `Sheet.layouts`
    # [t, 3] a number for each corner. Those at one point share it, but not across a parting, which runs from
    # wherever the grain cannot be combed flat.
    wedges: np.ndarray


def combed(sheet: Sheet) -> Combed:
    count, points = len(sheet.triangles), sheet.triangles.ravel()
    corner = np.flatnonzero(sheet.across.ravel() >= 0)
    facing = sheet.across.ravel()[corner]
    pairs = np.stack([corner // 3, facing // 3], axis=1)
    ends, far_ends = (own[:, None] // 3 * 3 + (own[:, None] + (1, 2)) % 3 for own in (corner, facing))
    is_mirrored = points[ends[:, 0]] == points[far_ends[:, 0]]
    far_ends[~is_mirrored] = far_ends[~is_mirrored, ::-1]

    # As complex numbers, with all triangles seen from one side.
    sides = np.where(parities(count, pairs, is_mirrored), -1, 1)
    places = np.pad(sheet.layouts[..., 0] + 1j * sides[:, None] * sheet.layouts[..., 1], ((0, 0), (1, 0)))
    turns = np.angle(np.subtract(*places.ravel()[far_ends.T]) / np.subtract(*places.ravel()[ends.T]))
    steps = np.rint(turns / (np.pi / 2)).astype(int) % 4
    quarters = _sums_of_quarters(count, pairs, steps)
    agree = (quarters[pairs[:, 0]] + steps - quarters[pairs[:, 1]]) % 4 == 0
    agree &= (np.not_equal(*sides[pairs.T])) == is_mirrored

    first = 1j**quarters
    if np.abs(np.sin(2 * turns[agree])).max(initial=0) > 2 * _STRAIGHT:
        from_neighbours = csr_array((np.exp(-1j * turns[agree]), pairs[agree].T), (count, count))
        around = 1 + np.bincount(pairs[agree, 0], minlength=count)
        for _ in range(_ROUNDS):
            first = (first + from_neighbours @ first) / around
        first = np.exp(1j * np.angle(first))
    both = np.stack([first, 1j * first], axis=1)
    joined = np.stack([ends[agree].ravel(), far_ends[agree].ravel()], axis=1)
    axes = np.stack([both.real, sides[:, None] * both.imag], axis=2).round(12)
    return Combed(axes, _in_order_of(points, islands(len(points), joined)).reshape(-1, 3))


def _sums_of_quarters(count: int, pairs: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """[count] the quarter turns on the way to each triangle from the first of its island."""
    # A distance then holds the sum. Lengths are nearly equal, so that the ways are straight.
    _, distinct = np.unique(pairs[:, 0].astype(np.int64) * count + pairs[:, 1], return_index=True)
    graph = csr_array((64.0 + steps[distinct], pairs[distinct].T.astype(np.int32)), (count, count))
    roots = np.unique(islands(count, pairs), return_index=True)[1]
    return scipy.sparse.csgraph.dijkstra(graph, indices=roots, min_only=True).astype(np.int64) % 4


def _in_order_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels renumbered as their points are, which keeps neighbours together in memory."""
    owners = np.zeros(labels.max() + 1, int)
    owners[labels] = points
    return owners.argsort(kind="stable").argsort()[labels]
