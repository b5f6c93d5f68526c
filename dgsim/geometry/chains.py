"""Joining loose edges, in any order and either way round, into polylines."""

from __future__ import annotations

import numpy as np

__all__ = ["chained"]


def chained(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length of each chain, and all their vertices end to end, from [edges, 2].

    A chain stops where it does not meet exactly one more edge, and starts at its lower end. A loop starts
    and stops at its lowest vertex.
    """
    edges = np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]], axis=1), axis=0)
    # Each edge is walked both ways: step `s ^ 1` is step `s` backwards.
    tails, heads, steps = edges.ravel(), edges[:, ::-1].ravel(), np.arange(edges.size)
    passes = np.bincount(tails)[tails] == 2
    other_exit = np.bincount(tails, steps)[tails].astype(np.int64) - steps
    previous = np.where(passes, other_exit ^ 1, steps)
    rounds = range(len(steps).bit_length())

    lowest, reach = tails, previous
    for _ in rounds:
        lowest, reach = np.minimum(lowest, lowest[reach]), reach[reach]
    opens_loop = passes[reach] & (tails == lowest)
    first = np.where(opens_loop, steps, previous)
    places = (first != steps).astype(np.int64)
    for _ in rounds:
        places, first = places + places[first], first[first]

    back = first[steps ^ 1]
    forwards = np.where(tails[first] == tails[back], heads[first] < heads[back], tails[first] < tails[back])
    walk = np.lexsort((places, first))
    walk = walk[forwards[walk]]
    starts = np.flatnonzero(places[walk] == 0)
    return np.diff(starts, append=len(walk)) + 1, np.insert(heads[walk], starts, tails[walk[starts]])
