"""The buffers and the order of the passes in `dgsim.gpu.rigid_contact`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dgsim.gpu import rigid_contact as kernels
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import GrowingList
from dgsim.gpu.launch.tally import new_tally
from dgsim.gpu.rigid import Rigids
from dgsim.solver.features import Bench, Frame


class HardContacts:
    def __init__(self, bench: Bench, rigids: Rigids, members: int) -> None:
        self._members, self._ground = members, len(bench.layout.parts)
        self._touches = GrowingList(kernels.TOUCH_COLUMNS, 0, bench.workers, bench.device)
        self._control = Buffer.zeros((4,), np.int32, bench.device)
        counts = new_tally(self._ground + 1, bench.workers, bench.device)
        self._shared = {"rigids": rigids, "ground": self._ground, "counts": counts, "control": self._control}

    def load(self, frame: Frame) -> None:
        """The pairs' lists change only along with the program, and ours has room for all that they hold."""
        self._pairs, self._has_ground = (
            frame.contact.hard if frame.contact else [],
            bool(frame.after.world.ground),
        )
        if (room := self._members + sum(pairs.capacity for pairs in self._pairs)) > self._touches.capacity:
            self._touches.grow(room)

    def record(self, do: Recorder, follow: Callable[[], None]) -> None:
        """`follow` puts the points where their bodies have gone."""
        if not (self._pairs or self._has_ground):
            return
        touches, sweeping = self._touches, self._control.array[kernels.SWEEPING : kernels.SWEEPING + 1]
        shared = {**self._shared, "touches": touches.struct}
        own = bundle(kernels.Touching, table=touches.struct, **shared)

        def sweep() -> None:
            do.over_list(kernels.SWEEP_TOUCHES, own, touches)
            do.each(kernels.FEEL_SWEEP, own, self._ground + 1)
            do.once(kernels.JUDGE_SWEEP, own)

        def solve() -> None:
            do.over_list(kernels.WEIGH_TOUCHES, own, touches)
            do.loop(sweeping, sweep)
            do.each(kernels.END_SWEEPS, own, self._ground)
            follow()

        for edges, pairs in enumerate(self._pairs):
            listed = bundle(kernels.Touching, table=pairs.struct, edges=edges, **shared)
            do.over_list(kernels.TOUCH_PAIRS, listed, pairs)
        if self._has_ground:
            do.each(kernels.TOUCH_GROUND, own, self._members)
        do.once(kernels.BEGIN_SWEEPS, own)
        do.when(sweeping, solve)
