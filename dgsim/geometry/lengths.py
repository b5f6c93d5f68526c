"""The lengths of edges."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh

__all__ = ["lengths_of", "median_edge"]


def lengths_of(points: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[m] for [m, 2] indices, in the precision of `points`."""
    return np.linalg.norm(points.take(pairs[:, 0], 0) - points.take(pairs[:, 1], 0), axis=1)


def median_edge(mesh: Mesh) -> float:
    """Of the sides or segments that have a length, or 0 if none has."""
    lengths = lengths_of(mesh.points.astype(np.float64), mesh.topology.lines)
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 0.0
