"""Products of many vectors whose first axis holds x, y and z, which is the quickest layout for numpy."""

from __future__ import annotations

import numpy as np

__all__ = ["cross", "dot"]


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("c...,c...->...", a, b)
