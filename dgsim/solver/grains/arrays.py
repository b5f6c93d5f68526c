"""The grains' arrays on the device, and the passes over them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import warp as wp

from dgsim.gpu.grains import manners, motion, neighbours, piling, striding, striking, swarm, wall_tree, walls
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally
from dgsim.gpu.loads import LOAD_ITEMS, LOAD_ROWS, LoadTable
from dgsim.solver.features import Bench
from dgsim.solver.flesh import Flesh
from dgsim.solver.hull import Hull
from dgsim.solver.layout import Part


def elements_of(parts: Sequence[Part]) -> np.ndarray:
    """[n, 3] triangles, and the segments of strands with their last point twice. Each body's are in order."""
    own = (
        part.first + (part.shape.triangles if len(part.shape.triangles) else part.shape.edges[:, [0, 1, 1]])
        for part in parts
    )
    return np.concatenate([np.zeros((0, 3), int), *own]).astype(np.int32)


class GrainArrays:
    """With room for so many grains, loads, floats of the loads' pool, and elements of walls."""

    def __init__(self, bench: Bench, systems: int, room: int, loads: int, pool: int, elements: int) -> None:
        self._bench, self.room, self._element_room = bench, room, elements
        self.control, self.systems = self._ints(swarm.CONTROL_SIZE), self._rows(systems, swarm.SYSTEM_ROWS)
        self.meets = self._ints(systems, systems + len(bench.layout.parts))
        self.x, self.s, self.offset, self.base, self.traits = (self._rows(room) for _ in range(5))
        self._swarm = bundle(
            swarm.Swarm,
            points=bench.points,
            stride=systems + len(bench.layout.parts),
            bodies_from=systems,
            **{
                name: getattr(self, name)
                for name in ("control", "systems", "meets", "x", "s", "offset", "base", "traits")
            },
        )
        self._moves = self._rows(room)
        self._make_flying(loads, pool)
        self._make_piling()
        self._make_walls()

    def _rows(self, *shape: int) -> Buffer:
        return Buffer.zeros((*shape, 4), np.float32, self._bench.device, wp.vec4)

    def _ints(self, *shape: int) -> Buffer:
        return Buffer.zeros(shape, np.int32, self._bench.device)

    def _floats(self, *shape: int) -> Buffer:
        return Buffer.zeros(shape, np.float32, self._bench.device)

    def _make_flying(self, loads: int, pool: int) -> None:
        self.load_rows, self.load_items = self._rows(loads, LOAD_ROWS), self._ints(loads, LOAD_ITEMS)
        self.pool, self.flights = self._floats(pool), self._rows(self.room, 2)
        table = bundle(LoadTable, rows=self.load_rows, items=self.load_items, pool=self.pool)
        self._flying = bundle(
            motion.Flying, swarm=self._swarm, table=table, laws=self._rows(self.room), flights=self.flights
        )

    def _make_piling(self) -> None:
        room, slots = self.room, neighbours.MOST_NEIGHBOURS
        self.lengths, self.others, self.springs = (
            self._ints(room),
            self._ints(room, slots),
            self._rows(room, slots),
        )
        self.scale, self.terms, self._cells = self._floats(1), self._rows(1), max(2 * room, neighbours.BLOCK)
        lists = bundle(neighbours.Lists, lengths=self.lengths, others=self.others, springs=self.springs)
        self._grid = bundle(
            neighbours.Grid,
            swarm=self._swarm,
            lists=lists,
            scale=self.scale,
            cells=self._cells,
            counts=self._ints(self._cells),
            starts=self._ints(self._cells + 1),
            block_starts=self._ints(self._cells // neighbours.BLOCK),
            homes=self._ints(room, 2),
            sorted=self._rows(room + slots),
            owners=self._ints(room),
            found=self._ints(room, slots),
            found_counts=self._ints(room),
            nearness=self._floats(room, slots),
            cutoffs=self._floats(room),
        )
        self._piling = bundle(
            piling.Piling, swarm=self._swarm, lists=lists, moves=self._moves, terms=self.terms
        )

        self._manners = bundle(
            manners.Manners, swarm=self._swarm, lists=lists, manners=self._rows(room), moves=self._moves
        )

    def _make_walls(self) -> None:
        bench, room, count = self._bench, self.room, self._bench.layout.cloth_count
        self._leaves = 1 << (math.ceil(max(self._element_room, 1) / wall_tree.LEAF) - 1).bit_length()
        self.elements, self.wall_lengths = self._ints(max(self._element_room, 1), 3), self._ints(room)
        self._walls = bundle(
            wall_tree.Walls,
            swarm=self._swarm,
            ids=self.elements,
            count=self._element_room,
            leaves=self._leaves,
            low=self._rows(2 * self._leaves),
            high=self._rows(2 * self._leaves),
            roots=self._ints(room // wall_tree.GROUP),
            lengths=self.wall_lengths,
            near=self._ints(room, wall_tree.MOST_NEAR),
            rooms=self._floats(room, wall_tree.MOST_NEAR),
        )
        self.hardest, self.struck = self._rows(room), self._ints(room)
        self._strikes = bundle(striking.Strikes, walls=self._walls, hardest=self.hardest, struck=self.struck)
        # A soft body has taken its step by the time that grains meet it.
        borrows = [
            np.full(len(part.shape.points), not isinstance(own, Flesh)) for part, own in bench.layout.solved
        ]
        levers = np.zeros(count, np.float32)
        for part, own in bench.layout.solved:
            if isinstance(own, Hull):
                levers[part.rows] = own.shares * (1 + own.leverages)
        self.lightness, self.debts = self._floats(len(bench.layout.solved)), self._rows(room)
        self._held_counts, self._held = self._ints(room), self._ints(room, walls.MOST_HELD)
        self.has_rigids = bool(levers.any())
        self._meeting: Any = bundle(
            walls.Meeting,
            walls=self._walls,
            moves=self._moves,
            held_counts=self._held_counts,
            held=self._held,
            loans=self._rows(room, walls.MOST_HELD, walls.LOAN_ROWS),
            sums=new_tally(count, bench.workers, bench.device),
            borrows=Buffer.of(np.concatenate(borrows).astype(np.float32), bench.device),
            pooled=self._rows(count),
            levers=Buffer.of(levers, bench.device),
            lightness=self.lightness,
            burdens=new_tally(len(bench.layout.parts), bench.workers, bench.device),
            debts=self.debts,
            backs=self._rows(room),
            clings=self._rows(room, 2),
            **{name: self._rows(count) for name in ("pushes", "lasts", "leads")},
        )

    def bearing_points(self, count: int) -> np.ndarray:
        """A point under each of these grains that ended on something that yields."""
        used = slice(count)
        elements = self._held.read((used, 0))[self._held_counts.read(used) > 0]
        return self.elements.read()[elements, 0]

    def record_contact(
        self, do: Recorder, *, piles: bool, sticks: bool, bounces: bool, reports: bool, yields: bool
    ) -> None:
        """The first three say what grains do to each other, and `yields` that any meet a solved body."""

        def search() -> None:
            do.each(motion.LOOK_AT_FORCES, self._flying, self.room)
            if piles:
                self._find_neighbours(do)

        def step() -> None:
            self._when(do, swarm.RARE_DUE, search)
            if self._element_room:
                self._when(do, swarm.DUE, lambda: self._find_walls(do))
            do.each(motion.PREDICT, self._flying, self.room)
            self._pile(do, sticks, bounces)
            if reports:
                do.each(striking.STRIKE_WALLS, self._strikes, self.room)
            self._meet(do, yields)

        do.once(motion.PLAN_STEP, self._flying)
        self._when(do, swarm.BEGINS, step)
        if yields:
            do.each(striding.KEEP_LOANS, self._meeting, self._bench.layout.cloth_count)

    def _when(self, do: Recorder, flag: int, body: Callable[[], None]) -> None:
        do.when(self.control.array[flag : flag + 1], body)

    def _pile(self, do: Recorder, sticks: bool, bounces: bool) -> None:
        with do.stage("pile grains"):
            if sticks or bounces:
                do.each(manners.NOTE_MANNERS, self._manners, self.room)
            if bounces:
                for work in (manners.COUNT_IMPACTS, manners.FIND_KICKS, manners.KICK_GRAINS):
                    do.each(work, self._manners, self.room)
            do.each(piling.PUSH_GRAINS, self._piling, self.room)
            if sticks:
                do.each(manners.DRAW_GRAINS, self._manners, self.room)

    def _meet(self, do: Recorder, yields: bool) -> None:
        with do.stage("grains on bodies"):
            do.each(walls.MEET_WALLS, self._meeting, self.room)
            if yields:
                do.each(walls.POOL_MASSES, self._meeting, self._bench.layout.cloth_count)
                do.each(walls.UNBURDEN, self._meeting, len(self._bench.layout.parts))

    def record_end(self, do: Recorder, *, yields: bool) -> None:
        if yields:
            do.each(striding.NOTE_MOTION, self._meeting, self._bench.layout.cloth_count)
        self._when(do, swarm.ENDS, lambda: do.each(walls.FINISH_GRAINS, self._meeting, self.room))

    def _find_neighbours(self, do: Recorder) -> None:
        grid, blocks = self._grid, self._cells // neighbours.BLOCK
        with do.stage("search among grains"):
            do.each(neighbours.FIND_HOMES, grid, self.room)
            do.each(neighbours.SUM_BLOCK, grid, blocks)
            do.once(neighbours.SUM_BLOCKS, grid)
            do.each(neighbours.START_CELLS, grid, blocks)
            for work in (neighbours.MOVE_IN, neighbours.FIND_NEIGHBOURS, neighbours.RENEW_LISTS):
                do.each(work, grid, self.room)

    def _find_walls(self, do: Recorder) -> None:
        with do.stage("search round grains"):
            do.each(wall_tree.FIT_WALL_LEAVES, self._walls, self._leaves)
            for level in reversed(range(self._leaves.bit_length() - 1)):
                do.each(wall_tree.FIT_WALL_NODES, self._walls, 2 << level, 1 << level)
            do.each(wall_tree.FIND_ROOTS, self._walls, self.room // wall_tree.GROUP)
            do.each(wall_tree.FIND_WALLS, self._walls, self.room)
