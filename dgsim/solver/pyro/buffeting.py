"""The gas's push on the bodies, which stays the same through a step."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from dgsim.solver.features import Frame
from dgsim.solver.held_forces import HeldForceFeature
from dgsim.solver.inputs import Inputs
from dgsim.solver.pyro.inputs import Buffet
from dgsim.solver.state import State


class Buffeting(HeldForceFeature):
    kind = Buffet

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
            self.newtons.write(cloth.effect.newtons, (cloth.part.rows, slice(3)))
