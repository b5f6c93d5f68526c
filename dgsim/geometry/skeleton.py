"""Which points of a lattice some bones hold, and where they take them. A bone is a segment or a triangle."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from dgsim.base.errors import DgsimError
from dgsim.geometry.binding import triangles_with_area
from dgsim.geometry.enclosure import enclose
from dgsim.geometry.grouping import places_along
from dgsim.geometry.lattice import Lattice
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.quaternions import least_turn, rotated
from dgsim.geometry.triangulate import triangles_of
from dgsim.geometry.turns import nearest_rotations
from dgsim.geometry.vectors import unit_rows
from dgsim.geometry.voxels import spread, winding_numbers

__all__ = ["Skeleton"]

_SPACING = 0.25  # cells, between the samples of a bone
_MOST_SAMPLES = 2_000_000
_BLENDED = 4  # samples for each point
_TIE = 1.05  # points that are this much further from a sample than the nearest are held too
# For a cell beyond the held points, fading over the next. Flesh would slip past a bone, or spin about it.
_RIM_GRIP = 0.6
_VOXELS = 128  # along the lattice, to tell which points are inside a mesh
_BODY_SAY = 0.05  # in how the skeleton has turned as a whole, which a straight one cannot tell by itself


class Skeleton:
    held: np.ndarray  # [h] points of the lattice
    grips: np.ndarray  # [h] above 0 and up to 1

    def __init__(self, lattice: Lattice, parts: Sequence[Mesh], radius: float) -> None:
        """The parts are meshes or curves at rest. Points inside them or within `radius` are held fully."""
        self._rest, self._flesh = _points_of(parts), lattice.mesh.points.astype(np.float64)
        rest, flesh, cell = self._rest, self._flesh, lattice.cell
        firsts = np.cumsum([0, *(len(part.points) for part in parts)])
        segments, triangles = (
            np.concatenate([of(part) + first for part, first in zip(parts, firsts, strict=False)])
            for of in (lambda part: part.topology.segments, triangles_of)
        )
        self._segments = segments[(rest[segments[:, 0]] != rest[segments[:, 1]]).any(1)]
        self._triangles = triangles_with_area(rest, triangles)
        self._along = unit_rows(rest[self._segments[:, 1]] - rest[self._segments[:, 0]])
        self._across = unit_rows(np.cross(self._along, np.eye(3)[np.abs(self._along).argmin(1)]))
        samples, bones = self._samples(_SPACING * cell)

        distances, near = cKDTree(samples).query(flesh, range(1, min(_BLENDED, len(samples)) + 1))
        is_near = (distances[:, 0] <= radius) | np.any([_is_inside(flesh, part) for part in parts], 0)
        grips = np.zeros(len(flesh))
        grips[lattice.inner] = _RIM_GRIP * np.clip(2 - (distances[lattice.inner, 0] - radius) / cell, 0, 1)
        grips[lattice.inner[is_near[lattice.inner]]] = 1
        grips[_nearest_to_each(samples, lattice)] = 1
        if not (grips == 1).any():
            raise DgsimError("it lies outside the body at the start; move it inside.")
        self.held = np.flatnonzero(grips)
        self.grips = grips[self.held]

        weights = (distances[self.held] + 1e-3 * cell) ** -4
        self._weights, self._bones = weights / weights.sum(1, keepdims=True), bones[near[self.held]]
        origins, axes = self._frames(rest, np.eye(3))
        self._places = np.linalg.solve(axes, (flesh[self.held, None] - origins)[..., None])[..., 0]

    def targets(self, parts: Sequence[Mesh], flesh: np.ndarray) -> np.ndarray:
        """[h, 3] for a pose of the parts, while the body's input would have the lattice at `flesh`."""
        points = _points_of(parts)
        if np.array_equal(points, self._rest):
            return self._flesh[self.held]
        turn = nearest_rotations(_spread(points, self._rest) + _BODY_SAY * _spread(flesh, self._flesh))
        origins, axes = self._frames(points, turn)
        return np.einsum(
            "hk,hkc->hc", self._weights, origins + np.einsum("hkcj,hkj->hkc", axes, self._places)
        )

    def _samples(self, spacing: float) -> tuple[np.ndarray, np.ndarray]:
        """Places all over the bones, and the bone of each. The segments are numbered first."""
        starts, ends = self._rest[self._segments.T]
        corners = self._rest[self._triangles]
        counts = np.ceil(np.linalg.norm(ends - starts, axis=1) / spacing)
        first, second = (corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2) / spacing
        if not len(counts) + len(corners):
            raise DgsimError("it has no curves with a length or faces with an area; give curves or a mesh.")
        if counts.sum() + np.linalg.norm(np.cross(first, second), axis=1).sum() / 2 > _MOST_SAMPLES:
            raise DgsimError("it is far larger than the body; give one that fits inside, in the same units.")
        owners, numbers = places_along(counts.astype(int))
        on_segments = starts[owners] + (ends - starts)[owners] * ((numbers + 0.5) / counts[owners])[:, None]
        on_triangles, triangles = spread(corners, spacing)
        return np.concatenate([on_segments, on_triangles]), np.append(owners, triangles + len(counts))

    def _frames(self, points: np.ndarray, turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Origins [h, k, 3] and axes as columns [h, k, 3, 3]. After `turn`, a segment swings the least."""
        starts, ends = points[self._segments.T]
        along = np.where((ends == starts).all(1)[:, None], self._along, unit_rows(ends - starts))
        across = rotated(least_turn(self._along @ turn.T, along), self._across @ turn.T)
        a, b, c = points[self._triangles.T]
        axes = np.concatenate(
            [
                np.stack([ends - starts, across, np.cross(along, across)], 2),
                np.stack([b - a, c - a, unit_rows(np.cross(b - a, c - a))], 2),
            ]
        )
        return np.concatenate([starts, a])[self._bones], axes[self._bones]


def _points_of(parts: Sequence[Mesh]) -> np.ndarray:
    return np.concatenate([part.points for part in parts], dtype=np.float64)


def _spread(now: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """[3, 3] whose nearest rotation is that of the best rigid fit, for points of any number and size."""
    arms = rest - rest.mean(0)
    return np.einsum("ni,nj->ij", now - now.mean(0), arms) / np.square(arms).sum()


def _nearest_to_each(samples: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Inner points; but a part that is too thin to have one within a cell is held by its outer ones."""
    found = []
    for points in (lattice.inner, np.arange(len(lattice.mesh.points))):
        tree = cKDTree(lattice.mesh.points[points])
        distances, near = tree.query(samples, _BLENDED, distance_upper_bound=lattice.cell)
        is_reached = np.isfinite(distances[:, :1])
        found.append(points[near[is_reached & (distances <= _TIE * distances[:, :1])]])
        samples = samples[~is_reached[:, 0]]
    return np.concatenate(found)


def _is_inside(points: np.ndarray, part: Mesh) -> np.ndarray:
    try:
        solid = enclose(part)
    except DgsimError:  # curves and open meshes hold what is near them
        return np.zeros(len(points), bool)
    low, voxel = points.min(0), np.ptp(points, axis=0) / (_VOXELS - 1)
    windings = winding_numbers((solid.points[solid.triangles] - low) / voxel + 0.5, (_VOXELS,) * 3)
    return windings[tuple(np.rint((points - low) / voxel).astype(int).T)] > 0
