"""How a surface has stretched and turned at each of its points."""

from __future__ import annotations

import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.vectors import cross, unit_rows

__all__ = ["Deformation"]


class Deformation:
    """Measures poses against a rest pose. Nothing here depends on how the triangles are wound."""

    def __init__(self, rest: np.ndarray, triangles: np.ndarray, clusters: np.ndarray) -> None:
        """Every triangle has an area. Points of one cluster, as on a seam, are measured together."""
        self._triangles, self._clusters = triangles, clusters
        axes = self._axes(rest).transpose(2, 0, 1)
        self._inverse_axes = _columns(np.linalg.inv(axes))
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
        self._basis = _columns(basis)

    def at(self, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient at each point and the turn in it, both [n, 3, 3] for column vectors."""
        on_triangles = np.einsum("ikt,kjt->ijt", self._axes(pose), self._inverse_axes).transpose(2, 0, 1)
        gradients = self._at_points(on_triangles)
        first, second = np.einsum("ikn,kjn->jin", _columns(gradients), self._basis[:, :2])
        across = _unit(cross(first, second))
        # The polar decomposition within the surface, which favours neither of its two directions.
        along = _unit(first + cross(second, across))
        turns = np.einsum("kin,jkn->ijn", np.array([along, cross(across, along), across]), self._basis)
        return gradients.take(self._clusters, 0), turns.transpose(2, 0, 1).take(self._clusters, 0)

    def _axes(self, pose: np.ndarray) -> np.ndarray:
        """[xyz, 3, t] two sides and the normal."""
        corners = pose.T.take(self._triangles.T, axis=1)
        first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        return np.stack([first, second, _unit(cross(first, second))], axis=1)

    def _at_points(self, matrices: np.ndarray) -> np.ndarray:
        return (self._mean @ matrices.reshape(-1, 9)).reshape(-1, 3, 3)


def _columns(matrices: np.ndarray) -> np.ndarray:
    """[3, 3, n], in which numpy multiplies many small matrices several times as fast."""
    return np.ascontiguousarray(matrices.transpose(1, 2, 0))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return unit_rows(vectors.T).T
