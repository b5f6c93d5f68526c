"""How each segment of some curves has turned since they were at rest, from their points alone."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.vectors import cross, dot

__all__ = ["SegmentTurns"]

_NEIGHBOURS = 6  # roots that tell a curve's roll
_RIGID_STRAIN = 0.2  # neighbours whose distance changes by more are no longer on one scalp
_OWN_BENDS, _LEAST_TURN = 1e-2, 1e-6  # their say in the roll, where a neighbour has 1


class SegmentTurns:
    """Frames are carried along each curve without twist. Its roll follows the roots around it, or failing
    those its own bends, so that a rigid motion is found exactly."""

    def __init__(self, rest: Mesh) -> None:
        topology, points = rest.topology, rest.points.astype(np.float64)
        counts = topology.curve_counts - ~topology.cyclic
        self._ends, self._counts, self._firsts = topology.segments.T, counts, np.cumsum(counts) - counts
        self._roots = topology.curve_starts
        roots = points[self._roots]
        self._neighbours = cKDTree(roots).query(roots, range(1, min(_NEIGHBOURS + 1, len(roots)) + 1))[1].T
        self._lengths, self._tangents, self._across, self._bends = self._frames(points)
        self._distances, self._bearings = self._around(points, self._across)

    def at(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[segments, 3, 3] the turns, for column vectors, and [segments] the lengths over those at rest."""
        lengths, tangents, across, bends = self._frames(points)
        distances, bearings = self._around(points, across)
        trust = np.exp(-((_ratio(distances, self._distances) - 1) ** 2) / _RIGID_STRAIN**2)
        firsts = self._firsts
        unrolled = _carried(self._across[:, firsts].real, self._tangents[:, firsts], tangents[:, firsts])
        roll = (
            (trust * bearings * self._bearings.conj()).sum(0)
            + _OWN_BENDS * np.add.reduceat(bends * self._bends.conj(), firsts)
            + _LEAST_TURN * dot(unrolled, across[:, firsts])
        )
        across *= np.exp(-1j * np.angle(roll)).repeat(self._counts)
        turns = tangents[:, None] * self._tangents + (across[:, None] * self._across.conj()).real
        return turns.transpose(2, 0, 1), _ratio(lengths, self._lengths)

    def _frames(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Lengths, tangents, the two axes across as one complex vector, and the bends along those."""
        spans = np.ascontiguousarray((points[self._ends[1]] - points[self._ends[0]]).T)
        lengths = np.sqrt(dot(spans, spans))
        spans[2, lengths == 0] = 1
        tangents = spans / np.where(lengths > 0, lengths, 1)
        across, earlier = _any_across(tangents), np.roll(tangents, 1, axis=1)
        steps = np.angle(dot(_carried(np.roll(across.real, 1, axis=1), earlier, tangents), across))
        angles = np.cumsum(steps)
        across *= np.exp(-1j * (angles - angles[self._firsts].repeat(self._counts)))
        bends = dot(earlier, across)
        bends[self._firsts] = 0
        return lengths, tangents, across, bends

    def _around(self, points: np.ndarray, across: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distance to each neighbouring root, and its direction across the first segment."""
        roots = points[self._roots].T
        spokes = roots[:, self._neighbours] - roots[:, None]
        distances = np.sqrt(dot(spokes, spokes))
        return distances, dot(spokes, across[:, None, self._firsts]) / np.where(distances > 0, distances, 1)


def _ratio(now: np.ndarray, rest: np.ndarray) -> np.ndarray:
    return np.divide(now, rest, out=np.ones_like(now), where=rest > 0)


def _any_across(tangents: np.ndarray) -> np.ndarray:
    """Duff et al. 2017, "Building an Orthonormal Basis, Revisited"."""
    x, y, z = tangents
    sign = np.copysign(1, z)
    a = -1 / (sign + z)
    first = np.array([1 + sign * x * x * a, sign * x * y * a, -sign * x])
    return first + 1j * cross(tangents, first)


def _carried(normals: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """By the least turn from one tangent to another."""
    return normals - dot(normals, end) / np.maximum(1 + dot(start, end), 1e-9) * (start + end)
