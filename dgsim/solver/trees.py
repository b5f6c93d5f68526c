"""Building the trees over all bodies' points, edges and triangles."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import torch
import warp as wp

from dgsim.gpu.launch.boxes import BOX_COLUMNS, EMPTY
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import Pass
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import LANES, FixedTable
from dgsim.gpu.tree import FIT_LEAVES, FIT_NODES, Trees
from dgsim.solver.gaps import EDGES_PER_SPARE
from dgsim.solver.layout import Layout, Part

POINTS, EDGES, FACES = range(3)
_COLUMNS = (0, 0, 0), (0, 1, 1), (0, 1, 2)  # a point or an edge repeats its last point


def _elements(part: Part, kind: int) -> np.ndarray:
    shape = part.shape
    if kind != POINTS:
        return shape.edges if kind == EDGES else shape.triangles
    is_solid = part.structure and not part.sheet and len(shape.triangles)  # only its skin meets anything
    return (np.unique(shape.triangles) if is_solid else np.arange(part.used))[:, None]


def _leaves(part: Part, kind: int, spare: int) -> np.ndarray:
    """[slots, 3] in whole blocks, so that a leaf belongs to one body."""
    ids = _elements(part, kind).take(_COLUMNS[kind], 1)
    size = (
        len(ids) + len(part.shape.points) - part.used,
        len(part.whole.shape.edges) + EDGES_PER_SPARE * part.room,
        len(ids),
    )[kind]
    return np.concatenate([ids + part.first, np.full((size + -size % LANES - len(ids), 3), spare)])


def _changed_rows(old: Part, new: Part) -> list[np.ndarray]:
    """For each tree, all those that may differ. Some come twice."""
    edges = max(len(old.shape.edges), len(new.shape.edges))
    if not (old.gaps and new.gaps):
        return [np.arange(0), np.arange(edges)]  # strands, whose edges close up at a break
    before, after, added = old.gaps.tables, new.gaps.tables, np.arange(len(new.whole.shape.edges), edges)
    return [
        np.arange(*sorted((old.used, new.used))),
        np.concatenate([before.edges.rows, after.edges.rows, added]),
        np.concatenate([before.surface.rows, after.surface.rows]),
    ]


def _runs(layout: Layout) -> list[list[np.ndarray]]:
    return [[_leaves(part, kind, layout.spare) for part in layout.parts] for kind in (POINTS, EDGES, FACES)]


def _leaves_under(slot_above: np.ndarray, leaves: int, blocks: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last, for each block."""
    first, last = np.full(blocks, leaves), np.zeros(blocks, int)
    own = above = np.arange(leaves)
    while len(own):
        np.minimum.at(first, above, own)
        np.maximum.at(last, above, own)
        has_parent = above < len(slot_above)
        own, above = own[has_parent], slot_above[above[has_parent]] // LANES
    return first, last


class Forest:
    """The blocks of all three trees are in one table, level by level."""

    def __init__(self, layout: Layout, device: torch.device) -> None:
        runs = _runs(layout)
        sizes = np.array([[len(ids) // LANES for ids in kind] for kind in runs])
        ends = np.cumsum(sizes.sum(1))
        self._parts, self._first_slots = layout.parts, LANES * (sizes.cumsum().reshape(sizes.shape) - sizes)
        self.leaves = [range(end - size, end) for end, size in zip(ends, sizes.sum(1), strict=True)]
        self.cloth_leaves = [
            leaves[: size[: len(layout.solved)].sum()]
            for leaves, size in zip(self.leaves, sizes, strict=True)
        ]
        slot_above, first_below = self._stack_levels(count := int(ends[-1]))
        self.ids = np.full((len(first_below) * LANES, 3), layout.spare, np.int32)
        self.ids[: count * LANES] = np.concatenate([ids for kind in runs for ids in kind])
        self._table = FixedTable(self.ids, BOX_COLUMNS, np.append(0, ends) * LANES, device)
        self._table.data.write(EMPTY)

        paths = np.zeros((layout.count + 1, 4), np.float32)
        self.end = Buffer.of(paths, device, wp.vec4)
        paths[layout.spare, 3] = -EMPTY  # its box then meets nothing
        self.start = Buffer.of(paths, device, wp.vec4)
        bodies = len(layout.parts)
        self._rules = Buffer.zeros((bodies, bodies + 1), np.int32, device)
        of_leaf = np.repeat(np.arange(sizes.size) % bodies, sizes.ravel())
        first_leaf, last_leaf = _leaves_under(slot_above, count, len(first_below))
        first_body, last_body = of_leaf[np.minimum(first_leaf, count - 1)], of_leaf[last_leaf]
        self.struct = bundle(
            Trees,
            table=self._table.struct,
            start=self.start,
            end=self.end,
            slot_above=Buffer.of(slot_above.astype(np.int32), device),
            first_below=Buffer.of(first_below.astype(np.int32), device),
            last_leaf=Buffer.of(last_leaf.astype(np.int32), device),
            body=Buffer.of(np.where(first_body == last_body, last_body, bodies).astype(np.int32), device),
            leaves=count,
            rules=self._rules,
            bodies=bodies,
        )

    def follow_tears(self, layout: Layout) -> None:
        """Only the leaves that differ are written."""
        slots, ids = [], []
        for number, (old, new) in enumerate(zip(self._parts, layout.parts, strict=True)):
            for kind, rows in enumerate(_changed_rows(old, new) if new is not old else ()):
                elements = _elements(new, kind)
                ids.append(np.full((len(rows), 3), layout.spare))
                is_there = rows < len(elements)
                ids[-1][is_there] = elements[rows[is_there]].take(_COLUMNS[kind], 1) + new.first
                slots.append(self._first_slots[kind, number] + rows)
        changed = np.concatenate(slots)
        self.ids[changed] = np.concatenate(ids)
        self._table.put_ids(self._table.id_cells(changed), self.ids[changed])
        self._parts = layout.parts

    def set_rules(self, flags: np.ndarray) -> None:
        self._rules.write(np.column_stack([flags, np.bitwise_or.reduce(flags, axis=1)]))

    def _stack_levels(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Add levels until each tree ends in one block. They are equally deep, so a level is one pass."""
        level, slot_above, first_below = self.leaves, [], [np.zeros(count, int)]
        self._levels: list[list[range]] = []
        while not self._levels or any(len(blocks) > 1 for blocks in level):
            self._levels.append(level)
            above = []
            for blocks in level:
                above.append(range(count, count + max(-(-len(blocks) // LANES), 1)))
                slot_above.append(count * LANES + np.arange(len(blocks)))
                first_below.append(blocks.start + LANES * np.arange(len(above[-1])))
                count = above[-1].stop
            level = above
        self.roots = [blocks.start for blocks in level]
        return np.concatenate(slot_above), np.concatenate(first_below)

    def slots(self, kind: int, points: slice) -> np.ndarray:
        """Of the elements whose points are in this range."""
        slots = np.arange(self.leaves[kind].start * LANES, self.leaves[kind].stop * LANES)
        return slots[(self.ids[slots, 0] >= points.start) & (self.ids[slots, 0] < points.stop)]

    def refit(self, do: Recorder, trees: Collection[int], fit: Pass = FIT_LEAVES) -> None:
        # Trees that lie side by side in the table share their passes.
        runs = [[tree] for tree in trees] if set(trees) == {POINTS, FACES} else [sorted(trees)]
        for run in runs:
            do.over_table(fit, self.struct, self._table, range(run[0], run[-1] + 1))
            for level in self._levels:
                do.each(FIT_NODES, self.struct, level[run[-1]].stop, level[run[0]].start)
