"""Making one surface of panels whose borders lie together, even where their vertices do not match."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.mesh import Mesh, Topology

__all__ = ["Merging", "border_corners", "joined", "plan_merging"]

_TRIED = 8  # of the nearest border edges
_PAIRED_WITHIN = 0.45  # of a vertex's shortest border edge, so that no edge collapses


@attrs.frozen(eq=False)
class Merging:
    """A merged mesh's faces, and how its points follow from those of the panels."""

    topology: Topology
    cluster: np.ndarray  # [n] the merged point for each of the panels'
    inserted: np.ndarray  # [k, 3] a merged point that has become a corner between two others,
    along: np.ndarray  # [k] and how far from the first to the second

    def mesh(self, points: np.ndarray) -> Mesh:
        sums = np.stack([np.bincount(self.cluster, axis) for axis in points.T], axis=1)
        merged = sums / np.bincount(self.cluster)[:, None]
        own, start, end = merged[self.inserted.T]
        merged[self.inserted[:, 0]] = (own + start + self.along[:, None] * (end - start)) / 2
        return Mesh(merged, self.topology)

    def measures(self, panels: list[Mesh]) -> dict[str, np.ndarray]:
        """Those that all the panels have, as the mean at each merged point."""
        return {
            name: np.bincount(self.cluster, np.concatenate([panel.measures[name] for panel in panels]))
            / np.bincount(self.cluster)
            for name in panels[0].measures
            if all(name in panel.measures for panel in panels)
        }


def _edge_keys(sides: np.ndarray) -> np.ndarray:
    low, high = np.sort(sides).T.astype(np.int64)
    return low << 32 | high


def border_corners(topology: Topology) -> np.ndarray:
    """Those from which the side to the next corner belongs to no other face."""
    _, first, counts = np.unique(_edge_keys(topology.sides), return_index=True, return_counts=True)
    return np.sort(first[counts == 1])


