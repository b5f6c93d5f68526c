"""A mesh's vertices, edges and faces by number, and from one kind to another."""

from __future__ import annotations

import functools

import numpy as np

from dgsim.geometry.grouping import spans
from dgsim.geometry.mesh import Mesh, Topology

KINDS = ("vtx", "e", "f")
NOUNS = dict(zip(KINDS, ("vertices", "edges", "faces"), strict=True))


@functools.lru_cache(maxsize=2)  # a selection may name thousands of edges one by one
def _edges(topology: Topology) -> tuple[np.ndarray, np.ndarray]:
    """The numbered edges, and the edge that each of `lines` is."""
    low, high = np.sort(topology.lines).T.astype(np.int64)
    keys, numbers = np.unique(low << 32 | high, return_inverse=True)
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1), numbers


@functools.lru_cache(maxsize=2)
def _face_starts(topology: Topology) -> np.ndarray:
    return topology.face_starts


def numbered_edges(topology: Topology) -> np.ndarray:
    """[edges, 2] by their lower, then higher vertex."""
    return _edges(topology)[0]


def count_of(mesh: Mesh, kind: str) -> int:
    topology = mesh.topology
    return len(mesh.points if kind == "vtx" else topology.counts if kind == "f" else numbered_edges(topology))


def touching(mesh: Mesh, kind: str, other: str) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of an element of `kind` and one of another kind, of which one is part of the other."""
    if KINDS.index(kind) > KINDS.index(other):
        return touching(mesh, other, kind)[::-1]
    topology = mesh.topology
    if other == "e":
        edges = numbered_edges(topology)
        return edges.ravel(), np.arange(len(edges)).repeat(2)
    faces = np.arange(len(topology.counts)).repeat(topology.counts)
    return (topology.indices if kind == "vtx" else _edges(topology)[1][: len(faces)]), faces


def converted(
    mesh: Mesh, kind: str, indices: np.ndarray, to: str, *, internal: bool = False, border: bool = False
) -> np.ndarray:
    """The elements that touch these; or that touch only these; or that touch both these and others.

    The mesh's own rim counts as a border of faces.
    """
    if kind == to:
        return np.unique(indices)
    own, others = touching(mesh, kind, to)
    is_chosen = np.isin(own, indices)
    found, outside = np.unique(others[is_chosen]), others[~is_chosen]
    if kind == "f" and (internal or border):
        rim = np.flatnonzero(np.bincount(touching(mesh, "e", "f")[0]) == 1)
        outside = np.append(outside, converted(mesh, "e", rim, to))
    if internal or border:
        return found[np.isin(found, outside) == border]
    return found


def vertices_of(mesh: Mesh, kind: str, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the elements that the mesh has, and their vertices; both in rising order."""
    present = np.unique(indices[(indices >= 0) & (indices < count_of(mesh, kind))])
    if kind == "vtx":
        return present, present
    topology = mesh.topology
    if kind == "e":
        return present, np.unique(numbered_edges(topology)[present])
    corners = spans(_face_starts(topology)[present], topology.counts[present])
    return present, np.unique(topology.indices[corners])
