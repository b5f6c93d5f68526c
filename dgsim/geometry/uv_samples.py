"""The places in UV space at which a texture is read for a mesh's vertices."""

from __future__ import annotations

import weakref

import attrs
import numpy as np

from dgsim.geometry.mesh import Topology

__all__ = ["UvSamples", "missing_uvs", "uv_samples"]


@attrs.frozen(eq=False)
class UvSamples:
    """One for each distinct UV of each vertex, so a vertex on a seam has several."""

    uvs: np.ndarray  # [m, 2] float64
    vertices: np.ndarray  # [m] whose each is
    # For each corner that has a UV: its sample, and the middle of its face.
    of_corner: np.ndarray
    face_middles: np.ndarray

    def at_vertices(self, values: np.ndarray, count: int) -> np.ndarray:
        """[count] the mean of each vertex's samples, or 0 for one that has none."""
        sizes = np.bincount(self.vertices, minlength=count)
        return np.bincount(self.vertices, values, count) / np.maximum(sizes, 1)


def missing_uvs(topology: Topology, subject: str = "the mesh") -> str:
    """What is wrong, unless every vertex that is in a face has a UV on at least one."""
    if topology.uv_indices is None or not len(topology.indices):
        return f"{subject} has no UVs"
    mapped = topology.uv_indices >= 0
    if not mapped.all() and len(bare := np.setdiff1d(topology.indices, topology.indices[mapped])):
        return f"{subject} has no UVs at {len(bare)} of its vertices, such as vertex {bare[0]}"
    return ""


_known: weakref.WeakKeyDictionary[Topology, UvSamples] = weakref.WeakKeyDictionary()


def uv_samples(topology: Topology) -> UvSamples:
    """The topology must have UVs."""
    if topology not in _known:
        _known[topology] = _find(topology)
    return _known[topology]


def _find(topology: Topology) -> UvSamples:
    assert topology.uvs is not None and topology.uv_indices is not None
    mapped = topology.uv_indices >= 0
    vertices, uvs = topology.indices[mapped], topology.uvs[topology.uv_indices[mapped]].astype(np.float64)
    faces = np.repeat(np.arange(len(topology.counts)), topology.counts)[mapped]
    middles = np.stack([np.bincount(faces, part)[faces] for part in uvs.T], 1) / topology.counts[faces, None]
    order = np.lexsort((*uvs.T, vertices))
    vertices, uvs = vertices[order], uvs[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (np.diff(vertices) != 0) | (np.diff(uvs, axis=0) != 0).any(1)
    return UvSamples(uvs[is_new], vertices[is_new], np.cumsum(is_new) - 1, middles[order])
