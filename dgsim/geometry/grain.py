"""The direction of the warp on each triangle of a cloth."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.adjacency import meeting_sides, parities

__all__ = ["grain_layout", "quad_warps", "uv_warps"]

_LEVEL = 0.05  # the sine of the tilt below which a face counts as level


def uv_warps(corners: np.ndarray, uvs: np.ndarray) -> np.ndarray:
    """[t, 3] the direction in which only u changes, of any length; 0 where the UVs have no area."""
    (du1, dv1), (du2, dv2) = (uvs[:, 1] - uvs[:, 0]).T, (uvs[:, 2] - uvs[:, 0]).T
    has_area = np.abs(du1 * dv2 - du2 * dv1) > 1e-6 * (du1**2 + dv1**2 + du2**2 + dv2**2)
    e1, e2 = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return (e1 * dv2[:, None] - e2 * dv1[:, None]) * has_area[:, None]


def quad_warps(points: np.ndarray, quads: np.ndarray) -> np.ndarray:
    """[q, 3] along the first edge of an island's first quad, and carried from there across its neighbours."""
    one, other, _ = meeting_sides(quads)
    turned = parities(len(quads), np.stack([one // 4, other // 4], axis=1), (one + other) % 2)
    a, b, c, d = points.take(quads.T, 0)
    return np.where(turned[:, None], d - a + c - b, b - a + c - d)


def grain_layout(corners: np.ndarray, warps: np.ndarray) -> np.ndarray:
    """[t, 2, 2] each triangle's two edges from its first corner, laid flat with x along the warp.

    Where `warps` gives no direction in the triangle, the warp runs up it, or along world X if it is level.
    """
    edges = corners[:, 1:] - corners[:, :1]
    normal = np.cross(edges[:, 0], edges[:, 1])
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    weft = np.cross(normal, warps)
    lost = np.flatnonzero((weft**2).sum(1) <= 1e-6 * (warps**2).sum(1))
    is_level = np.hypot(normal[lost, 0], normal[lost, 2]) < _LEVEL
    weft[lost] = np.cross(normal[lost], np.where(is_level[:, None], (1.0, 0, 0), (0, 1.0, 0)))
    weft /= np.linalg.norm(weft, axis=1, keepdims=True)
    return np.stack([np.einsum("tec,tc->te", edges, axis) for axis in (np.cross(weft, normal), weft)], axis=2)
