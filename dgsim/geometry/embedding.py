"""Points that ride in tetrahedra, or on their outer faces, and show no facets."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.spatial import cKDTree

from dgsim.geometry.adjacency import edge_keys, edges_of, sides_of
from dgsim.geometry.footing import Ground
from dgsim.geometry.tets import FACES, shape_gradients

__all__ = ["Embedding"]

_TRIED = 10  # tets for each rider
_BATCH = 20_000  # riders at a time, which bounds the memory
_ON_SURFACE = 10.0  # how much more an outer edge counts in a gradient: it is the surface that must be smooth


class Embedding:
    """Half-way between a rider's tet and its corners' tangents (James 2020, "Phong Deformation")."""

    def __init__(self, riders: np.ndarray, points: np.ndarray, tets: np.ndarray, faces: np.ndarray) -> None:
        corners, weights = _holders(riders, points, tets)
        if len(outside := np.flatnonzero(weights.min(1) < -1e-6)):
            ground = Ground(points[faces])
            feet = ground.feet(riders[outside], ground.nearest(riders[outside]))
            corners[outside] = faces[feet.triangles][:, [0, 1, 2, 0]]
            weights[outside] = np.pad(feet.weights, ((0, 0), (0, 1)))
        places = np.einsum("nk,nkc->nc", weights, points[corners])
        arms = riders[:, None] - (places[:, None] + points[corners]) / 2
        entries = weights[..., None] * np.pad(arms, ((0, 0), (0, 0), (1, 0)), constant_values=1)
        at = np.arange(len(riders)).repeat(16), (corners[..., None] + len(points) * np.arange(4)).ravel()
        self._blend = coo_array((entries.ravel(), at), (len(riders), 4 * len(points))).tocsr()
        self._blend.eliminate_zeros()
        self._gradients = _gradients(points, tets, faces)

    def values(self, values: np.ndarray) -> np.ndarray:
        """The riders', linearly from those of the tets' points."""
        found = self._blend @ np.pad(values, (0, 3 * len(values)))
        return found.clip(values.min(), values.max())

    def moves(self, moves: np.ndarray) -> np.ndarray:
        """The riders', from those of the tets' points. Any affine motion is passed on exactly."""
        return self._blend @ np.concatenate([moves, self._gradients @ moves])


def _holders(riders: np.ndarray, points: np.ndarray, tets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[n, 4] the corners of the near tet that each rider is deepest in, and its barycentric weights."""
    gradients, centres = shape_gradients(points, tets), points[tets].mean(1)
    tree, holders, weights = cKDTree(centres, balanced_tree=False), [], []
    for batch in np.array_split(riders, 1 + len(riders) // _BATCH):
        near = tree.query(batch, range(1, min(len(tets), _TRIED) + 1))[1]
        tried = 0.25 + np.einsum("nkic,nkc->nki", gradients[near], batch[:, None] - centres[near])
        best = np.arange(len(batch)), tried.min(2).argmax(1)
        holders.append(tets[near[best]])
        weights.append(tried[best])
    return np.concatenate(holders), np.concatenate(weights)


def _gradients(points: np.ndarray, tets: np.ndarray, faces: np.ndarray) -> csr_array:
    """[3 m, m] gives each point's slope along each axis, by least squares over its edges."""
    edges, count = edges_of(sides_of(tets[:, FACES[:3]].reshape(-1, 3))), len(points)
    weights = np.where(np.isin(edge_keys(edges), edge_keys(sides_of(faces))), _ON_SURFACE, 1)
    own, other = np.concatenate([edges, edges[:, ::-1]]).T
    spokes = points[other] - points[own]
    weighted = spokes * (np.tile(weights, 2) / (spokes**2).sum(1))[:, None]
    moments = np.zeros((count, 3, 3))
    np.add.at(moments, own, weighted[:, :, None] * spokes[:, None])
    entries = np.einsum("eij,ej->ie", np.linalg.inv(moments)[own], weighted)
    rows = own + count * np.arange(3)[:, None]
    at = np.tile(rows.ravel(), 2), np.concatenate([np.tile(other, 3), np.tile(own, 3)])
    return coo_array((np.concatenate([entries, -entries], None), at), (3 * count, count)).tocsr()
