"""Unit quaternions as arrays [..., 4], with the real part last."""

from __future__ import annotations

import numpy as np


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[..., 1] along the last axis."""
    return np.einsum("...i,...i->...", a, b)[..., None]


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The turn `b`, and then `a`."""
    (x, y, z, w), (i, j, k, r) = np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0)
    parts = (
        w * i + x * r + y * k - z * j,
        w * j + y * r + z * i - x * k,
        w * k + z * r + x * j - y * i,
        w * r - x * i - y * j - z * k,
    )
    return np.stack(parts, axis=-1)


def short_product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The product, with the sign that makes it at most a half turn."""
    turn = product(a, b)
    return np.where(turn[..., 3:] < 0, -turn, turn)


def inverse(q: np.ndarray) -> np.ndarray:
    return q * (-1, -1, -1, 1)


def rotated(q: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    twice = 2 * np.cross(q[..., :3], vectors)
    return vectors + q[..., 3:] * twice + np.cross(q[..., :3], twice)


def least_turn(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """From unit vectors to others. Between opposites it is some half turn."""
    start, end = np.broadcast_arrays(start, end)
    turn = np.concatenate([np.cross(start, end), 1 + dots(start, end)], axis=-1)
    opposed = turn[..., 3] < 1e-12
    turn[opposed, :3] = np.cross(start[opposed], np.eye(3)[np.abs(start[opposed]).argmin(-1)])
    return turn / np.sqrt(dots(turn, turn))
