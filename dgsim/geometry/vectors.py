"""Products of many vectors whose first axis holds x, y and z, which is the quickest layout for numpy."""

from __future__ import annotations

import numpy as np

__all__ = ["cross", "dot", "unit_rows"]


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("c...,c...->...", a, b)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Of vectors [n, 3], with their axes last. A row of zeros stays so."""
    lengths = np.sqrt(dot(vectors.T, vectors.T))[:, None]
    return vectors / np.where(lengths > 0, lengths, 1)
