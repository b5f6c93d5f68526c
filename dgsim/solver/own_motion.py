"""Cloth that has an acceleration of its own, or loses velocity from frame to frame."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import warp as wp

from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.own_motion import FALL_ALONE, OwnFalls
from dgsim.solver.air_inputs import OwnMotion, steady_acceleration
from dgsim.solver.cloth_features import ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.state import State


class OwnForces(ClothFeature):
    kind = OwnMotion

    def follow_tears(self) -> bool:
        return True

    def build(self) -> None:
        points = self.bench.points
        self._falls = Buffer.zeros((len(self.bench.layout.solved), 4), np.float32, self.bench.device, wp.vec4)
        shared = {name: getattr(points, name) for name in ("x", "s", "ballast", "world", "clock")}
        self._arguments = bundle(OwnFalls, **shared, bodies=self.cloth_numbers(), falls=self._falls)

    def tensions(self, state: State) -> Mapping[int, float]:
        return {
            cloth.index: cloth.density * cloth.size * float(np.linalg.norm(cloth.effect.acceleration))
            for cloth in self.cloths
        }

    def load(self, frame: Frame) -> None:
        world, bodies = frame.after.world, self.cloth_bodies()
        falls = [steady_acceleration(body, world) * frame.dt**2 for body in bodies]
        kept = [(body.effect(OwnMotion) or OwnMotion()).conserve for body in bodies]
        self._falls.write(np.column_stack([falls, kept]))

    def record_forces(self, do: Recorder) -> None:
        do.each(FALL_ALONE, self._arguments, self.cloths[-1].part.rows.stop, self.cloths[0].part.first)
