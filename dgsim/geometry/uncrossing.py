"""Parting a lattice's outer faces where they were drawn through each other. Lengths are in cells."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.clashes import Triangles, clashes
from dgsim.geometry.snugging import relaxed
from dgsim.geometry.tets import outer_faces

__all__ = ["uncrossed"]

_MARGIN = 0.01
_ROUNDS = 16
_SHRINK = 0.15  # of the way to the middle of a point's tets, in each round


def uncrossed(grid: np.ndarray, points: np.ndarray, tets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The new points, and the faces [f, 3] that still cross.

    Faces that cross sink into their own tets, which opens a crease and parts two limbs alike.
    """
    faces = suspects = outer_faces(tets)
    goals = points.copy()
    for rounds_left in reversed(range(_ROUNDS)):
        one, other = clashes(Triangles(points, suspects), Triangles(points, faces), _MARGIN)
        if not (len(one) and rounds_left):
            break
        is_sinking, is_free = np.zeros((2, len(points)), bool)
        is_sinking[suspects[one]] = is_sinking[faces[other]] = True
        own = tets[is_sinking[tets].any(1)]
        is_free[own] = True
        pulls = np.zeros_like(points)
        np.add.at(pulls, own, points[own].mean(1, keepdims=True) - points[own])
        goals[is_sinking] += (
            _SHRINK * pulls[is_sinking] / np.bincount(own.ravel(), None, len(points))[is_sinking, None]
        )
        points = relaxed(grid, points, tets, goals, is_free)
        suspects = faces[is_free[faces].any(1)]
    return points, faces[other]
