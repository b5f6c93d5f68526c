"""Moving points and faces to the front of other surfaces."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.geometry.adjacency import meeting_sides
from dgsim.geometry.binding import triangles_with_area
from dgsim.geometry.footing import Ground
from dgsim.geometry.grouping import least_of_each
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.pieces import diameter, welded
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.vectors import unit_rows

__all__ = ["Obstacle", "cleared"]

_ROUNDS = 4  # a push from one face may end beside another
_ON_EDGE = 1e-6  # of a corner's weight
_SQUARE = 0.99  # the cosine above which a point counts as straight over a face
_ROUNDING = 4 * np.finfo(np.float32).eps


class Obstacle:
    """A surface whose normals point to its front. Beyond its borders it has no back."""

    def __init__(self, points: np.ndarray, triangles: np.ndarray) -> None:
        self.points, self._triangles = points, triangles
        corners = points[triangles]
        self._ground = Ground(corners)
        one, other, _ = meeting_sides(triangles)
        is_border = np.ones(triangles.size, bool)
        is_border[one] = is_border[other] = False
        self._is_border = is_border.reshape(-1, 3)
        self._is_on_border = np.bincount(triangles[self._is_border], minlength=len(points)) > 0
        # Weighted by angle, which tells the sides apart at a corner too (Baerentzen and Aanaes 2005).
        sides = unit_rows((np.roll(corners, -1, axis=1) - corners).reshape(-1, 3)).reshape(-1, 3, 3)
        angles = np.arccos((-sides * np.roll(sides, 1, axis=1)).sum(2).clip(-1, 1))
        normals = np.zeros_like(points)
        np.add.at(normals, triangles, angles[..., None] * self._ground.normals[:, None])
        self._normals = unit_rows(normals)

    @classmethod
    def of(cls, mesh: Mesh, *, reverse: bool = False) -> Obstacle | None:
        """None if it has no face with an area."""
        if not len(mesh.topology.counts):
            return None
        first, clusters = welded(mesh.points)
        points = mesh.points[first].astype(np.float64)
        triangles = triangles_with_area(points, clusters[triangles_of(mesh)])
        return cls(points, triangles[:, ::-1] if reverse else triangles) if len(triangles) else None

    def faces(self, points: np.ndarray) -> bool:
        """Whether its normals point out of it; or if it is open, to the side that most of these are on."""
        if not self._is_border.any():
            return bool(np.linalg.det(self.points[self._triangles] - self.points.mean(0)).sum() >= 0)
        heights, _, is_beside = self.heights(points)
        heights = heights if is_beside.all() else heights[~is_beside]
        near = heights[np.abs(heights) <= np.median(np.abs(heights)) + diameter(self.points) / 10]
        return bool(np.sign(near).sum() >= 0)

    def heights(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The signed distances, the directions in which they rise, and which points are beyond a border."""
        feet = self._ground.feet(points, self._ground.nearest(points))
        corners, is_off = self._triangles[feet.triangles], feet.weights < _ON_EDGE
        normals = np.where(
            is_off.any(1, keepdims=True),
            unit_rows(np.einsum("nk,nkc->nc", feet.weights, self._normals[corners])),
            self._ground.normals[feet.triangles],
        )
        distances, along = feet.distances, (feet.offsets * normals).sum(1)
        signs = np.where(along < 0, -1.0, 1.0)
        is_at_border = (np.roll(is_off, 1, axis=1) & self._is_border[feet.triangles]).any(1)
        is_at_border |= ((feet.weights > 1 - _ON_EDGE) & self._is_on_border[corners]).any(1)
        is_touching = distances <= _ROUNDING * np.abs(self.points).max()
        rising = np.where(is_touching[:, None], normals, signs[:, None] * unit_rows(feet.offsets))
        return signs * distances, rising, is_at_border & (np.abs(along) < _SQUARE * distances) & ~is_touching

    def pushes(self, points: np.ndarray, distance: float, depth: float) -> np.ndarray:
        """[n, 3] that put the points `distance` in front, unless they are more than `depth` behind."""
        heights, rising, is_beside = self.heights(points)
        lacking = distance - heights
        is_pushed = (lacking > _ROUNDING * np.abs(points).max()) & (heights >= -depth) & ~is_beside
        return rising * (lacking * is_pushed)[:, None]


def cleared(
    points: np.ndarray, mesh: Mesh, obstacles: Sequence[Obstacle], distance: float, depth: float
) -> np.ndarray:
    """`points` are float64, and stand for the mesh's. The obstacles' corners stay out of its faces too."""
    first, clusters = welded(points)
    start = points[first]
    moved, pending = start.copy(), np.arange(len(start))
    for _ in range(_ROUNDS):
        before = moved[pending]
        for obstacle in obstacles:
            moved[pending] += obstacle.pushes(moved[pending], distance, depth)
        if not len(pending := pending[(moved[pending] != before).any(1)]):
            break
    if len(mesh.topology.counts):
        triangles = clusters[triangles_of(mesh)]
        for obstacle in obstacles:
            moved += _lifts(moved, triangles_with_area(moved, triangles), obstacle, distance, depth)
    return points + (moved - start)[clusters]


def _lifts(
    points: np.ndarray, triangles: np.ndarray, obstacle: Obstacle, distance: float, depth: float
) -> np.ndarray:
    """A face may sag into a bump between its corners. Each corner takes the greatest push of its faces."""
    lifts, (low, high) = np.zeros_like(points), (points.min(0), points.max(0))
    if not len(triangles):
        return lifts
    corners = points[triangles]
    reach = distance + np.linalg.norm(corners - corners.mean(1, keepdims=True), axis=2).max()
    bumps = obstacle.points[((obstacle.points > low - reach) & (obstacle.points < high + reach)).all(1)]
    if not len(bumps):
        return lifts
    ground = Ground(corners)
    feet = ground.feet(bumps, ground.nearest(bumps))
    pushes = obstacle.pushes(bumps - feet.offsets, distance, min(depth, reach))
    # Only a face whose foot is not clear is lifted, along its own normal and over the bump.
    normals = ground.normals[feet.triangles]
    normals = normals * np.sign((normals * pushes).sum(1, keepdims=True))
    heights = (feet.offsets * normals).sum(1)
    is_square = np.abs(heights) >= _SQUARE * feet.distances
    is_pushed = normals.any(1) & is_square & (heights > -distance) & (heights < min(depth, reach))
    if not len(pushed := np.flatnonzero(is_pushed)):
        return lifts
    pushes = normals * (heights + distance)[:, None]
    # The least moves of the corners that take the foot that far.
    weights = feet.weights[pushed]
    shares = weights / np.square(weights).sum(1, keepdims=True)
    moves = (shares[..., None] * pushes[pushed, None]).reshape(-1, 3)
    owners = triangles[feet.triangles[pushed]].ravel()
    order = owners.argsort(kind="stable")
    best = order[least_of_each(owners[order], -np.linalg.norm(moves[order], axis=1))]
    lifts[owners[best]] = moves[best]
    return lifts
