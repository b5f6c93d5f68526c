"""One table of elastic constraints of one kind, over several cloths."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence

import numpy as np
import warp as wp

from dgsim.gpu import parallel
from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import FixedTable
from dgsim.gpu.points import Constraints
from dgsim.gpu.tension import Source
from dgsim.solver.features import Bench
from dgsim.solver.patching import Patch

Column = np.ndarray | float  # over one cloth's elements


class Family:
    """`ids` holds each cloth's elements. `free` and `ranks` are those of `colour`."""

    def __init__(
        self,
        bench: Bench,
        work: Pass,
        columns: int,
        ids: Sequence[np.ndarray],
        free: np.ndarray,
        ranks: np.ndarray | None,
        is_parallel: bool,
    ) -> None:
        self._work, self._columns, self._count = work, columns, bench.layout.cloth_count
        self._device = bench.device
        self._bounds, self._spare = np.cumsum([0, *map(len, ids)]), bench.layout.spare
        joined = np.concatenate([*ids, np.full((1, ids[0].shape[1]), self._spare)], dtype=np.int32)
        self._slots, starts = colour(joined[:-1], free, ranks)
        self._table = FixedTable(joined.take(self._slots, 0), columns, starts, bench.device)
        self._patched: list[tuple[np.ndarray, np.ndarray]] = []  # the cells that tears changed, as they were
        points = bench.points
        arrays, self._sharing = {"x": points.x, "s": points.s}, None
        if is_parallel:
            split, sums = (Buffer.zeros((len(free), 4), np.float32, bench.device, wp.vec4) for _ in range(2))
            self._shares = Buffer.of(self._counted().astype(np.float32), bench.device)
            self._sharing = bundle(parallel.Sharing, **arrays, split=split, sums=sums, shares=self._shares)
            arrays |= {"x": split, "sums": sums}
        self._arguments = bundle(
            Constraints, table=self._table.struct, rate=points.rate, remaining=points.remaining, **arrays
        )

    def patch(self, patches: Sequence[tuple[int, int, Patch]]) -> None:
        """For each cloth that can tear: its place, its first point and its patch.

        Elements that are cut go to the spare point.
        """
        patches = [own for own in patches if len(own[2].rows)]
        if not (patches or self._patched):
            return
        while self._patched:
            self._table.put_ids(*self._patched.pop())
        for place, first, (rows, points) in patches:
            slots = self._slot_of[self._bounds[place] :].take(rows)
            if slots.min() < 0:
                slots, points = slots[slots >= 0], points[slots >= 0]
            cells, ids = self._table.id_cells(slots), np.where(points < 0, self._spare, points + first)
            self._patched.append((cells, self._table.put_ids(cells, ids)))
        if self._sharing:
            self._shares.write(self._counted())

    @functools.cached_property
    def _slot_of(self) -> np.ndarray:
        """Of each element; -1 for those that pins hold altogether."""
        slots = np.full(self._bounds[-1] + 1, -1, np.intp)
        slots[self._slots] = np.arange(len(self._slots))
        return slots

    def _counted(self) -> np.ndarray:
        return np.bincount(self._table.read_ids().ravel(), minlength=self._spare + 1)

    def record(self, do: Recorder) -> None:
        if not self._table.blocks:
            return
        if self._sharing:
            do.each(parallel.SPLIT_MASS, self._sharing, self._count)
        do.over_table(self._work, self._arguments, self._table)
        if self._sharing:
            do.each(parallel.TAKE_MEAN, self._sharing, self._count)

    def write(self, columns_by_cloth: Sequence[Sequence[Column]]) -> None:
        """Columns beyond those that the table has are left out, and those that are not given are 0."""
        columns = [
            self._joined(column) for column in list(zip(*columns_by_cloth, strict=True))[: self._columns]
        ]
        values = np.array(columns).take(self._slots, axis=1)
        self._table.write(np.pad(values, ((0, self._columns - len(columns)), (0, 0))).T)

    def write_column(self, column: int, by_cloth: Sequence[Column]) -> None:
        is_zero = not any(np.ndim(values) or values for values in by_cloth)
        self._table.write_column(column, 0.0 if is_zero else self._joined(by_cloth).take(self._slots))

    def read_column(self, column: int, before: Sequence[Column]) -> list[np.ndarray]:
        """By cloth. Elements that pins hold altogether are in no table, and stay as `before`."""
        values = self._joined(before)
        values[self._slots] = self._table.read_column(column)
        return [values[first:last] for first, last in itertools.pairwise(self._bounds)]

    def source(self, column: int, place: int) -> Source:
        """For a kernel to read one cloth's elements, from this column on."""
        slots = self._slot_of[self._bounds[place] : self._bounds[place + 1]].astype(np.int32)
        return bundle(Source, table=self._table.struct, column=column, slots=Buffer.of(slots, self._device))

    def clear(self, columns: slice) -> None:
        self._table.data.write(0, np.s_[:, columns])

    def _joined(self, by_cloth: Sequence[Column]) -> np.ndarray:
        """The last is for the elements that fill up blocks."""
        values = np.ones(self._bounds[-1] + 1, np.float32)
        for first, last, own in zip(self._bounds, self._bounds[1:], by_cloth, strict=False):
            values[first:last] = own
        return values