def joined(meshes: list[Mesh]) -> Mesh:
    """Side by side, with every UV, and the attributes and colour sets that all of them have."""
    parts = [mesh.topology for mesh in meshes]
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
    uvs = [np.zeros((0, 2)) if part.uvs is None else part.uvs for part in parts]
    uv_indices = [
        np.full(len(part.indices), -1)
        if part.uv_indices is None
        else np.where(part.uv_indices < 0, -1, part.uv_indices + first)
        for part, first in zip(parts, np.cumsum([0, *map(len, uvs[:-1])]), strict=True)
    ]
    has_uvs = any(part.uvs is not None for part in parts)

    def shared(named: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        return {
            name: np.concatenate([own[name] for own in named])
            for name, values in named[0].items()
            if all(name in own and own[name].shape[1:] == values.shape[1:] for own in named)
        }

    topology = Topology(
        np.concatenate([part.counts for part in parts]),
        np.concatenate([part.indices + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate(uvs) if has_uvs else None,
        np.concatenate(uv_indices) if has_uvs else None,
        shared([part.attributes for part in parts]),
        shared([part.color_sets for part in parts]),
    )
    return Mesh(np.concatenate([mesh.points for mesh in meshes]), topology)


def plan_merging(mesh: Mesh, vertices: np.ndarray, reach: float) -> Merging:
    """Join the border edges among `vertices` that are within `reach` of each other.

    Vertices that face each other become one. Any other becomes a further corner of the face across from it.
    """
    topology, points = mesh.topology, mesh.points.astype(np.float64)
    corners = border_corners(topology)
    corners = corners[np.isin(topology.sides[corners], vertices).all(1)]
    edges = topology.sides[corners]
    cluster = _clusters(points, edges, reach)
    source = np.unique(cluster, return_index=True)[1]
    merged = attrs.evolve(
        topology,
        indices=cluster[topology.indices],
        attributes={name: values[source] for name, values in topology.attributes.items()},
        color_sets={name: values[source] for name, values in topology.color_sets.items()},
        groups={},
    )
    corners = np.intersect1d(corners, border_corners(merged))
    edges = merged.sides[corners]
    lone = np.intersect1d(edges, np.flatnonzero(np.bincount(cluster) == 1))
    places = Merging(merged, cluster, np.zeros((0, 3), int), np.zeros(0)).mesh(points).points
    lone, hosts, along = _hosts(places.astype(np.float64), lone, edges, reach)
    merged = _wound_alike(_with_corners(merged, corners[hosts], lone, along))
    return Merging(merged, cluster, np.column_stack([lone, edges[hosts]]), along)


def _clusters(points: np.ndarray, edges: np.ndarray, reach: float) -> np.ndarray:
    from scipy.spatial import cKDTree  # slow to load

    from dgsim.geometry.adjacency import islands

    ends, shortest = np.unique(edges), np.full(len(points), np.inf)
    lengths = lengths_of(points, edges)
    np.minimum.at(shortest, edges.ravel(), lengths.repeat(2))
    reach = min(reach, _PAIRED_WITHIN * lengths.max(initial=0))
    pairs = ends[cKDTree(points[ends]).query_pairs(reach, output_type="ndarray")]
    gaps = lengths_of(points, pairs)
    return islands(len(points), pairs[gaps <= _PAIRED_WITHIN * shortest[pairs].min(1)])


def _hosts(
    points: np.ndarray, lone: np.ndarray, edges: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Those of `lone` that lie beside an edge, with that edge and how far along it."""
    from scipy.spatial import cKDTree  # slow to load

    if not len(lone):
        return lone, lone, np.zeros(0)
    tried = cKDTree(points[edges].mean(1)).query(points[lone], range(1, min(_TRIED, len(edges)) + 1))[1]
    start, end = points[edges[tried, 0]], points[edges[tried, 1]]
    side, spoke = end - start, points[lone, None] - start
    along = (side * spoke).sum(2) / np.maximum((side * side).sum(2), 1e-30)
    gaps = np.linalg.norm(spoke - along[..., None] * side, axis=2)
    gaps[(along <= 0) | (along >= 1) | (edges[tried] == lone[:, None, None]).any(2)] = np.inf
    rows = np.flatnonzero(gaps.min(1) <= reach)
    best = rows, gaps[rows].argmin(1)
    return lone[rows], tried[best], along[best]


def _with_corners(topology: Topology, after: np.ndarray, points: np.ndarray, along: np.ndarray) -> Topology:
    """Each of `points` as a new corner that follows the one at `after`, with a UV between its neighbours'."""
    order = np.lexsort((along, after))
    after, points, along = after[order], points[order], along[order]
    faces = np.searchsorted(topology.face_starts, after, side="right") - 1
    uvs, uv_indices = topology.uvs, topology.uv_indices
    if uvs is not None and uv_indices is not None and len(uvs):
        ends = Topology(topology.counts, uv_indices).sides[after]
        new = np.where((ends >= 0).all(1), len(uvs) + np.arange(len(after)), -1)
        start, end = uvs[ends.T]
        uvs = np.concatenate([uvs, start + along[:, None] * (end - start)])
        uv_indices = np.insert(uv_indices, after + 1, new)
    else:
        uvs = uv_indices = None
    return attrs.evolve(
        topology,
        counts=topology.counts + np.bincount(faces, minlength=len(topology.counts)),
        indices=np.insert(topology.indices, after + 1, points),
        uvs=uvs,
        uv_indices=uv_indices,
    )


def _wound_alike(topology: Topology) -> Topology:
    """Panels that face the other way are turned over, or their normals would cancel along the seam."""
    from dgsim.geometry.adjacency import parities  # loads scipy

    sides, counts, starts = topology.sides, topology.counts, topology.face_starts
    faces, keys = np.arange(len(counts)).repeat(counts), _edge_keys(sides)
    order = keys.argsort(kind="stable")
    at = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = order[at], order[at + 1]
    is_opposed = sides[one, 0] == sides[other, 0]
    if not is_opposed.any():
        return topology
    is_turned = parities(len(counts), np.column_stack([faces[one], faces[other]]), is_opposed)
    corners = np.arange(len(faces))
    corners = np.where(is_turned[faces], (2 * starts + counts - 1)[faces] - corners, corners)
    uv_indices = None if topology.uv_indices is None else topology.uv_indices[corners]
    return attrs.evolve(topology, indices=topology.indices[corners], uv_indices=uv_indices)
