"""The gas's push on the bodies, which stays the same through a step."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from dgsim.gpu.held_forces import BEAR_FORCE, HeldForces
from dgsim.gpu.launch.memory import bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.areas import point_rows
from dgsim.solver.cloth_features import ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.inputs import Inputs
from dgsim.solver.pyro.inputs import Buffet
from dgsim.solver.state import State


class Buffeting(ClothFeature):
    kind = Buffet

    def follow_tears(self) -> bool:
        return True

    def build(self) -> None:
        self._newtons = point_rows(self.bench)
        shared = {name: getattr(self.bench.points, name) for name in ("x", "s", "rate")}
        self._arguments = bundle(HeldForces, **shared, newtons=self._newtons)

    def added_masses(self, inputs: Inputs) -> np.ndarray | None:
        added = np.zeros(self.bench.layout.cloth_count)
        for cloth in self.cloths:
            added[cloth.part.rows] = cloth.effect.kilograms
        return added if added.any() else None

    def tensions(self, state: State) -> Mapping[int, float]:
        return {
            cloth.index: cloth.size
            * float(np.linalg.norm(cloth.effect.newtons, axis=1).sum() / cloth.structure.point_areas.sum())
            for cloth in self.cloths
        }

    def load(self, frame: Frame) -> None:
        for cloth in self.cloths:
            self._newtons.write(cloth.effect.newtons, (cloth.part.rows, slice(3)))

    def record_forces(self, do: Recorder) -> None:
        do.each(BEAR_FORCE, self._arguments, self.cloths[-1].part.rows.stop, self.cloths[0].part.first)
