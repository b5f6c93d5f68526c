"""Sorting constraints into colours, so that no two of one colour move the same point."""

import numpy as np
import warp as wp

from dgsim.gpu.launch.arrays import Ints
from dgsim.gpu.launch.host import run_on_host
from dgsim.gpu.launch.tables import LANES

_PER_ROUND = wp.constant(31)  # the bits of a positive integer


@wp.kernel(enable_backward=False)
def colour_greedily(ids: wp.array2d[int], free: Ints, first: int, taken: Ints, colours: Ints) -> None:
    for element in range(ids.shape[0]):
        used = int(0)
        for k in range(ids.shape[1]):
            used |= taken[ids[element, k]]
        colour = int(0)
        while colour < _PER_ROUND and (used >> colour) & 1 == 1:
            colour += 1
        if colour < _PER_ROUND:
            colours[element] = first + colour
            for k in range(ids.shape[1]):
                point = ids[element, k]
                taken[point] = taken[point] | (free[point] << colour)


def colour(
    ids: np.ndarray, free: np.ndarray, ranks: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The element in each slot of a table, or -1 to fill a block; and the first slot of each colour.

    Points that are not `free` never move, so any number of one colour may share them. Elements with no free
    point are left out. With `ranks` for the points, elements come in the order of their lowest rank.
    """
    columns = np.ascontiguousarray(ids.T)
    order = np.flatnonzero(free[columns].any(0))
    # By lowest point, so that neighbours in the table are so in memory.
    order = np.sort(columns.min(0)[order].astype(np.int64) << 32 | order) & 0xFFFFFFFF
    colours, first = np.full(len(order), -1, np.int32), 0
    while len(waiting := np.flatnonzero(colours < 0)):
        found = colours[waiting]
        elements, taken = ids.astype(np.int32).take(order[waiting], 0), np.zeros(len(free), np.int32)
        run_on_host(colour_greedily, elements, free.astype(np.int32), first, taken, found)
        colours[waiting], first = found, first + _PER_ROUND
    if ranks is not None and len(order):
        keys = ranks[columns].min(0)[order].astype(np.int64) * first + colours
        distinct, colours[:] = np.unique(keys, return_inverse=True)
        first = len(distinct)
    sizes = np.bincount(colours)
    padded = -(-sizes // LANES) * LANES
    slots = np.full(padded.sum(), -1, np.int32)
    shift = np.repeat(np.cumsum(padded - sizes) - (padded - sizes), sizes)
    slots[np.arange(len(order)) + shift] = order[
        colours.astype(np.min_scalar_type(first)).argsort(kind="stable")
    ]
    return slots, np.append(0, np.cumsum(padded))
