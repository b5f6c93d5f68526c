"""Polylines on NURBS curves, with as many points as the curves have control points."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.grouping import places_along
from dgsim.geometry.splines import Blend

__all__ = ["knots_fit", "nurbs_blend", "repeated_points"]


def repeated_points(points: np.ndarray, counts: np.ndarray, most: np.ndarray) -> np.ndarray:
    """[curves] how many of its first control points, up to `most`, a loop has again at its end."""
    starts, found = np.cumsum(counts) - counts, np.zeros_like(counts)
    for run in range(1, most.max() + 1):
        curves = np.flatnonzero((run <= most) & (counts >= run + 3))
        rows = starts[curves, None] + np.arange(run)
        found[curves[(points[rows] == points[rows + (counts[curves, None] - run)]).all(axis=(1, 2))]] = run
    return found


def knots_fit(knots: np.ndarray, counts: np.ndarray, degrees: np.ndarray) -> bool:
    sizes = counts + degrees + 1
    if knots.shape != (sizes.sum(),) or not np.isfinite(knots).all():
        return False
    starts, (_, places) = np.cumsum(sizes) - sizes, places_along(sizes)
    rises = (np.diff(knots) >= 0) | (places[1:] == 0)
    return bool(rises.all() and (knots[starts + counts] > knots[starts + degrees]).all())


def nurbs_blend(
    counts: np.ndarray,
    degrees: np.ndarray,
    closed: np.ndarray,
    repeats: np.ndarray,
    knots: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Blend:
    """Degrees are below counts. With no `knots` they are even, and an open curve reaches both its ends."""
    distinct, wrapped = counts, counts
    if knots is None:
        distinct = counts - repeats
        wrapped = np.where(closed, distinct + degrees, counts)
        owners, places = places_along(wrapped + degrees + 1)
        knots = np.where(closed[owners], places, places.clip(degrees[owners], counts[owners])).astype(float)
    sizes = wrapped + degrees + 1
    first_knots, (owners, _) = np.cumsum(sizes) - sizes, places_along(sizes)
    # Each curve's range becomes 0 to 1.
    low, high = knots[first_knots + degrees], knots[first_knots + wrapped]
    knots = (knots - low[owners]) / (high - low)[owners]
    curves, places = places_along(counts)
    along = _parameters(knots, first_knots[curves] + places, counts, degrees, closed)
    span = np.searchsorted(knots.clip(0, 1) + 2 * owners, along.clip(max=1 - 1e-8) + 2 * curves, "right") - 1
    shares = _basis(knots, span, along, degrees[curves])
    rows = (span - (first_knots + degrees)[curves])[:, None] + np.arange(shares.shape[1])
    rows = (np.cumsum(counts) - counts)[curves, None] + rows % distinct[curves, None]
    if weights is not None:
        shares = shares * weights[rows]
    return Blend(rows, shares / shares.sum(axis=1, keepdims=True))


def _parameters(
    knots: np.ndarray, own_knots: np.ndarray, counts: np.ndarray, degrees: np.ndarray, closed: np.ndarray
) -> np.ndarray:
    """Even round a loop. Otherwise the Greville abscissae, which put each point by its control point."""
    curves, places = places_along(counts)
    steps = np.arange(1, degrees.max() + 1)
    following = knots[(own_knots[:, None] + steps).clip(max=len(knots) - 1)]
    sums = (following * (steps <= degrees[curves, None])).sum(axis=1)
    first, last = sums[np.cumsum(counts) - counts][curves], sums[np.cumsum(counts) - 1][curves]
    return np.where(closed[curves], places / counts[curves], (sums - first) / (last - first))


def _basis(knots: np.ndarray, span: np.ndarray, along: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """[points, highest degree + 1] the B-splines that are not zero there, by the Cox-de Boor recursion."""
    shares = np.zeros((len(span), degrees.max() + 1))
    shares[:, 0] = 1
    for degree in range(1, shares.shape[1]):
        chosen = np.flatnonzero(degrees >= degree)
        above = span[chosen, None] + 1 + np.arange(degree)
        low, high, lower = knots[above - degree], knots[above], shares[chosen, :degree]
        rising = lower * (along[chosen, None] - low) / (high - low)
        shares[chosen, :degree] = lower - rising
        shares[chosen, 1 : degree + 1] += rising
    return shares
