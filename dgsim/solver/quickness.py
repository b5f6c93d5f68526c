"""How quickly a soft body's tetrahedra can vibrate, which sets its substep."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from dgsim.solver.lanczos import largest_eigenvalue


def quickness(tets: np.ndarray, volumes: np.ndarray, gradients: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """[t] a bound on w^2 for each pascal, if each point's mass is shared among its tetrahedra."""
    squares = np.einsum("tkc,tkc->tk", gradients, gradients)
    claims = volumes * squares.sum(1)
    per_mass = np.bincount(tets.ravel(), claims.repeat(4), len(masses)) / masses
    return volumes * (per_mass[tets] * squares).sum(1) / claims


def tightness(
    tets: np.ndarray, volumes: np.ndarray, gradients: np.ndarray, bulk: np.ndarray, smoothing: csr_array
) -> np.ndarray:
    """The share of that bound which the whole body reaches: in shear, in volume, and in averaged volume."""
    count, size = len(bulk), len(tets)
    stiffness = volumes / quickness(tets, volumes, gradients, bulk)
    weights = gradients * np.sqrt(stiffness[:, None] / bulk[tets])[..., None]

    def by_corner(values: np.ndarray) -> csr_array:
        return csr_array((values.ravel(), tets.ravel(), 4 * np.arange(size + 1)), (size, count))

    slopes = [by_corner(weights[..., axis].astype(np.float32)) for axis in range(3)]
    means = by_corner(np.sqrt(volumes[:, None] / bulk[tets], dtype=np.float32) / 4)

    smooth = (smoothing * np.sqrt(bulk)[:, None] * bulk**-0.5).astype(np.float32).tocsr()

    def shear(moves: np.ndarray) -> np.ndarray:
        changes = [[slope @ move for slope in slopes] for move in moves]
        return np.array(
            [sum(slopes[b].T @ (changes[a][b] + changes[b][a]) for b in range(3)) / 2 for a in range(3)]
        )

    def volume(moves: np.ndarray, is_averaged: bool = False) -> np.ndarray:
        swelling = sum(slope @ move for slope, move in zip(slopes, moves, strict=True))
        swelling = means @ (smooth @ (smooth @ (means.T @ swelling))) if is_averaged else swelling
        return np.array([slope.T @ swelling for slope in slopes])

    return np.array(
        [largest_eigenvalue(kind, (3, count)) for kind in (shear, volume, lambda moves: volume(moves, True))]
    )
