"""Outlines, each as the [2 k, 3] ends of its lines."""

from __future__ import annotations

import numpy as np

_ANGLES = np.linspace(0, 2 * np.pi, 49).repeat(2)[1:-1]
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)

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
    tip, sides = direction / np.linalg.norm(direction), across(direction)
    barbs = 0.78 * tip + 0.07 * np.concatenate([sides, -sides])
    starts = np.concatenate([np.zeros((1, 3)), barbs, barbs])
    ends = np.concatenate([np.tile(tip, (5, 1)), np.roll(barbs, 1, axis=0)])
    return np.stack([starts, ends], axis=1).reshape(-1, 3)
