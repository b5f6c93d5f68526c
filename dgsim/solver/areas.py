"""The faces on which air and pressure act."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import warp as wp

from dgsim.gpu.areas import SHARE_AREAS, Faces
from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import FixedTable
from dgsim.gpu.tangents import NOTE_TANGENTS, Neighbours
from dgsim.solver.features import Bench
from dgsim.solver.layout import Part


def point_rows(bench: Bench) -> Buffer:
    """Four zeros for each point."""
    return Buffer.zeros((bench.layout.count + 1, 4), np.float32, bench.device, wp.vec4)


class Areas:
    """Sums the area about each point of some parts. `faces` has those of each part."""

    def __init__(self, bench: Bench, parts: Sequence[Part], faces: Sequence[np.ndarray]) -> None:
        self._spare = spare = bench.layout.spare
        # The whole cloth's colours serve for any tear.
        ids = np.concatenate([part.origins[own] + part.first for part, own in zip(parts, faces, strict=True)])
        self._slots, starts = colour(ids, np.arange(spare + 1) < spare)
        ids = self._slotted(parts, faces)
        self._table = FixedTable(ids, 1, starts, bench.device)
        self._table.write(ids[:, 2:3] == ids[:, 3:])
        self.rows = point_rows(bench)
        self.span = parts[-1].rows.stop, parts[0].first  # as `Recorder.each` takes it
        self._arguments = bundle(Faces, table=self._table.struct, x=bench.points.x, areas=self.rows)
        ends = _along_strands(parts)
        self._strand_points = len(ends)
        if len(ends):
            self._ends = Buffer.of(ends, bench.device)
            self._strands = bundle(Neighbours, x=bench.points.x, areas=self.rows, ends=self._ends)

    def follow_tears(self, parts: Sequence[Part], faces: Sequence[np.ndarray]) -> None:
        """The same faces, on other copies of their points."""
        self._table.write_ids(self._slotted(parts, faces))
        if self._strand_points:
            self._ends.write(_along_strands(parts))

    def _slotted(self, parts: Sequence[Part], faces: Sequence[np.ndarray]) -> np.ndarray:
        ids = [own + part.first for part, own in zip(parts, faces, strict=True)]
        return np.concatenate([*ids, np.full((1, 4), self._spare)]).take(self._slots, 0)

    def record(self, do: Recorder) -> None:
        do.over_table(SHARE_AREAS, self._arguments, self._table)
        if self._strand_points:
            do.each(NOTE_TANGENTS, self._strands, self._strand_points)


def _along_strands(parts: Sequence[Part]) -> np.ndarray:
    found = (_neighbours(part) for part in parts if not len(part.shape.triangles) and len(part.shape.edges))
    return np.concatenate([np.zeros((0, 3), int), *found]).astype(np.int32)


def _neighbours(part: Part) -> np.ndarray:
    """[points, 3] each point of some strands and the two beside it. At an end, one of those is itself."""
    rows = np.arange(len(part.shape.points))[:, None].repeat(3, axis=1)
    here, there = np.concatenate([part.shape.edges, part.shape.edges[:, ::-1]]).T
    order = here.argsort(kind="stable")
    here, there = here[order], there[order]
    rows[here, 1 + (np.diff(here, prepend=-1) == 0)] = there
    return rows + part.first
