"""The levels of the pressure's solver, and the order of its passes."""

from __future__ import annotations

from typing import Any

import numpy as np
import warp as wp

from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.pyro import pressure as k
from dgsim.solver.pyro.lattice import Lattice

_TOLERANCE = 5e-4  # of the divergence that there was
_FINEST = 3  # bits of a tile's side
_MOST_SWEEPS = 16  # of the coarsest level
_WAYS = np.kron(np.eye(3, dtype=int), [[-1], [1]])


class Projection:
    """Finds the `pressures` that remove the `residuals`, through the `links`."""

    def __init__(self, lattice: Lattice) -> None:
        self._lattice, self._tiles, device = lattice, lattice.room + 1, lattice.shared.device

        def floats(each_tile: int) -> Buffer:
            return Buffer.zeros((self._tiles * each_tile,), np.float32, device)

        levels = [
            {name: floats(8**bits) for name in ("inverses", "wanted", "found")}
            | {"links": Buffer.zeros((self._tiles * 8**bits, 4), np.float32, device, wp.vec4)}
            for bits in range(_FINEST + 1)
        ]
        self.links, self.residuals, self.pressures = levels[-1]["links"], levels[-1]["wanted"], floats(512)
        self._neighbours = Buffer.zeros((self._tiles, 6), np.int32, device)
        self._figures = Buffer.of(np.float32(_TOLERANCE) * (np.arange(6) == k.TOLERANCE), device)
        self._control = Buffer.zeros((3,), np.int32, device)
        common = {
            "counts": lattice.counts,
            "firsts": lattice.firsts,
            "neighbours": self._neighbours,
            "pressures": self.pressures,
            "direction": floats(512),
            "image": floats(512),
            "row_sums": floats(64),
            "tile_sums": floats(1),
            "figures": self._figures,
            "control": self._control,
        }
        self._levels = []  # by bits and colour
        for bits, own in enumerate(levels):
            coarse = {
                f"coarse_{name}": levels[bits - 1][name] for name in ("links", "wanted", "found") if bits
            }
            self._levels.append(
                [bundle(k.Level, bits=bits, colour=c, **own, **coarse, **common) for c in (0, 1)]
            )
        self._sweeps = min(int(lattice.shared.grid.tile_counts().max()), _MOST_SWEEPS)

    def load(self, iterations: int) -> None:
        tiles, neighbours = self._lattice.tiles, np.zeros((self._tiles, 6), np.int32)
        found = self._lattice.numbers((tiles[:, None] + _WAYS).reshape(-1, 3))
        neighbours[1 : len(tiles) + 1] = found.reshape(-1, 6)
        self._neighbours.write(neighbours)
        self._control.write(iterations, int(k.MOST))

    def share_left(self) -> float:
        first, last = self._figures.read()[[k.FIRST, k.LAST]].tolist()
        return (last / first) ** 0.5 if self._control.read()[k.DONE] else 0.0

    def record(self, do: Recorder) -> None:
        for bits in reversed(range(_FINEST + 1)):
            self._rows(do, k.INVERT_DIAGONALS, bits)
            if bits:
                self._rows(do, k.COARSEN_LINKS, bits, coarse=True)
        self._summed(do, k.MEASURE_RESIDUAL, k.BEGIN_SOLVING)

        def iterate() -> None:
            self._cycle(do, _FINEST)
            self._summed(do, k.COMPARE_WITH_RESIDUAL, k.CHOOSE_TURN)
            self._rows(do, k.TURN_DIRECTION, _FINEST)
            self._summed(do, k.APPLY_TO_DIRECTION, k.CHOOSE_STRIDE)
            self._summed(do, k.TAKE_STRIDE, k.JUDGE_RESIDUAL)

        do.loop(self._control.array[k.GOING : k.GOING + 1], iterate)

    def _cycle(self, do: Recorder, bits: int) -> None:
        """The colours come in the same order from either end, as conjugate gradients need."""
        self._rows(do, k.BEGIN_RELAXING, bits)
        if bits:
            self._rows(do, k.RELAX, bits, colour=1)
            self._rows(do, k.RESTRICT, bits, coarse=True)
            self._cycle(do, bits - 1)
            self._rows(do, k.PROLONG, bits, coarse=True)
        for colour in (1, 0) * (1 if bits else self._sweeps):
            self._rows(do, k.RELAX, bits, colour=colour)

    def _rows(self, do: Recorder, work: Any, bits: int, *, colour: int = 0, coarse: bool = False) -> None:
        each_tile = 4 ** (bits - coarse)
        do.each(work, self._levels[bits][colour], self._tiles * each_tile, each_tile)

    def _summed(self, do: Recorder, work: Any, then: Any) -> None:
        self._rows(do, work, _FINEST)
        do.each(k.SUM_TILE, self._levels[_FINEST][0], self._tiles, 1)
        do.once(then, self._levels[_FINEST][0])
