"""Polylines on linear and cubic curves, with as many points as the curves have control points."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.grouping import places_along

__all__ = ["BASES", "Blend", "Splines"]

# Rows for 1, t, t^2 and t^3, and a column for each control point of a span.
BASES = {
    "linear": np.array([[1.0, 0], [-1, 1]]),
    "bezier": np.array([[1.0, 0, 0, 0], [-3, 3, 0, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]),
    "bspline": np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6,
    "catmullRom": np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2,
}


@attrs.frozen(eq=False)
class Blend:
    """Each point's value as a weighted sum of rows."""

    rows: np.ndarray  # [points, k]
    weights: np.ndarray  # [points, k]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("pk,pk...->p...", self.weights, values[self.rows])


@attrs.frozen(eq=False)
class Splines:
    """The points are evenly spaced in the parameter."""

    counts: np.ndarray  # [curves] control points
    basis: str
    periodic: bool = False
    pinned: bool = False  # a B-spline or Catmull-Rom curve reaches its first and last control points

    @property
    def _step(self) -> int:
        return 3 if self.basis == "bezier" else 1

    @property
    def spans(self) -> np.ndarray:
        if self.periodic:
            return self.counts // self._step
        return self.counts - 1 if self.pinned else (self.counts - len(BASES[self.basis])) // self._step + 1

    @property
    def misfits(self) -> np.ndarray:
        """[curves] whether its control points make no whole number of spans."""
        left_over = (self.counts - (not self.periodic)) % self._step
        return (self.spans < 1) | (self.counts < 2 + self.periodic) | (left_over != 0)

    @property
    def joints(self) -> np.ndarray:
        """[curves] the ends of spans."""
        return self.spans + (not self.periodic)

    def _parameters(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each point's curve, span and share of that span."""
        curves, places = places_along(self.counts)
        spans = self.spans[curves]
        along = places * spans / (self.counts - (not self.periodic))[curves]
        span = np.minimum(along.astype(np.int64), spans - 1)
        return curves, span, along - span

    def from_control_points(self) -> Blend:
        curves, span, share = self._parameters()
        if self.basis == "linear":
            return Blend(np.arange(len(curves))[:, None], np.ones((len(curves), 1)))
        weights = np.einsum("pi,ik->pk", share[:, None] ** np.arange(4), BASES[self.basis])
        places, counts = (span * self._step - self.pinned)[:, None] + np.arange(4), self.counts[curves, None]
        if self.pinned:  # the control point past each end is the mirror image of the one before it
            for phantom, end, inner in ((0, 1, 2), (3, 2, 1)):
                moved = weights[:, phantom] * ((places < 0) | (places >= counts))[:, phantom]
                weights[:, [phantom, end, inner]] += moved[:, None] * [-1, 2, -1]
        return Blend((np.cumsum(self.counts) - self.counts)[curves, None] + places % counts, weights)

    def from_joints(self) -> Blend:
        curves, span, share = self._parameters()
        joints = self.joints
        places = (span[:, None] + np.arange(2)) % joints[curves, None]
        return Blend((np.cumsum(joints) - joints)[curves, None] + places, np.stack([1 - share, share], 1))
