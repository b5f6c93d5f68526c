"""One cloth's levels of bending. `dgsim.gpu.bend_levels` has the method."""

from __future__ import annotations

import math
from itertools import islice

import numpy as np
import warp as wp
from scipy.sparse import csr_array, diags_array

from dgsim.gpu import bend_levels as kernels
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.elements import Elements
from dgsim.solver.features import Bench
from dgsim.solver.multigrid.coarsening import (
    interpolations,
    largest_of,
    normalised,
    per_corner,
    rising_from,
)

_MOST_GAIN = 0.6  # of the correction that would cancel a level's quickest vibration in one substep
_LEVELS = 2  # coarser ones would shift the load along a strip, and so change its droop
_TAPER = 6  # edges, over which the first patches fade out towards a pin


def _slopes(points: np.ndarray, hinges: np.ndarray) -> np.ndarray:
    """[h, 4] how a hinge's angle changes as each of its points leaves the cloth."""
    start, *others = points[hinges.T]
    edge, *wings = others - start
    squares = np.einsum("hc,hc->h", edge, edge)
    left, right = (
        np.sqrt(squares) / np.maximum(np.linalg.norm(np.cross(edge, own), axis=1), 1e-30) for own in wings
    )
    far = sum(
        np.einsum("hc,hc->h", own, edge) * slope for own, slope in zip(wings, (left, right), strict=True)
    )
    return np.stack([far / squares - left - right, -far / squares, left, right], axis=1)


class BendLevels:
    """Built for the whole cloth. `set_masses` comes first, and then `set_stiffness`."""

    def __init__(self, bench: Bench, elements: Elements, pinned: np.ndarray) -> None:
        self._bench, self._elements, sheet, shape = bench, elements, elements.sheet, elements.part.shape
        self._interpolations = list(
            islice(interpolations(sheet.triangles, sheet.areas, len(pinned)), _LEVELS)
        )
        # A patch that ended sharply at a pin would be as stiff as a single hinge.
        away = rising_from(pinned, shape.edges, _TAPER << _LEVELS) * 2**_LEVELS
        for depth, interpolation in enumerate(self._interpolations):
            near = np.minimum(away / 2**depth, 1)
            self._interpolations[depth] = csr_array(diags_array(near**2 * (3 - 2 * near)) @ interpolation)
            away = normalised(csr_array(interpolation.T)) @ away
        self._slopes = per_corner(_slopes(shape.points, sheet.hinges), sheet.hinges, len(pinned))
        self._gains = Buffer.zeros((len(self._interpolations) + 1,), np.float32, bench.device)

    def set_masses(self, masses: np.ndarray) -> None:
        bench, first = self._bench, self._elements.part.first
        self._moves = bundle(kernels.Moves, s=bench.points.s, moves=self._rows(first + len(masses)))
        self._masses, self._up, self._down = [], [], []
        self._even: np.ndarray | None = None
        source, target = self._moves.moves, bench.points.s
        for depth, interpolation in enumerate(self._interpolations):
            weighed = csr_array(interpolation.T @ diags_array(masses))
            masses, rows = weighed.sum(1), self._rows(interpolation.shape[1]).array
            self._masses.append(np.maximum(masses, 1e-30))
            rows_from = first * (not depth)
            self._up.append(self._weighing(normalised(weighed), source[rows_from:], rows, depth))
            self._down.append(self._weighing(interpolation, rows, target[rows_from:], depth))
            source = target = rows
        empty = csr_array((len(masses), 1))
        self._down.append(self._weighing(empty, source, target, len(self._up)))

    def _rows(self, count: int) -> Buffer:
        return Buffer.zeros((count, 4), np.float32, self._bench.device, wp.vec4)

    def _weighing(
        self, matrix: csr_array, source: wp.array, target: wp.array, depth: int
    ) -> tuple[object, int]:
        device = self._bench.device
        arguments = bundle(
            kernels.Weighing,
            starts=Buffer.of(matrix.indptr.astype(np.int32), device),
            ends=Buffer.of(np.append(matrix.indices, 0).astype(np.int32), device),
            weights=Buffer.of(np.append(matrix.data, 0).astype(np.float32), device),
            source=source,
            target=target,
            scale=self._gains.array[depth : depth + 1],
        )
        return arguments, matrix.shape[0]

    def set_stiffness(self, moduli: np.ndarray | float) -> None:
        """In N m, at the hinges."""
        if np.ndim(moduli):
            squares = self._squared_frequencies(moduli)
        else:
            if self._even is None:  # kept, since the modulus may be animated
                self._even = self._squared_frequencies(1.0)
            squares = self._even * moduli
        self._reaches = _MOST_GAIN / np.maximum(squares, 1e-30)  # the squared step at which each carries all

    def _squared_frequencies(self, moduli: np.ndarray | float) -> np.ndarray:
        """Of each level's quickest vibration."""
        stiffnesses, found = diags_array(moduli * self._elements.sheet.hinge_weights), []
        operator = self._slopes.T @ stiffnesses @ self._slopes
        for interpolation, masses in zip(self._interpolations, self._masses, strict=True):
            operator, scale = interpolation.T @ operator @ interpolation, diags_array(masses**-0.5)
            found.append(largest_of(scale @ operator @ scale))
        return np.array(found)

    def longest_step(self, local_step: float) -> float:
        return math.sqrt(local_step**2 + sum(self._reaches))

    def share_out(self, local_step: float, dt: float) -> float:
        """Give each level its gain. Returns the share of the stiffness that the hinges are to have."""
        shares = np.diff(np.minimum(np.cumsum([0, local_step**2, *self._reaches]) / dt**2, 1))
        shares[0] = max(shares[0], 1e-9)
        self._gains.write(shares / shares[0])
        return float(shares[0])

    def record_start(self, do: Recorder) -> None:
        rows = self._elements.part.rows
        do.each(kernels.NOTE_START, self._moves, rows.stop, rows.start)

    def record_end(self, do: Recorder) -> None:
        rows = self._elements.part.rows
        do.each(kernels.NOTE_END, self._moves, rows.stop, rows.start)
        for arguments, count in self._up:
            do.each(kernels.AVERAGE, arguments, count)
        for arguments, count in reversed(self._down):
            do.each(kernels.ADD, arguments, count)
