"""Meshing the surface on which a signed distance is zero, by surface nets."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["Distance", "surface_net"]

Distance = Callable[[np.ndarray], np.ndarray]  # points [..., 3] to [...], negative inside


def surface_net(
    distance: Distance, low: ArrayLike, high: ArrayLike, cell: float
) -> tuple[np.ndarray, np.ndarray]:
    """Points [n, 3] and outward quads [q, 4] of a shape inside a box, with no part thinner than a cell."""
    corner = np.asarray(low, float)
    shape = tuple(np.ceil((np.asarray(high) - corner) / cell).astype(int) + 1)
    inside = distance(corner + cell * np.moveaxis(np.indices(shape), 0, -1)) < 0
    rings = []
    for axis in range(3):
        # Each grid edge that crosses the surface gives one quad, which joins the four cells around it.
        edges = np.argwhere(np.diff(inside, axis=axis))
        u, v = np.roll(np.eye(3, dtype=int), -axis - 1, 0)[:2]
        ring = np.ravel_multi_index(tuple((edges[:, None] - [u + v, v, 0 * u, u]).transpose(2, 0, 1)), shape)
        rings.append(np.where(inside[tuple(edges.T)][:, None], ring, ring[:, ::-1]))
    cells, corners = np.unique(np.concatenate(rings, axis=None), return_inverse=True)
    quads = corners.reshape(-1, 4)
    points = corner + cell * (np.column_stack(np.unravel_index(cells, shape)) + 0.5)
    for _ in range(6):
        points = _projected(_relaxed(points, quads), distance, cell / 100)
    return points, quads


def _relaxed(points: np.ndarray, quads: np.ndarray) -> np.ndarray:
    totals = np.zeros_like(points)
    np.add.at(totals, quads, points[quads].mean(1, keepdims=True))
    return totals / np.bincount(quads.ravel())[:, None]


def _projected(points: np.ndarray, distance: Distance, step: float) -> np.ndarray:
    values = distance(points[:, None] + step * np.eye(4, 3))
    gradient = (values[:, :3] - values[:, 3:]) / step
    return points - gradient * values[:, 3:] / np.maximum((gradient**2).sum(1, keepdims=True), 0.25)
