"""The rotation that best fits one set of points to another (Kabsch 1976)."""

from __future__ import annotations

import numpy as np

__all__ = ["least_best_turn", "local_turns", "nearest_rotations"]


def nearest_rotations(matrices: np.ndarray) -> np.ndarray:
    """[..., 3, 3]. For the sum of outer products of arms, it turns the second factors towards the first."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def least_best_turn(moments: np.ndarray, noise: float = 1e-9) -> np.ndarray:
    """Of the turns that fit equally well, as for points in a line, the least.

    What is below the share `noise` of the largest moment counts as equal.
    """
    return nearest_rotations(moments + (noise * np.abs(moments).max() or 1) * np.eye(3))


def local_turns(before: np.ndarray, after: np.ndarray, lines: np.ndarray, at: np.ndarray) -> np.ndarray:
    """[len(at), 3, 3] how the `lines` round some points have turned. Along a curve, by the least turn."""
    moments = np.zeros((len(before), 3, 3))
    lines = lines[np.isin(lines, at).any(1)]
    then, now = (points[lines[:, 1]] - points[lines[:, 0]] for points in (before, after))
    np.add.at(moments, lines, (now[:, :, None] * then[:, None, :])[:, None])
    sizes = np.abs(moments[at]).max((1, 2), keepdims=True, initial=0)
    return nearest_rotations(moments[at] + np.where(sizes > 0, 1e-4 * sizes, 1) * np.eye(3))
