"""From an nComponent's points, edges or faces to the vertices that they cover."""

from __future__ import annotations

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.components import numbered_edges
from dgsim.geometry.grouping import spans
from dgsim.geometry.mesh import Mesh, Topology

NO_TYPE, POINT, EDGE, FACE, OBJECT = 0, 2, 3, 4, 6
LISTED, BORDERS, ALL = range(3)
_NOUNS = {POINT: "vertex", EDGE: "edge", FACE: "face"}


def covered_vertices(
    mesh: Mesh, kind: int, elements: int, indices: np.ndarray, edges: np.ndarray | None = None
) -> np.ndarray:
    """In the order of `indices`. `edges` replaces `numbered_edges`."""
    topology = mesh.topology
    if kind == NO_TYPE:
        return np.zeros(0, int)
    if kind == OBJECT or elements == ALL:
        return np.arange(len(mesh.points))
    if elements == BORDERS:
        on_border = _is_border(topology)
        if kind != FACE:
            return np.unique(topology.sides[on_border])
        indices = np.unique(np.arange(len(topology.counts)).repeat(topology.counts)[on_border])
    if kind == POINT:
        return _checked(indices, len(mesh.points), kind)
    if kind == EDGE:
        edges = numbered_edges(topology) if edges is None else edges
        corners = edges[_checked(indices, len(edges), kind)].ravel()
    else:
        counts = topology.counts[_checked(indices, len(topology.counts), kind)]
        corners = topology.indices[spans(topology.face_starts[indices], counts)]
    return corners[np.sort(np.unique(corners, return_index=True)[1])]


def _is_border(topology: Topology) -> np.ndarray:
    """[corners] whether the side that starts there has only one face."""
    low, high = np.sort(topology.sides).T.astype(np.int64)
    _, edge, faces = np.unique(low << 32 | high, return_inverse=True, return_counts=True)
    return faces[edge] == 1


def _checked(indices: np.ndarray, count: int, kind: int) -> np.ndarray:
    if len(outside := indices[(indices < 0) | (indices >= count)]):
        raise DgsimError(f"the mesh has no {_NOUNS[kind]} {outside[0]}; give 0 to {count - 1}.")
    return indices
