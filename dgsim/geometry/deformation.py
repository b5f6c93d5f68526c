"""How a surface has stretched and turned at each of its points."""

from __future__ import annotations

import numpy as np
import scipy  # which loads its parts when they are first used

__all__ = ["Deformation", "unit_rows"]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


class Deformation:
    """Measures poses against a rest pose. Nothing here depends on how the triangles are wound."""

    def __init__(self, rest: np.ndarray, triangles: np.ndarray, clusters: np.ndarray) -> None:
        """Every triangle has an area. Points of one cluster, as on a seam, are measured together."""
        self._triangles, self._clusters = triangles, clusters
        axes = self._axes(rest)
        self._inverse_axes = np.linalg.inv(axes)
        areas = np.linalg.det(axes).repeat(3)
        rows, count = clusters[triangles].ravel(), clusters.max() + 1
        shares = areas / np.bincount(rows, areas)[rows]
        self._mean = scipy.sparse.coo_array(
            (shares, (rows, np.arange(len(rows)) // 3)), (count, len(triangles))
        ).tocsr()
        normals = axes[..., 2]
        # As columns: two directions along the surface, then the one across it.
        basis = np.linalg.eigh(self._at_points(normals[:, :, None] * normals[:, None]))[1]
        basis[..., 2] = np.cross(basis[..., 0], basis[..., 1])
        self._basis = basis

    def at(self, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient at each point and the turn in it, both [n, 3, 3] for column vectors."""
        gradients = self._at_points(self._axes(pose) @ self._inverse_axes)
        first, second, _ = (gradients @ self._basis).transpose(2, 0, 1)
        across = unit_rows(np.cross(first, second))
        # The polar decomposition within the surface, which favours neither of its two directions.
        along = unit_rows(first + np.cross(second, across))
        turns = np.stack([along, np.cross(across, along), across], axis=2) @ self._basis.transpose(0, 2, 1)
        return gradients[self._clusters], turns[self._clusters]

    def _axes(self, pose: np.ndarray) -> np.ndarray:
        a, b, c = pose[self._triangles.T]
        return np.stack([b - a, c - a, unit_rows(np.cross(b - a, c - a))], axis=2)

    def _at_points(self, matrices: np.ndarray) -> np.ndarray:
        return (self._mean @ matrices.reshape(-1, 9)).reshape(-1, 3, 3)
