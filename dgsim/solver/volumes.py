"""Shells of cloth that keep a multiple of their volume."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from dgsim.base.content import content_key
from dgsim.geometry.shells import Patches
from dgsim.gpu import gas
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.volume import SETTLE_VOLUME
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Bench, Frame
from dgsim.solver.force_inputs import KeptVolume
from dgsim.solver.inputs import Body, Inputs, World
from dgsim.solver.pressure import SHORTEST_STEP
from dgsim.solver.state import Memory, State
from dgsim.solver.vessels import Shells, Vessels

_THINNEST = 0.1  # of a ball with the shell's area: the least volume that a change is measured against


class _Keeper:
    """One force on one cloth."""

    def __init__(self, bench: Bench, cloth: Cloth, chosen: np.ndarray) -> None:
        patches = Patches(cloth.part.whole.shape.points, cloth.part.whole.faces[chosen])
        self.shells = Shells(cloth.part, chosen, (patches.volumes < 0)[patches.of_face], 0)
        self.vessels = Vessels(bench, [cloth.part], [self.shells])
        self.vessels.scales.write(1)
        self._rest = self.shells.rest.volumes

    def prepare(self, cloth: Cloth, effect: KeptVolume, state: State) -> None:
        self.cloth, self.effect, shells = cloth, effect, self.shells
        self.place = cloth.index, f"{effect.key} {content_key(effect.vertices).hex()} volumes"
        volumes = state.memory.get(self.place)
        if volumes is None:
            volumes = shells.volumes(cloth.part, state)
        self._volumes = volumes
        self._compliances = np.maximum(self._rest, _THINNEST * shells.sizes) / effect.modulus

    def pressure(self, volumes: np.ndarray) -> float:
        return float((np.abs(self.effect.ratio * self._rest - volumes) / self._compliances).max())

    def longest_substep(self) -> float:
        shells = self.shells
        areas = shells.rest.areas * np.maximum(self._volumes / shells.sizes, 1) ** (4 / 3)
        breathing = math.sqrt((areas / self._compliances).max() / self.cloth.density)
        # Up to this step, `settle_volume` has no need to soften the law.
        return min(shells.skin.longest_substep(self.cloth, self.pressure(self._volumes)), 1 / breathing)

    def load(self, frame: Frame) -> None:
        effect, table = self.effect, np.zeros((len(self._rest), gas.SHELL_ROWS, 4))
        earlier = frame.before.bodies[self.cloth.index].effects
        first = next((e for e in earlier if isinstance(e, KeptVolume) and e.key == effect.key), effect).ratio
        growth = (effect.ratio - first) / frame.after.world.duration
        table[:, gas.FILLING] = self._rest[:, None] * (first, 0, 0, growth) + (0, 0, effect.damping, 0)
        table[:, gas.FILLING, 1] = self._compliances
        table[:, gas.WALL, 1], table[:, gas.WALL, 2] = 1, 1 / self.shells.sizes
        self.vessels.rows.write(table)


class KeptVolumes(ClothFeature):
    _known: dict[bytes, _Keeper | None]

    def effect_on(self, body: Body, world: World) -> list[KeptVolume]:
        return [effect for effect in body.effects if isinstance(effect, KeptVolume)]

    def prepare(self, inputs: Inputs, state: State) -> object:
        if not super().prepare(inputs, state):
            return None
        built, self._keepers = {}, []
        for cloth in self.cloths:
            for effect in cloth.effect:
                key = content_key(cloth.index, effect.key, effect.vertices)
                built[key] = keeper = self._known[key] if key in self._known else self._keeper(cloth, effect)
                if keeper:
                    keeper.prepare(cloth, effect, state)
                    self._keepers.append(keeper)
        self._known = built
        return list(built) if self._keepers else None

    def follow_tears(self) -> bool:
        known = filter(None, self._known.values() if self._built else ())
        parts = [(keeper, self.bench.layout.part_of(keeper.cloth.index)) for keeper in known]
        return all(keeper.vessels.follow_tears([part]) for keeper, part in parts if part.room)

    def build(self) -> None:
        self._known = {}

    def longest_substep(self) -> float:
        return max(min(keeper.longest_substep() for keeper in self._keepers), SHORTEST_STEP)

    def tensions(self, state: State) -> Mapping[int, float]:
        found = {cloth.index: 0.0 for cloth in self.cloths}
        for keeper in self._keepers:
            pascals = keeper.pressure(state.memory[keeper.place])
            found[keeper.cloth.index] += keeper.shells.skin.tension(keeper.cloth, pascals, state)
        return found

    def load(self, frame: Frame) -> None:
        for keeper in self._keepers:
            keeper.load(frame)

    def record_forces(self, do: Recorder) -> None:
        for keeper in self._keepers:
            keeper.vessels.record(do, SETTLE_VOLUME)

    def remember(self, frame: Frame) -> Memory:
        return {k.place: k.vessels.rows.read()[:, gas.NOW, 1].astype(float) for k in self._keepers}

    def _keeper(self, cloth: Cloth, effect: KeptVolume) -> _Keeper | None:
        """None if its vertices make no face that has an area."""
        shape, faces = cloth.part.whole.shape, cloth.part.whole.faces
        chosen = np.arange(len(faces))
        if effect.vertices is not None:
            chosen = chosen[np.isin(faces, shape.of_input[effect.vertices]).all(1)]
        if len(chosen):
            patches = Patches(shape.points, faces[chosen])
            chosen = chosen[patches.areas[patches.of_face] > 0]
        return _Keeper(self.bench, cloth, chosen) if len(chosen) else None
