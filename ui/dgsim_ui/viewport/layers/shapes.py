"""Outlines, each as the [2 k, 3] ends of its lines."""

from __future__ import annotations

import numpy as np

_ANGLES = np.linspace(0, 2 * np.pi, 49).repeat(2)[1:-1]
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
# Along X: the start, the tip and the four corners of the head.
_ARROW = np.array([(0, 0, 0), (1, 0, 0), (0.8, 0.07, 0), (0.8, 0, 0.07), (0.8, -0.07, 0), (0.8, 0, -0.07)])[
    [0, 1, 1, 2, 1, 3, 1, 4, 1, 5, 2, 3, 3, 4, 4, 5, 5, 2]
]

CROSS = np.stack([-np.eye(3), np.eye(3)], axis=1).reshape(-1, 3)
BALL = np.concatenate([_CIRCLE @ np.delete(np.eye(3), axis, 0) for axis in range(3)])
# From -1 to 1: four edges along each axis.
BOX = np.array(
    [np.roll((end, a, b), axis) for axis in range(3) for a in (-1, 1) for b in (-1, 1) for end in (-1, 1)],
    float,
)


def across(direction: np.ndarray) -> np.ndarray:
    """Two unit vectors that are square to a direction and to each other."""
    return np.linalg.svd(direction[None])[2][1:]


def ring(axis: np.ndarray) -> np.ndarray:
    return _CIRCLE @ across(axis)


def arrow(direction: np.ndarray) -> np.ndarray:
    """From the origin, and 1 long."""
    return _ARROW @ np.vstack([direction / np.linalg.norm(direction), across(direction)])
