"""Gas trapped in cloth. Each shell of a mesh holds its own."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.shells import Patches
from dgsim.gpu import gas
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.air_inputs import Gas, steady_wind
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.inputs import Inputs
from dgsim.solver.pressure import SHORTEST_STEP
from dgsim.solver.state import Memory, State
from dgsim.solver.vessels import Shells, Vessels

GAS = "gas"  # in a state's memory: for each shell, the gas's free volume, the shell's volume and the pressure
_CRUSHED = 0.01  # of a shell's size; a smaller volume asks for no more substeps


class _Shells(Shells):
    """Those of one cloth. Flat patches, such as a fin or a label, hold no gas."""

    def __init__(self, cloth: Cloth, first: int) -> None:
        patches = Patches(cloth.part.whole.shape.points, cloth.part.whole.faces)
        chosen = np.flatnonzero(~patches.are_flat[patches.of_face])
        if not len(chosen):
            raise DgsimError(
                f"{cloth.body.name}.pressureMethod is Volume Tracking Model, but the mesh is flat and "
                "encloses no volume. Model it with some depth, or use Manual Pressure Setting."
            )
        super().__init__(cloth.part, chosen, (patches.volumes < 0)[patches.of_face[chosen]], first)

    def filling(self, cloth: Cloth, state: State) -> np.ndarray:
        """[shells, 3] as in `GAS`."""
        if (kept := state.memory.get((cloth.index, GAS))) is not None:
            return kept
        volumes = self.volumes(cloth.part, state)
        pressure = max(cloth.effect.start_pressure, -cloth.effect.modulus)
        free = np.maximum(volumes, 0) * (1 + pressure / cloth.effect.modulus)
        return np.column_stack([free, volumes, np.full(len(free), pressure)])


class TrappedGas(ClothFeature):
    kind = Gas

    def prepare(self, inputs: Inputs, state: State) -> object:
        if cloths := super().prepare(inputs, state):
            self._fillings = [shells.filling(cloth, state) for cloth, shells in self._each()]
        return cloths

    def follow_tears(self) -> bool:
        parts = self.torn_parts()
        return not parts or self._vessels.follow_tears(parts)

    def build(self) -> None:
        self._shells: list[_Shells] = []
        for cloth in self.cloths:
            self._shells.append(_Shells(cloth, self._shells[-1].rows.stop if self._shells else 0))
        self._vessels = Vessels(self.bench, [cloth.part for cloth in self.cloths], self._shells)

    def longest_substep(self) -> float:
        steps = []
        for (cloth, shells), filling in zip(self._each(), self._fillings, strict=True):
            free, volumes, pressures = filling.T
            steps.append(shells.skin.longest_substep(cloth, float(np.abs(pressures).max())))
            volumes = np.maximum(volumes, _CRUSHED * shells.sizes)
            # A stretched shell has more area to push on, and no more mass.
            areas = shells.rest.areas * np.maximum(volumes / shells.sizes, 1) ** (4 / 3)
            stiffness = cloth.effect.modulus * np.maximum(free, volumes) / volumes**2
            steps.append(0.8 / math.sqrt((stiffness * areas).max() / cloth.density))
        return max(min(steps), SHORTEST_STEP)

    def tensions(self, state: State) -> Mapping[int, float]:
        return {
            cloth.index: shells.skin.tension(cloth, np.abs(state.memory[cloth.index, GAS][:, 2]).max(), state)
            for cloth, shells in self._each()
        }

    def load(self, frame: Frame) -> None:
        if self.changed([cloth.effect.scale for cloth in self.cloths]):
            self._vessels.scales.write(self.values(lambda effect: effect.scale))
        world, table = frame.after.world, np.zeros((self._vessels.count, gas.SHELL_ROWS, 4))
        for (cloth, shells), filling in zip(self._each(), self._fillings, strict=True):
            rows, effect, ones = table[shells.rows], cloth.effect, np.ones(len(filling))
            rows[:, gas.FILLING] = np.column_stack(
                [filling[:, 0], effect.modulus * ones, effect.damping * ones, effect.pump * shells.sizes]
            )
            leaking = gas.MODELLED * (not effect.is_sealed) + gas.TORN * effect.leaks
            rows[:, gas.WALL] = np.column_stack(
                [effect.porosity * shells.rest.areas, ones, 1 / shells.sizes, leaking * ones]
            )
            rows[:, gas.OUTSIDE] = *steady_wind(cloth.body, world), world.air_density
        self._vessels.rows.write(table)

    def record_forces(self, do: Recorder) -> None:
        self._vessels.record(do, gas.SETTLE_GAS)

    def remember(self, frame: Frame) -> Memory:
        now, memory = self._vessels.rows.read()[:, gas.NOW, :3].astype(float), {}
        for (cloth, shells), filling in zip(self._each(), self._fillings, strict=True):
            memory[cloth.index, GAS] = kept = now[shells.rows]
            kept[:, 0] = np.maximum(kept[:, 0] + filling[:, 0], 0)
        return memory

    def _each(self) -> list[tuple[Cloth, _Shells]]:
        return list(zip(self.cloths, self._shells, strict=True))
