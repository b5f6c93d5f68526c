"""A mesh with fewer triangles on some of the same points, and the margin with which it covers the whole."""

from __future__ import annotations

import attrs
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dgsim.base.content import frozen_array
from dgsim.geometry.adjacency import distinct_triangles, edges_of, meeting_sides, sides_of
from dgsim.geometry.collapse import collapse_edges
from dgsim.geometry.grouping import Grouping, least_of_each
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.vectors import unit_rows

__all__ = ["Reduction", "reduce_mesh"]

_FEWEST_TRIANGLES = 100  # below this there is a shape to lose and no time to gain
_WALK = 6  # the most moves from a first guess at the nearest triangle
_WIDEST_FAN = 64  # triangles tried at one point; missing the nearest only makes a margin larger
_BATCH = 20_000  # samples, which bounds the memory


@attrs.frozen(eq=False)
class Reduction:
    kept: np.ndarray  # [m] rising indices of input points: `points[kept]` follows any animation
    topology: Topology  # triangles over the kept points
    margins: np.ndarray  # [m] how far the full surface stands outside the triangles at each point


def reduce_mesh(mesh: Mesh, share: float) -> Reduction:
    """Keep about this share of the triangles. Borders stay as they are, and no face turns over."""
    points = mesh.points.astype(np.float64)
    points -= points.mean(0)
    full = triangles_of(mesh)
    full = full[distinct_triangles(full)]
    target = max(round(share * len(full)), _FEWEST_TRIANGLES)
    triangles, owners, margins = full, np.arange(len(points)), np.zeros(len(points))
    if len(full) > target:
        triangles, owners = collapse_edges(points, full, target)
        margins = _margins(points, full, triangles, owners)
    kept, renumbered = np.unique(owners, return_inverse=True)
    topology = Topology(np.full(len(triangles), 3), renumbered[triangles].ravel())
    return Reduction(frozen_array(kept, np.int32), topology, frozen_array(margins[kept], np.float64))


def _margins(points: np.ndarray, full: np.ndarray, triangles: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Measured at the lost points and the middles of their edges. A triangle's worst goes to its corners."""
    is_lost = owners != np.arange(len(points))
    edges = edges_of(sides_of(full))
    pairs = np.concatenate([np.tile(np.flatnonzero(is_lost)[:, None], 2), edges[is_lost[edges].any(1)]])
    surface = _Surface(points, triangles)
    outward = _outward(points, triangles)
    margins = np.zeros(len(points))
    for first in range(0, len(pairs), _BATCH):
        batch = pairs[first : first + _BATCH]
        samples = points[batch].mean(1)
        nearest, distances = surface.nearest(samples, owners[batch[:, :1]])
        is_inside = outward[nearest] * surface.heights(samples, nearest) < -0.999 * distances
        np.maximum.at(margins, triangles[nearest[~is_inside]], distances[~is_inside, None])
    return margins


def _outward(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """[t] 1 where the normal points out of a closed shell and -1 where in. An open shell has 0."""
    sides = sides_of(triangles)
    links = coo_array((np.ones(len(sides), bool), sides.T), shape=(len(points),) * 2)
    shells = connected_components(links, directed=False)[1][triangles[:, 0]]
    one, other, are_only_two = meeting_sides(triangles)
    are_mates = are_only_two & (sides[one, 0] == sides[other, 1])
    is_loose = np.ones(len(sides), bool)
    is_loose[one[are_mates]] = is_loose[other[are_mates]] = False
    is_closed = np.bincount(np.repeat(shells, 3), is_loose) == 0
    return (np.sign(np.bincount(shells, np.linalg.det(points[triangles]))) * is_closed)[shells]


class _Surface:
    """Finds triangles by walking over the mesh, so that no limb is measured against the one beside it."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        self._triangles, self._corners = triangles, points[triangles]
        self._fans = Grouping(triangles.ravel(), np.arange(triangles.size) // 3, len(points))
        self._sides = np.roll(self._corners, -1, axis=1) - self._corners
        self._normals = unit_rows(np.cross(self._sides[:, 0], self._sides[:, 1]))
        self._inward = np.cross(self._normals[:, None], self._sides)
        self._squares = np.maximum((self._sides**2).sum(2), np.finfo(float).tiny)

    def heights(self, samples: np.ndarray, faces: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", samples - self._corners[faces, 0], self._normals[faces])

    def nearest(self, samples: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's triangle and distance, searching from the points in its row of `seeds`."""
        faces, distances = np.zeros(len(samples), int), np.full(len(samples), np.inf)
        pending = np.arange(len(samples))
        for _ in range(_WALK):
            seed, tried = self._fans.of(seeds.ravel(), _WIDEST_FAN)
            sample = pending[seed // seeds.shape[1]]
            found, is_over = self._distances(samples[sample], tried)
            best = least_of_each(sample, found)
            best = best[found[best] < distances[sample[best]]]
            faces[sample[best]], distances[sample[best]] = tried[best], found[best]
            pending = sample[best[~is_over[best]]]
            seeds = self._triangles[faces[pending]]
        return faces, distances

    def _distances(self, samples: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Also whether each sample lies over its triangle, and not beside it."""
        offsets, sides = samples[:, None] - self._corners[faces], self._sides[faces]
        is_over = (np.einsum("tsc,tsc->ts", offsets, self._inward[faces]) > 0).all(1)
        heights = np.abs(np.einsum("tc,tc->t", offsets[:, 0], self._normals[faces]))
        along = np.clip(np.einsum("tsc,tsc->ts", offsets, sides) / self._squares[faces], 0, 1)
        offsets -= along[..., None] * sides
        return np.where(is_over, heights, np.sqrt(np.einsum("tsc,tsc->ts", offsets, offsets).min(1))), is_over
