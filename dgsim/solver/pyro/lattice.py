"""One grid on the device: its tiles, the walls on it, and the smoke that it holds."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import torch
import warp as wp

from dgsim.geometry.volume import TILE
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.gpu.pyro import advection, burning, cells, exchange, walls
from dgsim.solver.pyro.inputs import Grid
from dgsim.solver.pyro.state import PER_TILE, Contents

_REFILLS = 3  # cells that a surface may pass in a step, and still be followed by the gas behind it


@attrs.frozen
class Shared:
    """What the base grid and its upres both read. Each buffer is named as in the kernels."""

    grid: Grid
    device: torch.device
    workers: int
    values: Buffer
    sources: Buffer
    surfaces: dict[str, Buffer]  # of `Walls`, with the places before the step as `earlier`
    samples: dict[str, Buffer]  # of `Exchange`
    triangle_count: int
    sample_count: int
    emits: bool


class Lattice:
    """With `room` for so many tiles. Each buffer begins with tile 0, the air outside."""

    def __init__(self, shared: Shared, room: int, fineness: int = 1) -> None:
        self.shared, self.room = shared, room
        grid, device, self._size = shared.grid, shared.device, (room + 1) * PER_TILE
        self._stop = np.multiply(grid.shape, fineness) + cells.MARGIN
        self._table = np.zeros(grid.tile_counts(fineness) + 2, np.int32)
        self._starts = Buffer.of(self._table, device)
        self.firsts = Buffer.zeros((room + 1, 4), np.int32, device, wp.vec4i)
        self.counts = Buffer.zeros((2,), np.int32, device)
        self.cells = bundle(
            cells.Cells,
            table=self._starts,
            across=wp.vec2i(*self._table.shape[1:]),
            firsts=self.firsts,
            stop=wp.vec3i(*self._stop.tolist()),
            shut_low=wp.vec3i(*map(int, grid.shut_low)),
            shut_high=wp.vec3i(*map(int, grid.shut_high)),
            fineness=float(fineness),
            counts=self.counts,
            values=shared.values,
            marks=Buffer.zeros((self._size,), np.int64, device),
            flags=Buffer.zeros((self._size,), np.int32, device),
        )
        # By name, each as the step begins and as it ends.
        self.fields = {name: (self.rows(), self.rows()) for name in ("tint", "gas")[not grid.has_colour :]}
        self.gas = self.fields["gas"][0]
        self.paths, self._ahead = self.rows(), self.rows()
        self.emitted = new_tally(2 * self._size * shared.emits or 1, shared.workers, device)
        self.tiles = np.zeros((0, 3), np.int32)

    def rows(self) -> Buffer:
        return Buffer.zeros((self.room + 1, PER_TILE, 4), np.float32, self.shared.device, wp.vec4)

    def each(self, do: Recorder, work: Any, arguments: Any) -> None:
        do.each(work, arguments, self._size, PER_TILE)

    def load(self, tiles: np.ndarray, last: Contents, source_count: int) -> None:
        self.tiles, self._table[:] = tiles, 0
        self._table[tuple(tiles.T + 1)] = PER_TILE * np.arange(1, len(tiles) + 1)
        self._starts.write(self._table)
        firsts = np.tile(np.append(self._stop, 0), (self.room + 1, 1))
        firsts[1 : len(tiles) + 1, :3] = (tiles + 1) * TILE
        self.firsts.write(firsts)
        self.counts.write([len(tiles), source_count])
        for name, (old, _) in self.fields.items():
            self.fill(old, last.tiles, getattr(last, name), np.zeros(4))

    def fill(self, buffer: Buffer, tiles: np.ndarray, values: np.ndarray | None, outside: np.ndarray) -> None:
        """With the values that these tiles had, where they are still awake."""
        padding = np.tile(outside.astype(np.float32), (PER_TILE, 1))
        if values is not None and np.array_equal(tiles, self.tiles):
            buffer.write(padding, 0)
            buffer.write(values, slice(1, len(tiles) + 1))
            return
        whole = np.tile(padding, (self.room + 1, 1, 1))
        if values is not None:
            whole[self.numbers(tiles)] = values
            whole[0] = padding
        buffer.write(whole)

    def numbers(self, tiles: np.ndarray) -> np.ndarray:
        """0 for those that are not awake. They may lie one beyond the box."""
        return self._table[tuple(tiles.T + 1)] // PER_TILE

    def read(self, buffer: Buffer) -> np.ndarray:
        return buffer.read(slice(1, len(self.tiles) + 1))

    def contents(self) -> Contents:
        return Contents(self.tiles, **{name: self.read(new) for name, (_, new) in self.fields.items()})

    def record_walls(self, do: Recorder, **others: Any) -> None:
        """As the step begins. `others` are the rest of `Walls`, for a grid that has a flow."""
        surfaces = self.shared.surfaces
        self._mark(
            do, bundle(walls.Walls, cells=self.cells, **surfaces | {"places": surfaces["earlier"]}, **others)
        )

    def record_burning(self, do: Recorder, flow: Buffer | None = None) -> None:
        shared = self.shared
        if shared.emits:
            given = bundle(exchange.Exchange, cells=self.cells, emitted=self.emitted, **shared.samples)
            do.each(exchange.RELEASE, given, shared.sample_count)
        arguments = bundle(
            burning.Burning,
            cells=self.cells,
            sources=shared.sources,
            emitted=self.emitted,
            **{name: old for name, (old, _) in self.fields.items()},
            **({"flow": flow, "has_flow": 1} if flow else {}),
            has_tint=int("tint" in self.fields),
        )
        self.each(do, burning.BURN, arguments)

    def record_carrying(self, do: Recorder, **flow: Any) -> None:
        """`flow` is the base grid's part of `Advection`."""
        count = self.shared.triangle_count
        common = {"cells": self.cells, "paths": self.paths, "ahead": self._ahead, "has_walls": int(count > 0)}
        fields = [
            bundle(advection.Advection, **common, **flow, old=old, ended=new)
            for old, new in self.fields.values()
        ]
        self.each(do, advection.TRACE_BACK, fields[0])
        for arguments in fields:
            self.each(do, advection.CARRY_GAS, arguments)
            self.each(do, advection.CORRECT_GAS, arguments)

    def record_refilling(self, do: Recorder) -> None:
        """The walls move on to the step's end. It overwrites the paths."""
        if not (count := self.shared.triangle_count):
            return
        moved = bundle(walls.Walls, cells=self.cells, **self.shared.surfaces)
        do.each(walls.MARK_SWEPT, moved, count)
        self._mark(do, moved)
        ends = (new for _, new in self.fields.values())
        fields = [bundle(advection.Advection, cells=self.cells, paths=self.paths, ended=new) for new in ends]
        for _ in range(_REFILLS):
            for arguments in fields:
                self.each(do, advection.REFILL, arguments)
            self.each(do, advection.NOTE_REFILLED, fields[0])

    def _mark(self, do: Recorder, arguments: Any) -> None:
        do.each(walls.MARK_WALLS, arguments, self.shared.triangle_count)
        self.each(do, walls.NOTE_FLAGS, arguments)
        if self.shared.triangle_count:
            do.each(walls.FILL_INSIDES, arguments, int(np.prod(self._stop[:2] - cells.MARGIN)))
