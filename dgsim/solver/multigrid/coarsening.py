"""Ever coarser sets of smooth, overlapping patches on any mesh."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy
import torch
import warp as wp
from scipy.sparse import csr_array, diags_array

from dgsim.geometry.adjacency import hops
from dgsim.gpu.launch.host import run_on_host
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.levels import Links, pick_centres
from dgsim.solver.lanczos import largest_eigenvalue

_FIRST_REACH, _FIRST_SMOOTHING = 3, 3  # in edges, and in rounds
_STRONG = 0.04  # the overlap, of a patch's own, that makes two of them neighbours
_FAINT = 0.02  # this much is taken off every weight, so that a patch has an end
_SMALLEST_TWIN = 0.02  # of the patch
_LEAST_COARSENING = 0.8
_FEWEST = 4  # patches that are still worth a coarser level


def corner_means(triangles: np.ndarray, count: int) -> csr_array:
    """[triangles, count]"""
    return per_corner(np.full(triangles.shape, 1 / 3), triangles, count)


def per_corner(values: np.ndarray, ids: np.ndarray, count: int) -> csr_array:
    """[elements, count] from a value for each of their points."""
    return csr_array((values.ravel(), ids.ravel(), np.arange(len(ids) + 1) * ids.shape[1]), (len(ids), count))


def rising_from(is_source: np.ndarray, edges: np.ndarray, width: int) -> np.ndarray:
    """For each point, from 0 at the sources to 1 at `width` edges from them and beyond."""
    distances = hops(edges, is_source)
    return np.where(is_source | (distances > 0), np.minimum(distances / width, 1), 1)


def interpolations(
    triangles: np.ndarray, areas: np.ndarray, count: int, split: np.ndarray | None = None
) -> Iterator[csr_array]:
    """[finer, coarser] for each level, the points being the finest. Rows are positive and add up to 1.

    Where `split` is under 1, each of the first patches gives the rest of its weight to a twin.
    """
    means = corner_means(triangles, count)
    overlap = csr_array(
        means.T @ diags_array(areas) @ means + diags_array(np.full(count, 1e-6 * areas.min()))
    )
    weights = _coarsened(overlap, _FIRST_REACH, _FIRST_SMOOTHING)
    if split is not None:
        parts = scipy.sparse.hstack([diags_array(share) @ weights for share in (split, 1 - split)], "csr")
        wholes = np.tile(weights.sum(0), 2)
        weights = normalised(parts[:, np.flatnonzero(parts.sum(0) > _SMALLEST_TWIN * wholes)])
    yield weights
    while weights.shape[1] > _FEWEST:
        overlap = csr_array(weights.T @ overlap @ weights)
        weights = _coarsened(overlap, 1, 1)
        if weights.shape[1] > _LEAST_COARSENING * weights.shape[0]:  # most are whole pieces by now
            return
        yield weights


def _coarsened(overlap: csr_array, reach: int, smoothing: int) -> csr_array:
    scale = diags_array(overlap.diagonal() ** -0.5)
    near = csr_array(scale @ overlap @ scale)
    near.data[near.data < _STRONG] = 0
    near.eliminate_zeros()
    within = step = near.astype(bool)
    for _ in range(reach - 1):
        within = within @ step
    # Picked along an advancing front, centres pack evenly.
    order = scipy.sparse.csgraph.reverse_cuthill_mckee(near, symmetric_mode=True)[::-1]
    is_covered, is_centre = np.zeros((2, len(order)), np.int32)
    indices = (own.astype(np.int32) for own in (order, within.indptr, within.indices))
    run_on_host(pick_centres, *indices, is_covered, is_centre)
    near.data = np.sqrt(np.maximum(-np.log(near.data), 1e-6))  # as overlaps fall off like a bell curve
    centres = np.flatnonzero(is_centre)
    owners = scipy.sparse.csgraph.dijkstra(near, indices=centres, min_only=True, return_predecessors=True)[2]
    weights = per_corner(np.ones(len(owners)), np.searchsorted(centres, owners)[:, None], len(centres))
    for _ in range(smoothing):
        weights = normalised(overlap) @ weights
    largest = np.maximum.reduceat(weights.data, weights.indptr[:-1]).repeat(np.diff(weights.indptr))
    weights.data = np.maximum(weights.data - np.minimum(_FAINT, largest / 2), 0)
    weights.eliminate_zeros()
    return normalised(weights)


def normalised(matrix: csr_array) -> csr_array:
    """With rows that add up to 1, or are empty."""
    return csr_array(diags_array(1 / np.maximum(matrix.sum(1), 1e-300)) @ matrix)


def largest_of(operator: csr_array) -> float:
    """The largest eigenvalue of a symmetric one."""
    return largest_eigenvalue(operator.dot, operator.shape[0], 16)


def links_of(matrices: list[csr_array], device: torch.device, shift: int = 0) -> Links:
    """Four matrices of one shape, as the four weights of each link. `shift` is added to the columns."""
    pattern = csr_array(sum(abs(matrix) for matrix in matrices))
    pattern.sort_indices()
    rows = np.repeat(np.arange(pattern.shape[0]), np.diff(pattern.indptr))
    weights = np.zeros((pattern.nnz + 1, 4), np.float32)  # no array may be empty
    found = {id(matrix): matrix[rows, pattern.indices] for matrix in matrices} if pattern.nnz else {}
    for column, matrix in zip(weights.T, matrices, strict=True):
        column[:-1] = found.get(id(matrix), 0)
    return bundle(
        Links,
        starts=Buffer.of(pattern.indptr.astype(np.int32), device),
        ends=Buffer.of(np.append(pattern.indices + shift, 0).astype(np.int32), device),
        weights=Buffer.of(weights, device, wp.vec4),
    )
