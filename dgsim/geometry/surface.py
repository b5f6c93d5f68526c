"""Normals and areas of whole meshes."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.vectors import cross, dot

__all__ = ["polygon_areas", "vertex_normals"]


def vertex_normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """[n, 3] of unit length, weighted by area; 0 where a point has no face."""
    a, b, c = points.take(triangles.T, 0)
    faces = cross((b - a).T, (c - a).T)
    sums = np.stack([np.bincount(triangles.ravel(), part.repeat(3), len(points)) for part in faces], axis=1)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-300)


def polygon_areas(mesh: Mesh) -> np.ndarray:
    topology = mesh.topology
    if not len(topology.counts):
        return np.zeros(0)
    origins = topology.indices[topology.face_starts].repeat(topology.counts)
    starts, ends = (mesh.points[corner].astype(float) - mesh.points[origins] for corner in topology.sides.T)
    doubled = np.add.reduceat(cross(starts.T, ends.T), topology.face_starts, axis=1)
    return np.sqrt(dot(doubled, doubled)) / 2
