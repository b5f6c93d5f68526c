"""Maya's transform arithmetic. Matrices multiply row vectors, and angles are in degrees."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph.values import IDENTITY

ROTATE_ORDERS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx")
Triple = tuple[float, float, float]
_CACHED_POINTS = 8192  # so many at a time stay in the processor's cache


def rotation(angles: Sequence[float] | np.ndarray, order: str = "xyz") -> np.ndarray:
    """[3, 3]. `angles` are about X, Y and Z; the first letter of `order` turns first."""
    result = np.eye(3)
    for axis in map("xyz".index, order):
        if angle := math.radians(angles[axis]):
            turn, i, j = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
            turn[i, i] = turn[j, j] = math.cos(angle)
            turn[i, j], turn[j, i] = math.sin(angle), -math.sin(angle)
            result = result @ turn
    return result


def euler_angles(turn: np.ndarray, order: str = "xyz") -> Triple:
    """The reverse of `rotation`, with the middle angle between -90 and 90."""
    i, j, k = map("xyz".index, order)
    sign = 1 if (j - i) % 3 == 1 else -1
    cosine = math.hypot(turn[i, i], turn[i, j])
    angles = [0.0, 0.0, 0.0]
    angles[j] = math.atan2(-sign * turn[i, k], cosine)
    if cosine > 1e-9:
        angles[i] = math.atan2(sign * turn[j, k], turn[k, k])
        angles[k] = math.atan2(sign * turn[i, j], turn[i, i])
    else:  # gimbal lock: the first and last axes coincide
        angles[i] = math.atan2(-sign * turn[k, j], turn[j, j])
    x, y, z = (math.degrees(angle) + 0.0 for angle in angles)
    return x, y, z


def stretch(scale: Sequence[float], shear: Sequence[float]) -> np.ndarray:
    """[3, 3]: scaling, then shearing."""
    xy, xz, yz = shear
    return np.diag(scale) @ np.array([[1, 0, 0], [xy, 1, 0], [xz, yz, 1]])


def decompose(matrix: np.ndarray, place: object) -> tuple[Triple, Triple, np.ndarray]:
    """The scale, shear and [3, 3] rotation that make up a matrix. A mirror gets a negative Z scale."""
    q, r = np.linalg.qr(matrix[:3, :3].T)
    signs = np.where(np.diag(r) < 0, -1.0, 1.0)
    if np.linalg.det(q * signs) < 0:
        signs[2] *= -1
    lower = r.T * signs
    x, y, z = np.diag(lower).tolist()
    if min(x, y, abs(z)) <= 1e-14 * max(x, y, abs(z)):
        raise DgsimError(f"{place}: a flat matrix has no rotation; use a scale other than 0.")
    return (x, y, z), (lower[1, 0] / y + 0.0, lower[2, 0] / z + 0.0, lower[2, 1] / z + 0.0), (q * signs).T


def affine(linear: np.ndarray, offset: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[3, :3] = linear, offset
    return matrix


def transformed(points: np.ndarray, matrix: np.ndarray, place: object) -> np.ndarray:
    """Read-only float32 [..., 3]. The identity returns `points` itself, whose content key may be known."""
    if np.array_equal(matrix, IDENTITY):
        return points
    result = np.empty(points.shape, np.float32)
    rows, results = points.reshape(-1, 3), result.reshape(-1, 3)
    # Written out, because a matrix product may round differently with the number of threads.
    with np.errstate(over="ignore", invalid="ignore"):
        for first in range(0, len(rows), _CACHED_POINTS):
            run = slice(first, first + _CACHED_POINTS)
            x, y, z = np.ascontiguousarray(rows[run].T, np.float64)
            for axis, (from_x, from_y, from_z, offset) in enumerate(matrix.T[:3]):
                results[run, axis] = x * from_x + y * from_y + z * from_z + offset
    if not np.isfinite(result).all():
        raise DgsimError(f"{place}: its points are too far out for 32 bits; use a smaller transform.")
    result.flags.writeable = False
    return result
