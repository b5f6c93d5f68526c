"""A constraint's weighted vertices, and how much of a mesh they stand for."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError, MissingNameError
from dgsim.geometry.lengths import lengths_of, median_edge
from dgsim.geometry.merging import border_corners
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.painted import find_group
from dgsim.geometry.surface import polygon_areas
from dgsim.nodes.nucleus.constraining import within_mesh

LONE_LENGTH = 0.05  # m of edge that a vertex by itself counts as
_AREA_PER_LENGTH = 1.0  # m^2 of faces that count as a metre of edge
_COINCIDENT = 1e-3  # of the median edge: more than the solver welds


@attrs.frozen(eq=False)
class Weighted:
    vertices: np.ndarray  # those listed, in their order, and then the groups' others
    weights: np.ndarray


def weighted(
    mesh: Mesh, vertices: np.ndarray, groups: Mapping[int, str], place: str, owner: object
) -> Weighted:
    """A group that the mesh lacks adds nothing. `place` is the attribute that holds `vertices`."""
    within_mesh(vertices, len(mesh.points), place, owner)
    try:
        return _weighted(mesh, vertices.tobytes(), tuple(groups.values()))
    except DgsimError as error:
        raise DgsimError(f"{place.partition('.')[0]}, on {owner}: {error}") from None


@functools.lru_cache(maxsize=64)
def _weighted(mesh: Mesh, listed: bytes, groups: tuple[str, ...]) -> Weighted:
    vertices, weights = np.frombuffer(listed, np.int32), np.zeros(len(mesh.points))
    for name in groups:
        with contextlib.suppress(MissingNameError):
            weights = np.maximum(weights, find_group(mesh, name).dense())
    vertices = np.append(vertices, np.setdiff1d(np.flatnonzero(weights), vertices))
    weights[np.frombuffer(listed, np.int32)] = 1
    return Weighted(frozen_array(vertices, np.int32), frozen_array(weights[vertices], np.float64))


def _mask(mesh: Mesh, vertices: np.ndarray) -> np.ndarray:
    return np.bincount(vertices, minlength=len(mesh.points)) > 0


def has_edge(mesh: Mesh, vertices: np.ndarray) -> bool:
    return bool(_mask(mesh, vertices)[mesh.topology.sides].all(1).any())


@functools.lru_cache(maxsize=64)
def extents(mesh: Mesh, side: Weighted, space_scale: float) -> np.ndarray:
    """The length [m] that each vertex counts as. Their sum does not depend on the mesh's resolution."""
    topology, count, is_chosen = mesh.topology, len(mesh.points), _mask(mesh, side.vertices)
    is_whole = np.logical_and.reduceat(is_chosen[topology.indices], topology.face_starts)
    shares = is_whole * polygon_areas(mesh) * space_scale**2 / _AREA_PER_LENGTH / topology.counts
    found = np.bincount(topology.indices, shares.repeat(topology.counts), count)
    outline = topology.sides[~is_whole.repeat(topology.counts)]
    outline = np.unique(np.sort(outline[is_chosen[outline].all(1)]), axis=0)
    lengths = lengths_of(mesh.points.astype(np.float64), outline) * space_scale
    found = (found + np.bincount(outline.ravel(), lengths.repeat(2) / 2, count))[side.vertices]
    return np.where(found > 0, found, LONE_LENGTH)


def coinciding(mesh: Mesh, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The vertices of either list that are in one place with another vertex of the other list."""
    return _coinciding(mesh, *(np.unique(side).astype(np.int32).tobytes() for side in (first, second)))


@functools.lru_cache(maxsize=64)
def _coinciding(mesh: Mesh, *sides: bytes) -> np.ndarray:
    from scipy.spatial import cKDTree  # slow to load

    first, second = (np.frombuffer(side, np.int32) for side in sides)
    pairs = cKDTree(mesh.points[first]).sparse_distance_matrix(
        cKDTree(mesh.points[second]), _COINCIDENT * median_edge(mesh), output_type="ndarray"
    )
    ends = np.stack([first[pairs["i"]], second[pairs["j"]]])
    return frozen_array(np.unique(ends[:, ends[0] != ends[1]]), np.int32)


@functools.lru_cache(maxsize=16)
def border_vertices(mesh: Mesh) -> np.ndarray:
    """Frozen."""
    if len(mesh.topology.curve_counts):  # the ends of open curves
        return frozen_array(np.flatnonzero(np.bincount(mesh.topology.segments.ravel()) == 1), np.int32)
    return frozen_array(np.unique(mesh.topology.sides[border_corners(mesh.topology)]), np.int32)


def has_partners(mesh: Mesh, vertices: np.ndarray, reach: float) -> bool:
    """Whether any two of these are within `reach` of each other and share no edge."""
    from scipy.spatial import cKDTree  # slow to load

    vertices = np.unique(vertices)
    if not len(vertices):
        return False
    tree, edges = cKDTree(mesh.points[vertices]), np.unique(np.sort(mesh.topology.lines), axis=0)
    edges = edges[_mask(mesh, vertices)[edges].all(1)]
    lengths = lengths_of(mesh.points.astype(np.float64), edges)
    return bool((tree.count_neighbors(tree, reach) - len(vertices)) // 2 > (lengths <= reach).sum())
