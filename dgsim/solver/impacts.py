"""The feature that turns impacts into events."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import warp as wp

from dgsim.gpu.impacts import NOTE_ARRIVALS, STRIKE_GROUND, STRIKE_PAIRS, Striking
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tally import new_tally, read_totals
from dgsim.solver.events import Events, ReportsContact, identities_of
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.inputs import Inputs
from dgsim.solver.state import State


class Impacts(Feature):
    """Each point has a sum for each body that it may be reported to strike. The ground is the last body."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._changed = Changes()

    def follow_tears(self) -> bool:
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        parts = self.bench.layout.parts
        asked = [inputs.bodies[part.index].effect(ReportsContact) for part in parts]
        if not any(asked):
            return None
        own = np.array([wish.least_speed if wish else np.inf for wish in asked])
        self._least_speeds = speeds = np.minimum.outer(own, np.append(own, np.inf))
        np.fill_diagonal(speeds, np.inf)
        is_grounded = [inputs.world.ground and inputs.bodies[part.index].surface.collide for part in parts]
        speeds[:, -1] = np.where(list(map(bool, is_grounded)), own, np.inf)
        self._is_watched = np.isfinite(speeds)
        with self._changed:
            if self._changed("watched", self._is_watched):
                self._build()
        return self._changed.keys["watched"]

    def _build(self) -> None:
        bench, parts = self.bench, self.bench.layout.parts
        sizes = self._is_watched * np.array([[len(part.shape.points)] for part in parts])
        self._starts = sizes.cumsum().reshape(sizes.shape) - sizes
        firsts = self._starts - np.array([[part.first] for part in parts])
        self._speeds = Buffer.zeros(sizes.shape, np.float32, bench.device)
        self._sums = new_tally(2 * int(sizes.sum()) + 1, bench.workers, bench.device)
        self._shared = {
            "points": bench.points,
            "came": Buffer.zeros((bench.layout.count + 1, 4), np.float32, bench.device, wp.vec4),
            "speeds": self._speeds,
            "firsts": Buffer.of(firsts.astype(np.int32), bench.device),
            "bodies": len(parts),
            "sums": self._sums,
        }

    def load(self, frame: Frame) -> None:
        self._contact = frame.contact
        self._speeds.write(np.where(self._is_watched, self._least_speeds.clip(max=1e30), np.inf))
        self._sums.sums.zero_()

    def record_forces(self, do: Recorder) -> None:
        layout = self.bench.layout
        count = layout.count if self._contact else layout.cloth_count
        do.each(NOTE_ARRIVALS, bundle(Striking, **self._shared), count)

    def record_constraints(self, do: Recorder) -> None:
        for lists in self._contact.touching() if self._contact else ():
            for edges, pairs in enumerate(lists):
                arguments = bundle(Striking, table=pairs.struct, edges=edges, **self._shared)
                do.over_list(STRIKE_PAIRS, arguments, pairs)
        if self._is_watched[:, -1].any():
            do.each(STRIKE_GROUND, bundle(Striking, **self._shared), self.bench.layout.cloth_count)

    def events(self, frame: Frame) -> Iterator[Events]:
        totals, parts = read_totals(self._sums), self.bench.layout.parts
        struck = np.flatnonzero(totals[::2, 3] > 0)
        pairs = np.searchsorted(self._starts.ravel(), struck, "right") - 1
        for pair in np.unique(pairs).tolist():
            rows = 2 * struck[pairs == pair]
            weights = totals[rows, 3]
            indices = (parts[k].index for k in divmod(pair, len(parts) + 1) if k < len(parts))
            places = totals[rows, :3] / weights[:, None] + frame.origin
            yield Events(
                "contact", identities_of(frame.after, *indices), places, totals[rows + 1, 0] / weights
            )
