"""Splitting polygons into triangles, for all polygons with the same number of corners at once."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.vectors import cross

__all__ = ["triangles_of", "triangulate"]

_QUAD_SPLITS = np.array([[[0, 1, 2], [0, 2, 3]], [[0, 1, 3], [1, 2, 3]]], np.int32)
# A triangle with less than this share of its polygon, or of the squares of its sides, has no area.
_FLAT = 1e-6


def triangulate(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Each triangle's three corners, int32 [t, 3], and its polygon, int32 [t], in polygon order.

    A corner is a position in `topology.indices`, so `topology.indices[corners]` gives the points and
    `topology.uv_indices[corners]` the UVs. A polygon of k corners always gives k - 2 triangles, wound as
    it is. A convex quad is split from its first corner to its third.
    """
    topology = mesh.topology
    counts, starts = topology.counts, topology.face_starts.astype(np.int32)
    faces = np.repeat(np.arange(len(counts), dtype=np.int32), counts - 2)
    corners = np.empty((len(faces), 3), np.int32)
    for count in np.flatnonzero(np.bincount(counts)):
        group = np.flatnonzero(counts == count)
        first = starts[group]
        if count == 3:
            local = _QUAD_SPLITS[:1, :1]
        else:
            # [3, corners, polygons], so that the arithmetic runs along contiguous memory.
            ring = topology.indices[first + np.arange(count)[:, None]]
            outline = np.take(mesh.points.T.astype(np.float64, order="C"), ring, axis=1)
            outline = outline - outline[:, :1]
            local = _split_quads(outline) if count == 4 else _clip_ears(*_in_plane(outline))
        corners[(first - 2 * group)[:, None] + np.arange(count - 2)] = first[:, None, None] + local
    return corners, faces


def triangles_of(mesh: Mesh) -> np.ndarray:
    """Each triangle's three points, int32 [t, 3]."""
    return mesh.topology.indices[triangulate(mesh)[0]]


def _split_quads(outline: np.ndarray) -> np.ndarray:
    """Take the other diagonal only where the first would leave a triangle flat or turned over."""
    b, c, d = outline[:, 1], outline[:, 2], outline[:, 3]
    abc, acd, abd = cross(b, c), cross(c, d), cross(b, d)
    whole = abc + acd
    usual, other = (abc * acd).sum(0), (abd * (whole - abd)).sum(0)
    flip = (usual <= _FLAT * (whole * whole).sum(0)) & (other > np.maximum(usual, 0))
    return _QUAD_SPLITS[flip.astype(np.intp)]


def _in_plane(outline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """x and y [polygons, corners] in the nearest axis plane, turning anticlockwise."""
    normal = cross(outline, np.roll(outline, -1, axis=1)).sum(1)
    axis, polygons = np.abs(normal).argmax(0), np.arange(outline.shape[2])
    sign = np.where(normal[axis, polygons] < 0, -1.0, 1.0)
    return outline[(axis + 1) % 3, :, polygons], outline[(axis + 2) % 3, :, polygons] * sign[:, None]


def _clip_ears(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """[polygons, corners - 2, 3]. Each round cuts every polygon's best ear, so it always ends."""
    polygon_count, count = x.shape
    rows = np.arange(polygon_count)
    before = np.tile(np.roll(np.arange(count), 1), (polygon_count, 1))
    after = np.tile(np.roll(np.arange(count), -1), (polygon_count, 1))
    remaining = np.ones(x.shape, bool)
    scores = np.empty(x.shape)

    def rate(tip: np.ndarray) -> None:
        scores[rows, tip] = _ear_scores(x, y, remaining, before[rows, tip], tip, after[rows, tip])

    for corner in range(count):
        rate(np.full(polygon_count, corner))
    triangles = np.empty((polygon_count, count - 2, 3), np.int32)
    for cut in range(count - 2):
        tip = scores.argmax(1)
        left, right = before[rows, tip], after[rows, tip]
        triangles[:, cut] = np.stack([left, tip, right], 1)
        after[rows, left], before[rows, right] = right, left
        remaining[rows, tip], scores[rows, tip] = False, -np.inf
        if cut < count - 3:
            rate(left)
            rate(right)
    return triangles


def _ear_scores(x: np.ndarray, y: np.ndarray, remaining: np.ndarray, *ear: np.ndarray) -> np.ndarray:
    """Above 0 for a true ear, the more so the less thin. Then come flat, blocked and reflex corners."""
    rows = np.arange(len(x))
    (ax, ay), (bx, by), (cx, cy) = tips = [(x[rows, corner], y[rows, corner]) for corner in ear]
    squares = np.full(len(x), np.finfo(float).tiny)
    blocks = remaining.copy()
    for (px, py), (qx, qy) in zip(tips, tips[1:] + tips[:1], strict=True):
        squares += (qx - px) ** 2 + (qy - py) ** 2
        dx, dy = x - px[:, None], y - py[:, None]
        # A point on the ear's own corner does not block it: a bridge to a hole visits its ends twice.
        blocks &= ((qx - px)[:, None] * dy >= (qy - py)[:, None] * dx) & ((dx != 0) | (dy != 0))
    shape = ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) / squares
    return np.select([shape < -_FLAT, shape <= _FLAT, blocks.any(1)], [shape - 3, -1, shape - 2], shape)
