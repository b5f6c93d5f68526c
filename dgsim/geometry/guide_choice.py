"""Choosing the curves that guide the others, and how much each of the others follows them."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from dgsim.geometry.grouping import least_of_each
from dgsim.geometry.mesh import Mesh

__all__ = ["evenly_spread", "likenesses", "nearest_guides", "root_weights"]

_GUIDES_EACH = 4
_MIDDLE, _TIP = 0.5, 0.25  # their say in which curves are alike, where the root has 1
_FLATNESS = 0.01  # of the squared distance to the guides: roots are not extrapolated across less


def likenesses(curves: Mesh) -> np.ndarray:
    """[curves, 10] near each other for curves that start together and go one way, as not across a parting."""
    topology, points = curves.topology, curves.points.astype(np.float64)
    starts, counts = topology.curve_starts, topology.curve_counts
    roots, size = points[starts], np.ptp(points, axis=0).max()
    middles, tips = points[starts + counts // 2] - roots, points[starts + counts - 1] - roots
    return np.column_stack([roots, _MIDDLE * middles, _TIP * tips, size * topology.cyclic])


def evenly_spread(places: np.ndarray, count: int) -> np.ndarray:
    """In rising order, the middle one of each of `count` compact groups, found by halving."""
    labels, quotas = np.zeros(len(places), np.int64), np.array([count])
    while quotas.max() > 1:
        sizes, offsets = np.bincount(labels), _offsets(labels, places)
        widest = _sums(labels, offsets**2).argmax(1)
        order = np.lexsort((offsets[np.arange(len(labels)), widest[labels]], labels))
        ranks = np.argsort(order) - (np.cumsum(sizes) - sizes)[labels]
        cuts = sizes * (quotas // 2) // quotas
        halves = 2 * labels + (ranks >= cuts[labels])
        # The half whose curves differ more gets more guides, or a few long strays would have none.
        misfits = np.bincount(halves, (_offsets(halves, places) ** 2).sum(1), 2 * len(quotas))
        first, second = np.sqrt(misfits + 1e-30).reshape(-1, 2).T
        lower = np.maximum(np.rint(quotas * first / (first + second)).astype(np.int64), 1)
        lower = lower.clip(quotas - (sizes - cuts), np.minimum(cuts, quotas - 1))
        used, labels = np.unique(halves, return_inverse=True)
        quotas = np.stack([lower, quotas - lower], axis=1).ravel()[used]
    order = labels.argsort(kind="stable")
    return np.sort(order[least_of_each(labels[order], (_offsets(labels, places)[order] ** 2).sum(1))])


def _offsets(labels: np.ndarray, places: np.ndarray) -> np.ndarray:
    """From the mean of each one's group."""
    return places - _sums(labels, places)[labels] / np.bincount(labels)[labels, None]


def _sums(labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.stack([np.bincount(labels, column) for column in rows.T], axis=1)


def nearest_guides(guides: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[places, k] the guides, nearest first, and weights that fade out before another takes one's place."""
    count = min(_GUIDES_EACH, len(guides))
    distances, found = cKDTree(guides).query(places, range(1, count + 2))
    closeness = 1 / np.maximum(distances, 1e-12)
    weights = (closeness[:, :-1] - 0.9 * closeness[:, -1:]) ** 2
    return found[:, :-1], weights / weights.sum(1, keepdims=True)


def root_weights(spokes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights nearest to the given ones under which [n, k, 3] spokes to the guides' roots cancel.

    A root that is such a sum of its guides' roots stays on a scalp that turns or stretches.
    """
    weights = (weights + 1 / weights.shape[1]) / 2
    mean = np.einsum("nk,nkc->nc", weights, spokes)
    offsets = spokes - mean[:, None]
    slack = _FLATNESS * np.einsum("nk,nkc->n", weights, spokes**2) + 1e-30
    spread = np.einsum("nk,nkc,nkd->ncd", weights, offsets, offsets) + slack[:, None, None] * np.eye(3)
    return weights * (1 - (offsets @ np.linalg.solve(spread, mean[..., None]))[..., 0])
