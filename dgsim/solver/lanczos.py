"""Estimating the quickest vibration of a body."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np


def largest_eigenvalue(
    apply: Callable[[np.ndarray], np.ndarray], shape: int | tuple[int, ...], rounds: int = 12
) -> float:
    """Of a symmetric map, by Lanczos's method, which in 12 rounds falls short by a few per cent.

    No sum goes through BLAS, whose threads would change it.
    """
    vector = np.random.default_rng(0).standard_normal(shape, np.float32)
    vector /= np.sqrt(np.square(vector).sum())
    last, length, matrix = 0 * vector, 0.0, np.zeros((rounds + 1, rounds + 1))
    for k in range(rounds):
        image = apply(vector)
        matrix[k, k] = along = (image * vector).sum()
        image -= along * vector + length * last
        matrix[k + 1, k] = length = np.sqrt(np.square(image).sum())
        if length <= 1e-4 * matrix.max():  # a body of a few points has no more directions
            break
        last, vector = vector, image / length
    return float(np.linalg.eigvalsh(matrix[:-1, :-1])[-1])
