"""Joining points that lie on top of each other, as along a UV seam or in a triangle soup."""

from __future__ import annotations

import numpy as np
import scipy  # which loads its parts when they are first used

__all__ = ["weld"]


def weld(points: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The first point of each cluster, and the cluster of each point."""
    # Exact copies go first: many points in one place would make a pair list of their number squared.
    order = np.lexsort(points.T)
    is_new = np.append(True, (np.diff(points[order], axis=0) != 0).any(1))
    place = np.empty(len(points), np.intp)
    place[order] = np.cumsum(is_new) - 1
    places = points[order[is_new]]
    a, b = scipy.spatial.cKDTree(places, balanced_tree=False).query_pairs(tolerance, output_type="ndarray").T
    links = scipy.sparse.coo_array((np.ones(len(a), bool), (a, b)), shape=(len(places),) * 2)
    cluster = scipy.sparse.csgraph.connected_components(links, directed=False)[1][place]
    return np.unique(cluster, return_index=True)[1], cluster
