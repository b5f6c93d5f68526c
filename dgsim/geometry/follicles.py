"""Where hair grows from a surface, and which way."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.vectors import unit_rows

__all__ = ["follicles"]

_EVEN_STEPS = 0.7548776662, 0.5698402910  # multiples of these, less whole numbers, cover a square evenly


def follicles(mesh: Mesh, is_chosen: np.ndarray | None, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Roots and unit normals: at the chosen vertices, or `count` by area on the faces that they enclose."""
    points, triangles = mesh.points.astype(np.float64), triangles_of(mesh)
    is_chosen = np.ones(len(points), bool) if is_chosen is None else is_chosen
    a, b, c = points[triangles.T]
    faces, normals = np.cross(b - a, c - a), np.zeros_like(points)
    np.add.at(normals, triangles, faces[:, None])
    normals = unit_rows(normals)
    areas = np.cumsum(np.linalg.norm(faces, axis=1) * is_chosen[triangles].all(axis=1))
    if count is None:
        roots, normals = points[is_chosen], normals[is_chosen]
    elif areas.any():
        corners = triangles[np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])]
        u, v = (0.5 + np.outer(_EVEN_STEPS, np.arange(count))) % 1
        weights = np.stack([1 - np.sqrt(u), np.sqrt(u) * v, np.sqrt(u) * (1 - v)], axis=1)[..., None]
        roots, normals = (weights * points[corners]).sum(1), unit_rows((weights * normals[corners]).sum(1))
    else:
        roots = normals = points[:0]
    return roots[normals.any(axis=1)], normals[normals.any(axis=1)]
