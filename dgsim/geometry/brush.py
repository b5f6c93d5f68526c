"""Painting values at vertices: what a dab covers, what paint does there, and mirror images."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.adjacency import edges_of, islands
from dgsim.geometry.grouping import Grouping
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.pieces import diameter, welded

__all__ = ["FALLOFFS", "OPERATIONS", "Mirror", "PaintSurface", "blended"]

OPERATIONS = ("replace", "add", "scale", "smooth")
# From the distance, as a share of the radius.
FALLOFFS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "soft": lambda share: 1 - share**2 * (3 - 2 * share),
    "linear": lambda share: 1 - share,
    "hard": np.ones_like,
}
_SMOOTHING_PASSES = 4
_MIRROR_REACH = 0.05  # of the mesh's diameter: a vertex whose image is further from the mesh has no twin
_MIRROR_SAMPLES = 300


class PaintSurface:
    """A mesh's edges, with split seams joined so that paint crosses them."""

    def __init__(self, mesh: Mesh) -> None:
        self._first, self._joined = welded(mesh.points)
        self._edges = edges_of(self._joined[mesh.topology.lines]).T.copy()
        self._higher_neighbours = Grouping(self._edges[0], self._edges[1], len(self._first))

    def are_joined(self, vertices: np.ndarray, seeds: np.ndarray, passable: np.ndarray) -> np.ndarray:
        """Whether edges lead to each of `vertices` from a face's corners, over `passable` vertices alone."""
        inside = np.unique(self._joined[np.concatenate([seeds, passable])])
        numbers = np.full(len(self._first), len(inside))  # all the others share the last
        numbers[inside] = np.arange(len(inside))
        here, there = self._higher_neighbours.of(inside)
        links = np.stack([here, numbers[there]], axis=1)
        labels = islands(len(inside) + 1, links[links[:, 1] < len(inside)])
        return labels[numbers[self._joined[vertices]]] == labels[numbers[self._joined[seeds[0]]]]

    def smoothed(self, values: np.ndarray) -> np.ndarray:
        """Each value moved towards the mean of its neighbours. A level region stays exactly as it is."""
        count = len(self._first)
        here, there = np.hstack([self._edges, self._edges[::-1]])
        means = scipy.sparse.coo_array(
            (1 / np.bincount(here)[here], (here, np.arange(len(here)))), (count, len(here))
        )
        values = values[self._first]
        for _ in range(_SMOOTHING_PASSES):
            values = values + 0.5 * (means @ (values[there] - values[here]))
        return values[self._joined]


def blended(before: np.ndarray, after: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """Exact at both ends, since a pin is hard only at 1."""
    return np.where(opacity == 1, after, before + opacity * (after - before))


class Mirror:
    """Across the origin or the middle of the points, whichever fits them better."""

    def __init__(self, points: np.ndarray, axis: int) -> None:
        tree, along = scipy.spatial.cKDTree(points, balanced_tree=False), points[:, axis].astype(float)
        reach = _MIRROR_REACH * diameter(points)

        def nearest(middle: float, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
            images = points[::step].astype(float)
            images[:, axis] = 2 * middle - images[:, axis]
            return tree.query(images, distance_upper_bound=reach)

        step = 1 + len(points) // _MIRROR_SAMPLES
        middles = 0.0, (along.min() + along.max()) / 2
        middle = min(middles, key=lambda it: np.minimum(nearest(it, step)[0], reach).sum())
        distances, twins = nearest(middle)
        self.twins = np.where(np.isfinite(distances), twins, np.arange(len(points)))  # itself, if it has none
        self.sides = np.sign(along - middle)
