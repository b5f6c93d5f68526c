"""The frames of strands that pins hold, and how the input turns them."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from dgsim.geometry import quaternions
from dgsim.geometry.quaternions import dots
from dgsim.geometry.turns import least_best_turn
from dgsim.solver.shape import Shape
from dgsim.solver.strands import Strands

_SAMPLES = 128
_STRAIGHT = 0.02  # radians. A strand that bends by less than this near a clamp says little about its roll.


class Clamps:
    """The clamps of pinned ends, and the segments that are pinned at both of theirs."""

    def __init__(self, shape: Shape, strands: Strands, pinned: np.ndarray, clamps_ends: bool) -> None:
        points, ahead, behind, is_real = strands.points, strands.ahead, strands.behind, strands.lengths > 0
        segments = np.arange(len(points))
        segments = np.where(is_real, segments, np.where(strands.is_root_clamp, ahead, behind))
        is_held = pinned[points] & np.where(is_real, pinned[points[ahead]], clamps_ends) & is_real[segments]
        self.rows = np.flatnonzero(is_held)
        self.segments = segments = segments[self.rows]  # whose direction each takes
        # A point further on, or else further back, shows how the input rolls about the segment.
        witnesses = np.where(is_real[ahead[segments]], ahead[ahead[segments]], behind[segments])
        self._vertices = shape.source[points[np.stack([segments, ahead[segments], witnesses])]]

    def turned(self, frames: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """[rows, 4] where the held `frames` go as the input's points move."""
        (was, old_arms), (tangents, arms) = (self._directions(points, frames) for points in (before, after))
        fitted = _best_turn(before, after)
        turns = quaternions.product(
            quaternions.least_turn(quaternions.rotated(fitted, was), tangents), fitted
        )
        old_arms = quaternions.rotated(turns, old_arms)
        sines, cosines = dots(np.cross(old_arms, arms), tangents), dots(old_arms, arms)
        rolls = np.arctan2(sines, cosines + _STRAIGHT**2) / 2
        turns = quaternions.product(np.hstack([tangents * np.sin(rolls), np.cos(rolls)]), turns)
        frames = quaternions.product(turns, frames)
        return quaternions.product(quaternions.least_turn(_tangents(frames), tangents), frames)

    def _directions(self, points: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The segments' tangents, and the offsets of the witnesses from them, in segment lengths."""
        start, end, witness = points.take(self._vertices, axis=0)
        lengths = np.sqrt(dots(end - start, end - start))
        inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        tangents, arms = (end - start) * inverse, (witness - start) * inverse
        if not lengths.all():
            tangents = np.where(lengths > 0, tangents, _tangents(frames))
        return tangents, arms - tangents * dots(arms, tangents)


def _tangents(frames: np.ndarray) -> np.ndarray:
    return quaternions.rotated(frames, np.array([0.0, 0.0, 1.0]))


def _best_turn(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """As a quaternion."""
    chosen = np.linspace(0, len(before) - 1, min(len(before), _SAMPLES)).astype(int)
    arms, turned = (points[chosen] - points[chosen].mean(0) for points in (before, after))
    return Rotation.from_matrix(least_best_turn(np.einsum("ni,nj->ij", turned, arms))).as_quat()
