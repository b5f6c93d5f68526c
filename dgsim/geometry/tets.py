"""The faces, volumes and gradients of tetrahedra, given as [t, 4] points wound to a positive volume."""

from __future__ import annotations

import numpy as np

__all__ = ["FACES", "neighbours", "outer_faces", "shape_gradients", "volumes"]

FACES = np.array([[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]])  # wound outwards, opposite each corner


def volumes(points: np.ndarray, tets: np.ndarray) -> np.ndarray:
    a, b, c, d = points[tets.T]
    return (np.cross(b - a, c - a) * (d - a)).sum(1) / 6


def shape_gradients(points: np.ndarray, tets: np.ndarray) -> np.ndarray:
    """[t, 4, 3] of each corner's barycentric weight."""
    a, b, c = points[tets[:, FACES].transpose(2, 0, 1)]
    return np.cross(c - a, b - a) / (6 * volumes(points, tets))[:, None, None]


def neighbours(tets: np.ndarray) -> np.ndarray:
    """[t, 4] the tet across the face that is opposite each corner, or -1."""
    a, b, c = np.sort(tets[:, FACES].reshape(-1, 3)).T.astype(np.int64)
    keys = a << 42 | b << 21 | c
    order = keys.argsort(kind="stable")
    at = np.flatnonzero(np.diff(keys[order]) == 0)
    found = np.full(len(keys), -1)
    found[order[at]], found[order[at + 1]] = order[at + 1] // 4, order[at] // 4
    return found.reshape(-1, 4)


def outer_faces(tets: np.ndarray) -> np.ndarray:
    """[f, 3] wound outwards."""
    return tets[:, FACES][neighbours(tets) < 0]
