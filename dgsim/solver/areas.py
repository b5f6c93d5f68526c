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
from dgsim.solver.features import Bench
from dgsim.solver.layout import Part


def point_rows(bench: Bench) -> Buffer:
    """Four zeros for each point."""
    return Buffer.zeros((bench.layout.count + 1, 4), np.float32, bench.device, wp.vec4)


class Areas:
    """Sums the area about each point of some parts. `faces` has those of each part."""

    def __init__(self, bench: Bench, parts: Sequence[Part], faces: Sequence[np.ndarray]) -> None:
        spare = bench.layout.spare
        ids = np.concatenate([own + part.first for part, own in zip(parts, faces, strict=True)])
        slots, starts = colour(ids, np.arange(spare + 1) < spare)
        ids = np.concatenate([ids, np.full((1, 4), spare)]).take(slots, 0)
        self._table = FixedTable(ids, 1, starts, bench.device)
        self._table.write(ids[:, 2:3] == ids[:, 3:])
        self.rows = point_rows(bench)
        self.span = parts[-1].rows.stop, parts[0].first  # as `Recorder.each` takes it
        self._arguments = bundle(Faces, table=self._table.struct, x=bench.points.x, areas=self.rows)

    def record(self, do: Recorder) -> None:
        do.over_table(SHARE_AREAS, self._arguments, self._table)
