"""A given pressure, of which each shell of a cloth loses a share through its tears."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from dgsim.geometry.shells import Patches
from dgsim.gpu import gas
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.leaking import SETTLE_LEAK
from dgsim.solver.air_inputs import Pressure
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.inputs import Body, Inputs, World
from dgsim.solver.pressure import inward_faces
from dgsim.solver.state import Memory, State
from dgsim.solver.vessels import Shells, Vessels

_LEFT = "pressure left"  # in a state's memory: for each shell, the root of its share
_STORED = 0.1  # of a ball with the shell's area: the air whose loss takes all of the pressure


class LeakingPressure(ClothFeature):
    def effect_on(self, body: Body, world: World) -> Pressure | None:
        pressure = body.effect(Pressure)
        return pressure if pressure and pressure.leaks and len(body.topology.counts) else None

    def prepare(self, inputs: Inputs, state: State) -> object:
        self._memory = state.memory
        return super().prepare(inputs, state)

    def follow_tears(self) -> bool:
        parts = self.torn_parts()
        return not parts or self._vessels.follow_tears(parts)

    def build(self) -> None:
        parts, self._shells, first = [cloth.part for cloth in self.cloths], {}, 0
        for part in parts:
            patches = Patches(part.whole.shape.points, part.whole.faces)
            chosen = np.flatnonzero(patches.areas[patches.of_face] > 0)
            self._shells[part.index] = Shells(part, chosen, inward_faces(patches)[chosen], first)
            first = self._shells[part.index].rows.stop
        self._vessels = Vessels(self.bench, parts, list(self._shells.values()))

    def longest_substep(self) -> float:
        return min(self._shells[c.index].skin.longest_substep(c, self._highest(c)) for c in self.cloths)

    def tensions(self, state: State) -> Mapping[int, float]:
        return {c.index: self._shells[c.index].skin.tension(c, self._highest(c), state) for c in self.cloths}

    def load(self, frame: Frame) -> None:
        if self.changed([cloth.effect for cloth in self.cloths]):
            self._vessels.scales.write(self.values(lambda pressure: pressure.pascals))
        table = np.zeros((self._vessels.count, gas.SHELL_ROWS, 4))
        for cloth in self.cloths:
            shells, pascals = self._shells[cloth.index], np.abs(cloth.effect.pascals).mean()
            rows, ones = table[shells.rows], np.ones(len(shells.sizes))
            rows[:, gas.FILLING, :3] = np.column_stack(
                [self._roots(cloth) * ones, pascals * ones, _STORED * shells.sizes]
            )
            rows[:, gas.WALL, 2:] = np.column_stack([1 / shells.sizes, gas.TORN * ones])
        self._vessels.rows.write(table)

    def record_forces(self, do: Recorder) -> None:
        self._vessels.record(do, SETTLE_LEAK)

    def remember(self, frame: Frame) -> Memory:
        roots = self._vessels.rows.read()[:, gas.NOW, 1].astype(float)
        return {(index, _LEFT): roots[shells.rows] for index, shells in self._shells.items()}

    def _roots(self, cloth: Cloth) -> np.ndarray:
        return self._memory.get((cloth.index, _LEFT), np.ones(1))

    def _highest(self, cloth: Cloth) -> float:
        return float(np.abs(cloth.effect.pascals).max() * self._roots(cloth).max() ** 2)
