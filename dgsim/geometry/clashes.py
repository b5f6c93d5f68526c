"""Which triangles pass through others, or come nearer to them than a margin."""

from __future__ import annotations

import itertools
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.vectors import cross, dot

__all__ = ["CrossingWatch", "Triangles", "clashes"]

# Of the usual edge: by how much a mesh must miss itself, and should for quick contact.
_CLEARANCE, _ROOM = 0.005, 0.08
_GRAZE = -1e-5  # the same for what only touches, and does not cross
_RIM = 1e-6  # of a triangle, which does not count: neighbours touch there
_SIZE_STEP = 1.5  # between classes of triangles, so that a few large ones do not widen every search
_SIZES = 12
_BATCH = 12_000  # pairs, which keeps them in the processor's cache


class Triangles:
    """Two triangles never clash at a corner that has the same number in both."""

    def __init__(self, points: np.ndarray, numbers: np.ndarray, first_number: int = 0) -> None:
        self.numbers = numbers.T + first_number
        self.corners = corners = points.T.take(numbers.T, axis=1)  # [xyz, 3, t]
        self.centres = corners.mean(1)
        spokes = corners - self.centres[:, None]
        self.radii = np.sqrt(dot(spokes, spokes).max(0))
        self.rows = np.concatenate([self.centres, spokes[:, 0], spokes[:, 1]], dtype=np.float32).T.copy()
        steps = np.log(self.radii.max(initial=1e-30) / self.radii.clip(1e-30)) / np.log(_SIZE_STEP)
        sizes = np.minimum(steps.astype(int), _SIZES)
        classes = (np.flatnonzero(sizes == size) for size in np.unique(sizes))
        self.trees = [
            (rows, cKDTree(self.centres.T[rows], balanced_tree=False, compact_nodes=False))
            for rows in classes
        ]

    def seen_from(self, rows: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """[4, 3, k] for points [xyz, 3, k]: their weights on these triangles' corners, then their heights."""
        own = self.corners.take(rows, axis=2)
        first, second, spokes = own[:, 1] - own[:, 0], own[:, 2] - own[:, 0], corners - own[:, :1]
        normals = cross(first, second)
        squares = dot(normals, normals).clip(1e-300)
        u, v, heights = (
            dot(spokes, axis[:, None])
            for axis in (
                cross(second, normals) / squares,
                cross(normals, first) / squares,
                normals / squares**0.5,
            )
        )
        return np.array([1 - u - v, u, v, heights])


def clashes(some: Triangles, others: Triangles, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """The pairs in which an edge of one passes through the other, or over it within the margin."""
    found = [np.zeros((2, 0), int)]
    for (rows, tree), (other_rows, other_tree) in itertools.product(some.trees, others.trees):
        reach = some.radii[rows].max() + others.radii[other_rows].max() + margin
        near = tree.sparse_distance_matrix(other_tree, reach, output_type="ndarray")
        for first in range(0, len(near), _BATCH):
            batch = near[first : first + _BATCH]
            a, b = rows[batch["i"]], other_rows[batch["j"]]
            is_near = batch["v"] < some.radii[a] + others.radii[b] + margin
            found.append(_touching(some, others, a[is_near], b[is_near], margin))
    pairs = np.concatenate(found, axis=1)
    batches = np.array_split(pairs, 1 + pairs.shape[1] // _BATCH, axis=1)
    a, b = np.concatenate([_clashing(some, others, own, other, margin) for own, other in batches], axis=1)
    return a, b


def _touching(some: Triangles, others: Triangles, a: np.ndarray, b: np.ndarray, margin: float) -> np.ndarray:
    own, theirs = some.rows.take(a, axis=0).T.copy(), others.rows.take(b, axis=0).T.copy()
    # Most pairs lie side by side, and are told apart along the line between their centres.
    line = theirs[:3] - own[:3]
    squares = dot(line, line)
    reaches = [np.array([dot(rows[3:6], line), dot(rows[6:9], line)]) for rows in (own, -theirs)]
    gaps = squares - sum(np.maximum(np.maximum(*two), -two[0] - two[1]) for two in reaches)
    at = np.flatnonzero(gaps <= abs(margin) * np.sqrt(squares) + 1e-3 * squares)
    return np.stack([a[at], b[at]])


def _clashing(some: Triangles, others: Triangles, a: np.ndarray, b: np.ndarray, margin: float) -> np.ndarray:
    is_shared = some.numbers.take(a, axis=1)[:, None] == others.numbers.take(b, axis=1)
    at = np.flatnonzero(is_shared.reshape(9, -1).view(np.uint8).sum(0, np.uint8) < 2)
    a, b, is_shared = a[at], b[at], is_shared.take(at, axis=2)
    theirs = some.seen_from(a, others.corners.take(b, axis=2))
    at = np.flatnonzero(_may_meet(theirs, margin))
    a, b, is_shared, theirs = a[at], b[at], is_shared.take(at, axis=2), theirs.take(at, axis=2)
    own = others.seen_from(b, some.corners.take(a, axis=2))
    at = np.flatnonzero(_may_meet(own, margin))
    is_shared = is_shared.take(at, axis=2)
    is_hit = _are_hit(theirs.take(at, axis=2), is_shared.any(0), margin)
    is_hit |= _are_hit(own.take(at, axis=2), is_shared.any(1), margin)
    return np.stack([a, b])[:, at[is_hit]]


def _may_meet(seen: np.ndarray, margin: float) -> np.ndarray:
    highs = seen.max(1)
    return (highs[:3] > _RIM).all(0) & (highs[3] >= -margin) & (seen[3].min(0) <= margin)


def _are_hit(starts: np.ndarray, is_shared: np.ndarray, margin: float) -> np.ndarray:
    """Each edge is cut to the part that lies over the triangle, and that part's heights decide."""
    steps = np.roll(starts, -1, axis=1) - starts
    slopes = np.where(steps[:3] == 0, 1e-100, steps[:3])
    bounds = (_RIM - starts[:3]) / slopes
    enters, leaves = (
        np.where(slopes > 0, bounds, 0).max(0).clip(0),
        np.where(slopes < 0, bounds, 1).min(0).clip(max=1),
    )
    heights = starts[3] + np.array([enters, leaves]) * steps[3]
    is_hit = (enters <= leaves) & (heights.min(0) <= margin) & (heights.max(0) >= -margin)
    return (is_hit & ~is_shared & ~np.roll(is_shared, -1, axis=0)).any(0)


class CrossingWatch:
    """Finds the crossings that other triangles on a mesh's points have, where the mesh itself has none."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray, obstacles: np.ndarray) -> None:
        """`obstacles` are [t, 3 corners, 3]."""
        self._points, self._first = points, triangles
        self._edge = float(np.median(lengths_of(points, triangles[:, :2])))
        self._obstacles = Triangles(
            obstacles.reshape(-1, 3), np.arange(len(obstacles) * 3).reshape(-1, 3), len(points)
        )

    def crossing_itself(
        self, triangles: np.ndarray, rows: np.ndarray, *, is_roomy: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of one of these rows and any other."""
        tested = Triangles(self._points, triangles[rows])
        a, b = clashes(
            tested, Triangles(self._points, triangles), (_ROOM if is_roomy else _CLEARANCE) * self._edge
        )
        is_new = self._were_clear(tested, a, None)
        return rows[a[is_new]], b[is_new]

    def crossing_obstacles(self, triangles: np.ndarray, rows: np.ndarray) -> np.ndarray:
        tested = Triangles(self._points, triangles[rows])
        a = clashes(tested, self._obstacles, _GRAZE * self._edge)[0]
        return rows[a[self._were_clear(tested, a, self._obstacles)]]

    def _were_clear(self, tested: Triangles, rows: np.ndarray, others: Triangles | None) -> np.ndarray:
        """Whether the first mesh has no crossing around each of these triangles."""
        if not len(rows):
            return np.zeros(0, bool)
        centres, reaches = tested.centres.T[rows], tested.radii[rows] + self._edge
        is_near = np.zeros(len(self._first), bool)
        is_near[np.concatenate(self._first_tree.query_ball_point(centres, 1.5 * reaches)).astype(int)] = True
        near = Triangles(self._points, self._first[is_near])
        crossed = clashes(near, others or near, _GRAZE * self._edge)[0]
        return cKDTree(near.centres.T[crossed]).query(centres)[0] > reaches

    @cached_property
    def _first_tree(self) -> cKDTree:
        return cKDTree(self._points[self._first.T].mean(0), balanced_tree=False, compact_nodes=False)
