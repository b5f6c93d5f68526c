"""Wind, lift and drag."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
import warp as wp

from dgsim.gpu.aerodynamics import BLOW, IS_DUE, IS_FIRST, KEEP_BEAT, MEET_AIR, Airflow
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver import gusts
from dgsim.solver.air_inputs import STILL, Aerodynamics, OwnWind, Wind, steady_acceleration, steady_wind
from dgsim.solver.areas import Areas, point_rows
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.inputs import Inputs, Vector
from dgsim.solver.state import Memory, State
from dgsim.solver.wakes import Wakes

_LONGEST_HOLD = 1 / 96  # s, for which normals and wind are kept
_MOST_HELD = 8  # substeps; more would save nothing
_HOLD = 0.5  # radians of the quickest flutter, for which they are kept
_SHORTEST_STEP = 1 / 10_000  # s, that wind asks for
_VEER = np.array([1.1, 0.9, -1.3]) * 1e-3  # a turn, in radians, about no axis that a model is likely to have
_PHASES = "gust phases"


class AirForces(ClothFeature):
    kind = Aerodynamics

    def prepare(self, inputs: Inputs, state: State) -> object:
        if inputs.world.air_density <= 0 or not (cloths := super().prepare(inputs, state)):
            return None
        if self.changed([cloth.effect for cloth in self.cloths], inputs.world.air_density):
            self._set_factors(inputs.world.air_density)
        self._wind = inputs.world.effect(Wind) or Wind(velocity=STILL)
        self._flutter = max(self._flutter_of(cloth, state) for cloth in self.cloths)
        return cloths, self._wakes.prepare(inputs)

    def follow_tears(self) -> bool:
        if parts := self.torn_parts():
            self._areas.follow_tears(parts, [part.faces for part in parts])
        if self._built:
            self._wakes.follow_tears()
        return True

    def build(self) -> None:
        bench, parts = self.bench, [cloth.part for cloth in self.cloths]
        self._areas = Areas(bench, parts, [cloth.part.faces for cloth in self.cloths])
        self._wakes = Wakes(bench)
        self._beat = Buffer.zeros((4,), np.int32, bench.device)
        self._factors = Buffer.zeros((bench.layout.cloth_count, 4), np.float32, bench.device, wp.vec4)
        self._winds = Buffer.zeros((3 * len(bench.layout.solved), 4), np.float32, bench.device, wp.vec4)
        self._gusts = Buffer.zeros((2 * gusts.WAVES, 4), np.float32, bench.device, wp.vec4)
        self._loads = Buffer.zeros((bench.layout.cloth_count,), np.float32, bench.device)
        self._arguments = bundle(
            Airflow,
            **{name: getattr(bench.points, name) for name in ("x", "s", "rate", "clock")},
            beat=self._beat,
            areas=self._areas.rows,
            bodies=self.cloth_numbers(),
            factors=self._factors,
            winds=self._winds,
            gusts=self._gusts,
            wakes=self._wakes.rows,
            normals=point_rows(bench),
            flows=point_rows(bench),
            loads=self._loads,
        )

    def longest_substep(self) -> float:
        return max(2 * _HOLD / self._flutter, _SHORTEST_STEP)

    def tensions(self, state: State) -> Mapping[int, float]:
        loads = self._loads.read()
        return {cloth.index: float(loads[cloth.part.used_rows].mean()) * cloth.size for cloth in self.cloths}

    def load(self, frame: Frame) -> None:
        world, bodies = frame.after.world, self.cloth_bodies()
        winds = np.zeros((len(bodies), 3, 4))
        for rows, body in zip(winds, bodies, strict=True):
            own = body.effect(OwnWind) or OwnWind()
            rows[0] = *_veered(self._wind.velocity), not own.ignores_world
            rows[1:, :3] = _veered(own.velocity), steady_acceleration(body, world) * frame.dt**2
        self._winds.write(winds.reshape(-1, 4))
        if self._wind.gusts:
            self._gusts.write(gusts.gust_rows(self._wind, _phases(frame.state), frame.origin, frame.dt))
        period = np.clip(min(_LONGEST_HOLD, _HOLD / self._flutter) / frame.dt + 1e-6, 1, _MOST_HELD)
        self._beat.write([1, 1, int(period), gusts.WAVES if self._wind.gusts else 0])
        self._wakes.load(frame)

    def record_forces(self, do: Recorder) -> None:
        beat, span = self._beat.array, self._areas.span

        def look_again() -> None:
            if self._wakes.are_in_use:
                do.when(beat[IS_FIRST : IS_FIRST + 1], lambda: self._wakes.record(do, span))
            self._areas.record(do)
            do.each(MEET_AIR, self._arguments, *span)

        do.when(beat[IS_DUE : IS_DUE + 1], look_again)
        do.each(BLOW, self._arguments, *span)
        do.once(KEEP_BEAT, self._arguments)

    def remember(self, frame: Frame) -> Memory:
        if not self._wind.gusts:
            return {}
        phases = (_phases(frame.state) + gusts.phase_rates(self._wind) * frame.after.world.duration) % 1
        return {(cloth.index, _PHASES): phases for cloth in self.cloths}

    def _set_factors(self, air_density: float) -> None:
        areas = self.bench.layout.gathered("point_areas")
        drag, lift = self.values(lambda air: air.drag), self.values(lambda air: air.lift)
        half = air_density * areas / 2
        self._factors.write(
            np.column_stack([drag * half, lift * half, self.values(lambda air: air.tangential), 1 / areas])
        )

    def _flutter_of(self, cloth: Cloth, state: State) -> float:
        """In rad/s, how quickly the air turns a wrinkle as fine as the mesh."""
        world, velocities = self.inputs.world, state.velocities[cloth.part.used_rows]
        passing = steady_wind(cloth.body, world) - velocities[:: len(velocities) // 64 + 1].mean(0)
        speed = math.hypot(*passing) + self._wind.gusts * math.hypot(*self._wind.velocity)
        coefficient = max(np.max(cloth.effect.drag), np.max(np.abs(cloth.effect.lift)))
        return speed * math.sqrt(world.air_density * coefficient / (2 * cloth.density * cloth.spacing)) + 1e-9


def _veered(wind: Vector) -> np.ndarray:
    """A flag that lay exactly in the wind's plane would never leave it, and so never catch the wind."""
    return wind + np.cross(_VEER, wind)


def _phases(state: State) -> np.ndarray:
    """Every cloth keeps the same copy, so that the gusts go on when one of them leaves."""
    return next((kept for (_, name), kept in state.memory.items() if name == _PHASES), gusts.FIRST_PHASES)
