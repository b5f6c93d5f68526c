"""The matrices of soft bodies at rest on every level, for `dgsim.gpu.vcycle`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np
import torch
import warp as wp
from scipy.sparse import bsr_array, coo_array, csc_array, csr_array

from dgsim.gpu import vcycle
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.lanczos import largest_eigenvalue

_EYE = np.eye(3)
_SMOOTHING = 1.5  # over the largest eigenvalue; from 2, the cycle would diverge
_HELD = 1e30  # on the diagonal of a node that pins hold altogether
_FIRMING = 1e-9  # of the diagonal, for nodes that repeat each other


def stiffness_blocks(
    tets: np.ndarray, gradients: np.ndarray, links: np.ndarray, moduli: np.ndarray
) -> np.ndarray:
    """[k, l, 3, 3] of linear elasticity. `moduli` is [k, 2, t]: 2 mu and lambda, times the volume.

    `links` is [l, 2], in order: every two points that share a tetrahedron, and each with itself.
    """
    slots = np.searchsorted(links[:, 0] << 32 | links[:, 1], tets[:, :, None] << 32 | tets[:, None]).ravel()
    firsts, weights = 16 * np.arange(len(tets) + 1), moduli.reshape(-1, len(tets)).T.copy()
    sums = np.empty((3, 3, len(links), len(moduli), 2))
    for a, b in itertools.product(range(3), repeat=2):
        products = (gradients[:, :, None, a] * gradients[:, None, :, b]).ravel()
        spread = csc_array((products, slots, firsts), (len(links), len(tets)))
        sums[a, b] = (spread @ weights).reshape(sums.shape[2:])
    shear, lame = sums.transpose(4, 3, 2, 0, 1)
    return (shear.swapaxes(2, 3) + np.trace(shear, axis1=2, axis2=3)[..., None, None] * _EYE) / 2 + lame


def _widened(weights: csr_array) -> bsr_array:
    shape = 3 * weights.shape[0], 3 * weights.shape[1]
    return bsr_array((weights.data[:, None, None] * _EYE, weights.indices, weights.indptr), shape)


def _inverted(matrices: np.ndarray) -> np.ndarray:
    """[k, n, n], positive definite. By Gauss and Jordan, since LAPACK's bits change with its threads."""
    for k in range(matrices.shape[1]):
        pivots, column = matrices[:, k, k, None].copy(), matrices[:, :, k].copy()
        matrices[:, :, k], matrices[:, k, k], column[:, k] = 0, 1, 0
        matrices[:, k] /= pivots
        matrices -= column[:, :, None] * matrices[:, None, k]
    return matrices


class _Level:
    """Matrices with one pattern, of which the step's is a weighted sum."""

    def __init__(self, matrices: Sequence[bsr_array]) -> None:
        self.starts, self.ends = matrices[0].indptr, matrices[0].indices
        assert all(np.array_equal(own.indices, self.ends) for own in matrices)
        self.count, self._terms = len(self.starts) - 1, [own.data for own in matrices]
        self.origins = np.arange(self.count).repeat(np.diff(self.starts))
        self.is_own = self.origins == self.ends

    def matrix(self, weights: Sequence[float]) -> bsr_array:
        blocks = sum(weight * term for weight, term in zip(weights, self._terms, strict=True) if weight)
        return bsr_array((blocks, self.ends, self.starts), (3 * self.count,) * 2)


