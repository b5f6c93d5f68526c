"""The lengths of edges."""

from __future__ import annotations

import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.mesh import Mesh

__all__ = ["distances_along", "lengths_of", "median_edge"]


def lengths_of(points: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[m] for [m, 2] indices, in the precision of `points`."""
    return np.linalg.norm(points.take(pairs[:, 0], 0) - points.take(pairs[:, 1], 0), axis=1)


def distances_along(points: np.ndarray, links: np.ndarray, is_source: np.ndarray) -> np.ndarray:
    """For each point, the shortest way from a source; infinite where there is none."""
    graph = scipy.sparse.csr_array(
        (lengths_of(points, links), tuple(links.T.astype(np.int32))), (len(points),) * 2
    )
    sources = np.flatnonzero(is_source)
    return scipy.sparse.csgraph.dijkstra(graph, directed=False, indices=sources, min_only=True)


def median_edge(mesh: Mesh) -> float:
    """Of the sides or segments that have a length, or 0 if none has."""
    lengths = lengths_of(mesh.points.astype(np.float64), mesh.topology.lines)
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 0.0
