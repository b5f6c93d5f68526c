"""Smoothing that keeps size.

Averaging alone shrinks what is round, and slides points along the surface. So only the part of its shift
along the normal is kept, less that part's own average: what is left is 0 on a sphere, a tube or a plane.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array

from dgsim.geometry.adjacency import edge_keys
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.pieces import welded
from dgsim.geometry.surface import vertex_normals
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.vectors import unit_rows

__all__ = ["smoothing_shifts"]

_PASSES = 3  # of averaging, in an iteration


def smoothing_shifts(mesh: Mesh, iterations: int) -> np.ndarray:
    """[n, 3]. Split seams stay shut, and the ends of curves stay where they are."""
    points = mesh.points.astype(np.float64)
    if mesh.is_curves:
        return _of_curves(points, mesh.topology.segments, iterations * _PASSES // 2)
    return _of_surface(points, mesh, iterations * _PASSES)


def _of_surface(points: np.ndarray, mesh: Mesh, passes: int) -> np.ndarray:
    joined, sides = np.arange(len(points)), mesh.topology.sides
    edges, is_border = _edges(sides)
    if len(loose := np.unique(edges[is_border])):
        first, clusters = welded(points[loose])
        joined[loose] = loose[first][clusters]
        edges, is_border = _edges(joined[sides])
    # A border edge counts half, so that a point on it averages as if the surface went on in a mirror.
    averaging = _averaging(edges, np.where(is_border, 0.5, 1.0), len(points))
    averaged = _repeated(averaging, points, passes)
    normals = vertex_normals(averaged, joined[triangles_of(mesh)])
    heights = ((averaged - points) * normals).sum(1, keepdims=True)
    return ((heights - _repeated(averaging, heights, passes)) * normals)[joined]


def _of_curves(points: np.ndarray, segments: np.ndarray, passes: int) -> np.ndarray:
    is_inner = np.bincount(segments.ravel(), minlength=len(points)) == 2
    averaging = _averaging(segments, np.ones(len(segments)), len(points), is_inner)
    averaged = _repeated(averaging, points, passes)
    tangents = np.zeros_like(points)
    np.add.at(tangents, segments, np.diff(averaged[segments], axis=1))
    shifts = averaged - points
    shifts -= _repeated(averaging, shifts, passes)
    tangents = unit_rows(tangents)
    return shifts - tangents * (shifts * tangents).sum(1, keepdims=True)


def _edges(sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each once, and whether it has only one face."""
    sides = sides[sides[:, 0] != sides[:, 1]]
    _, first, counts = np.unique(edge_keys(sides), return_index=True, return_counts=True)
    return sides[first], counts == 1


def _averaging(
    edges: np.ndarray, weights: np.ndarray, count: int, moves: np.ndarray | None = None
) -> csr_array:
    """Takes each point that `moves` halfway to the mean of its neighbours."""
    links = coo_array((np.tile(weights, 2), np.hstack([edges.T, edges.T[::-1]])), (count, count)).tocsr()
    sums = links.sum(1)
    shares = 0.5 * (sums > 0 if moves is None else moves)
    return csr_array(diags_array(1 - shares) + diags_array(shares / np.maximum(sums, 1e-30)) @ links)


def _repeated(averaging: csr_array, values: np.ndarray, passes: int) -> np.ndarray:
    for _ in range(passes):
        values = averaging @ values
    return values
