"""Forces that are worked out before a frame, and stay the same through it."""

from __future__ import annotations

from dgsim.gpu.held_forces import BEAR_FORCE, HeldForces
from dgsim.gpu.launch.memory import bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.areas import point_rows
from dgsim.solver.cloth_features import ClothFeature


class HeldForceFeature(ClothFeature):
    """A subclass's `load` writes each point's force to `newtons`."""

    def follow_tears(self) -> bool:
        return True

    def build(self) -> None:
        self.newtons = point_rows(self.bench)
        shared = {name: getattr(self.bench.points, name) for name in ("x", "s", "rate")}
        self._arguments = bundle(HeldForces, **shared, newtons=self.newtons)

    def record_forces(self, do: Recorder) -> None:
        do.each(BEAR_FORCE, self._arguments, self.cloths[-1].part.rows.stop, self.cloths[0].part.first)