class SolidLevels:
    """The first level has a block at each of the `links`. The next two are what `prolongations` gives."""

    def __init__(
        self, links: np.ndarray, grids: Sequence[csr_array], last_islands: np.ndarray, device: torch.device
    ) -> None:
        self._links, self._grids, self._device = links, grids, device
        self._firsts = np.cumsum([0, grids[0].shape[0], *(grid.shape[1] for grid in grids)]).tolist()
        # The last level's nodes, by island, and islands of one size together.
        sizes = np.bincount(last_islands)[last_islands]
        order = np.lexsort([last_islands, sizes])
        self._groups = [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes)]
        self._last_starts = np.concatenate([[0], np.cumsum(sizes)])
        self._buffers: dict[str, Buffer] = {}

    def set_terms(self, terms: Sequence[np.ndarray], free: np.ndarray) -> None:
        """The blocks of some matrices. Zeros are kept, so no level's pattern depends on them or on `free`."""
        links, shape = self._links, (3 * len(free),) * 2
        starts, moves = np.searchsorted(links[:, 0], np.arange(len(free) + 1)), free[links].all(1)
        matrices = [bsr_array((own * moves[:, None, None], links[:, 1], starts), shape) for own in terms]
        self._levels = [_Level(matrices)]
        for grid in self._grids:
            up, down = _widened(grid), _widened(grid.T.tocsr())
            matrices = [(down @ (own @ up)).sorted_indices() for own in matrices]
            self._levels.append(_Level(matrices))
        if not self._buffers:
            self._allocate(self._device)

    def _allocate(self, device: torch.device) -> None:
        def ints(values: np.ndarray) -> Buffer:
            return Buffer.of(values.astype(np.int32), device)

        def weights(matrix: csr_array) -> vcycle.Weights:
            values = Buffer.of(matrix.data.astype(np.float32), device)
            return bundle(
                vcycle.Weights, starts=ints(matrix.indptr), ends=ints(matrix.indices), values=values
            )

        firsts, smoothed = self._firsts, self._levels[:-1]
        ends = np.concatenate([own.ends[~own.is_own] + at for own, at in zip(smoothed, firsts, strict=False)])
        starts = np.concatenate([[0], *(np.diff(own.starts) - 1 for own in smoothed)]).cumsum()
        steps = [grid.tocoo() for grid in self._grids]
        places = [
            [own.row + at, own.col + to] for own, at, to in zip(steps, firsts, firsts[1:], strict=False)
        ]
        up = coo_array((np.concatenate([own.data for own in steps]), np.hstack(places)), (firsts[-1],) * 2)
        self._last_ends = np.empty(self._last_starts[-1], int)
        for nodes in self._groups:
            self._last_ends[self._last_slots(nodes)] = nodes[:, None]
        sizes = {"blocks": 3 * len(ends)} | dict.fromkeys(("sums", "smoothers"), 3 * firsts[-1])
        sizes |= dict.fromkeys(("loads", "rough", "left"), firsts[-1])
        self._buffers = {name: Buffer.zeros((n, 4), np.float32, device, wp.vec4) for name, n in sizes.items()}
        self._buffers["last_blocks"] = Buffer.zeros((len(self._last_ends), 3, 3), float, device, wp.mat33d)
        self.struct = bundle(
            vcycle.Levels,
            starts=ints(starts),
            ends=ints(ends),
            from_coarser=weights(up.tocsr()),
            from_finer=weights(up.T.tocsr()),
            last_first=firsts[-2],
            last_starts=ints(self._last_starts),
            last_ends=ints(self._last_ends + firsts[-2]),
            **self._buffers,
        )

    def _last_slots(self, nodes: np.ndarray) -> np.ndarray:
        return self._last_starts[nodes][..., None] + np.arange(nodes.shape[1])

    def write(self, weights: Sequence[float]) -> np.ndarray:
        """For this sum of the terms. Returns about the trace of its inverse at each point."""
        found: dict[str, list[np.ndarray]] = {"blocks": [], "sums": [], "smoothers": []}
        for level in self._levels[:-1]:
            matrix = level.matrix(weights)
            found["blocks"].append(matrix.data[~level.is_own])
            found["sums"].append((matrix @ np.tile(_EYE, (level.count, 1))).reshape(-1, 3, 3))
            found["smoothers"].append(_smoothers(matrix, matrix.data[level.is_own]))
        for name, blocks in found.items():
            columns = np.concatenate(blocks, dtype=np.float32).swapaxes(1, 2).reshape(-1, 3)
            self._buffers[name].write(columns, np.s_[: len(columns), :3])
        inverse = self._last_inverse(weights)
        self._buffers["last_blocks"].write(inverse)

        reach, mobility = self._grids[0], np.trace(found["smoothers"][0], axis1=1, axis2=2)
        for grid, smoothers in zip(self._grids[1:], found["smoothers"][1:], strict=True):
            mobility += (reach * reach) @ np.trace(smoothers, axis1=1, axis2=2)
            reach = reach @ grid
        traces = csr_array((np.trace(inverse, axis1=1, axis2=2), self._last_ends, self._last_starts))
        return 2 * mobility + ((reach @ traces) * reach).sum(1)

    def _last_inverse(self, weights: Sequence[float]) -> np.ndarray:
        level, inverse = self._levels[-1], np.zeros((len(self._last_ends), 3, 3))
        keys = np.arange(level.count).repeat(np.diff(self._last_starts)) * level.count + self._last_ends
        inverse[np.searchsorted(keys, level.origins * level.count + level.ends)] = level.matrix(weights).data
        for nodes in self._groups:
            slots, size = self._last_slots(nodes), 3 * nodes.shape[1]
            matrices = inverse[slots].swapaxes(2, 3).reshape(-1, size, size)
            diagonals = np.einsum("kii->ki", matrices)
            diagonals += np.where(diagonals > 0, _FIRMING * diagonals, _HELD)
            inverse[slots] = _inverted(matrices).reshape(len(nodes), -1, 3, size // 3, 3).swapaxes(2, 3)
        return inverse

    def record(self, do: Recorder) -> None:
        """From the first level's loads and rough answer, to its answer."""
        spans = list(itertools.pairwise(self._firsts))
        for (first, last), (_, beyond) in itertools.pairwise(spans):
            do.each(vcycle.FIND_LEFT, self.struct, last, first)
            do.each(vcycle.RESTRICT, self.struct, beyond, last)
        do.each(vcycle.SOLVE_LAST, self.struct, spans[-1][1], spans[-1][0])
        for first, last in spans[-2::-1]:
            do.each(vcycle.PROLONG, self.struct, last, first)
            do.each(vcycle.SMOOTH, self.struct, last, first)


def _smoothers(matrix: bsr_array, own: np.ndarray) -> np.ndarray:
    """[n, 3, 3] of damped block Jacobi, from the blocks on the diagonal. They are 0 where those are."""
    moves = (own[:, 0, 0] > 0)[:, None, None]
    roots = np.linalg.inv(np.linalg.cholesky(np.where(moves, own, _EYE))) * moves

    def scaled(vectors: np.ndarray) -> np.ndarray:
        image = matrix @ np.einsum("nab,an->nb", roots, vectors).ravel()
        return np.einsum("nab,nb->an", roots, image.reshape(-1, 3))

    return (
        np.einsum("nab,nac->nbc", roots, roots)
        * _SMOOTHING
        / max(largest_eigenvalue(scaled, (3, len(own))), 1.5)
    )
