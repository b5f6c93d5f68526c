"""Which faces meet at which edges."""

from __future__ import annotations

import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.grouping import distinct
from dgsim.geometry.lengths import lengths_of

__all__ = [
    "distances_along",
    "distinct_triangles",
    "edge_keys",
    "edges_of",
    "hops",
    "islands",
    "listed_by",
    "meeting_sides",
    "parities",
    "sides_of",
]


def sides_of(faces: np.ndarray) -> np.ndarray:
    """[faces * corners, 2]: side k of a face runs from its corner k to the next."""
    return faces.take(np.roll(np.arange(faces.shape[1]).repeat(2), -1), axis=1).reshape(-1, 2)


def edge_keys(pairs: np.ndarray) -> np.ndarray:
    """One number for each pair of points, in either order."""
    a, b = pairs.T.astype(np.int64, copy=False)
    return np.minimum(a, b) << 32 | np.maximum(a, b)


def edges_of(pairs: np.ndarray) -> np.ndarray:
    """[edges, 2]: each pair of different points once, the lower first."""
    keys = distinct(edge_keys(pairs)[pairs[:, 0] != pairs[:, 1]])
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def listed_by(groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For kernels: [count + 1] where each group begins, among the positions in `groups` in that order."""
    rows = np.ones(len(groups), bool), groups, np.arange(len(groups) + 1)
    columns = scipy.sparse.csr_array(rows, (len(groups), count)).tocsc()  # by counting, not sorting
    return columns.indptr.astype(np.int32), columns.indices.astype(np.int32)


def meeting_sides(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of sides that lie on one edge, and whether they are its only two. More than two form a chain."""
    keys = edge_keys(sides_of(faces))
    order = keys.argsort(kind="stable")
    same = np.concatenate([[False], np.diff(keys[order]) == 0, [False]])
    at = np.flatnonzero(same[1:-1])
    return order[at], order[at + 1], ~same[at] & ~same[at + 2]


def distinct_triangles(triangles: np.ndarray) -> np.ndarray:
    """The indices of those that have three different corners and repeat no earlier one."""
    a, b, c = triangles.T.astype(np.int64)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    keys = low << 32 | (a + b + c - low - high)
    order = np.lexsort((high, keys))
    is_kept = (a != b) & (b != c) & (c != a)
    is_kept[order[1:]] &= (np.diff(keys[order]) | np.diff(high[order])) != 0
    return np.flatnonzero(is_kept)


def parities(count: int, links: np.ndarray, flips: np.ndarray) -> np.ndarray:
    """[count] whether an odd number of flipping links lead to each node from the first of its island."""
    _, first = np.unique(edge_keys(links), return_index=True)
    # An even length for a plain link and an odd one for a flip: a distance then holds the parity.
    graph = scipy.sparse.coo_array(
        (2.0 + flips[first], links[first].T.astype(np.int32)), shape=(count, count)
    ).tocsr()
    roots = np.unique(scipy.sparse.csgraph.connected_components(graph, directed=False)[1], return_index=True)[
        1
    ]
    if not count:
        return np.zeros(0, bool)
    return scipy.sparse.csgraph.dijkstra(graph, directed=False, indices=roots, min_only=True) % 2 == 1


def _linked(count: int, links: np.ndarray) -> scipy.sparse.coo_array:
    return scipy.sparse.coo_array((np.ones(len(links)), links.T.astype(np.int32)), shape=(count, count))


def hops(links: np.ndarray, is_source: np.ndarray) -> np.ndarray:
    """For each node, the fewest links that lead to it from a source; 0 where none do."""
    graph, sources = _linked(len(is_source), links).tocsr(), np.flatnonzero(is_source)
    found = scipy.sparse.csgraph.dijkstra(
        graph, directed=False, indices=sources, unweighted=True, min_only=True
    )
    return np.where(np.isfinite(found), found, 0).astype(int)


def distances_along(points: np.ndarray, links: np.ndarray, is_source: np.ndarray) -> np.ndarray:
    """For each point, the shortest way from a source; infinite where there is none."""
    lengths = lengths_of(points, links)
    graph = scipy.sparse.csr_array((lengths, tuple(links.T.astype(np.int32))), (len(points),) * 2)
    sources = np.flatnonzero(is_source)
    return scipy.sparse.csgraph.dijkstra(graph, directed=False, indices=sources, min_only=True)


def islands(count: int, links: np.ndarray) -> np.ndarray:
    """[count] a number from 0 for each set of nodes that links join."""
    return scipy.sparse.csgraph.connected_components(_linked(count, links), directed=False)[1]
