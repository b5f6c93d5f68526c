"""All pushes and flows that force nodes put on cloth, in one pass."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
import warp as wp

from dgsim.gpu import loads as kernels
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.areas import Areas
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.field_inputs import FieldWeight
from dgsim.solver.force_inputs import CORE, Load
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.inputs import Body, Inputs, World
from dgsim.solver.load_table import Borne, pool_of, table_of
from dgsim.solver.state import Memory, State

_LONGEST_HOLD = 1 / 96  # s, for which a law is kept
_HOLD = 0.5  # radians of the quickest swing, for which it is kept
_DETAIL = 0.25  # of a field's finest detail, that the cloth passes in that time
_SHORTEST_STEP = 1 / 10_000  # s, that a load asks for


def felt_loads(body: Body, world: World) -> list[tuple[Load, float]]:
    """Each load that the body feels, with its weight."""
    scale = (body.effect(FieldWeight) or FieldWeight(1.0)).scale
    return [
        (load, scale if load.is_field else 1.0)
        for load in (*body.effects, *world.effects)
        if isinstance(load, Load) and (scale or not load.is_field)
        if body.is_in(load.groups) and body.is_of(load.kinds)
    ]


class Loading(ClothFeature):
    def effect_on(self, body: Body, world: World) -> list[tuple[Load, float]]:
        return [] if isinstance(body.material, Grains) else felt_loads(body, world)

    def begin(self, before: Inputs) -> None:
        self._before = before

    def prepare(self, inputs: Inputs, state: State) -> object:
        if not (cloths := super().prepare(inputs, state)):
            return None
        self._borne = borne = [one for cloth in self.cloths for one in self._borne_by(cloth, state)]
        if self.changed([(one.bearer.index, one.pooled()) for one in borne]):
            self._fill_pool()
        speeds = {cloth.index: _speed(state.velocities[cloth.part.used_rows]) for cloth in self.cloths}
        self._frequency = max(1e-9, *(_frequency(one, speeds[one.bearer.index]) for one in borne))
        self._passing = max(_passing(one, speeds[one.bearer.index]) for one in borne)
        self._needs_normals = any(drag.normal for one in borne if (drag := one.load.drag))
        return cloths, self._sizes, self._needs_normals

    def follow_tears(self) -> bool:
        if parts := self.torn_parts():
            self._areas.follow_tears(parts, [part.faces for part in parts])
            self._rest_areas.write(self.bench.layout.gathered("point_areas"))
        return True

    def build(self) -> None:
        bench, count = self.bench, self.bench.layout.cloth_count
        parts = [cloth.part for cloth in self.cloths]
        self._areas = Areas(bench, parts, [c.part.faces for c in self.cloths])
        self._beat = Buffer.zeros((2,), np.int32, bench.device)
        self._firsts = Buffer.zeros((len(bench.layout.solved) + 1,), np.int32, bench.device)
        self._felt = Buffer.zeros((count,), np.float32, bench.device)
        self._rest_areas = Buffer.of(bench.layout.gathered("point_areas").astype(np.float32), bench.device)
        self._sizes = 0, 0
        self._fixed = {name: getattr(bench.points, name) for name in ("x", "s", "rate", "clock")} | {
            "beat": self._beat,
            "areas": self._areas.rows,
            "rest_areas": self._rest_areas,
            "bodies": self.cloth_numbers(),
            "firsts": self._firsts,
            "steps": Buffer.zeros((3 * count, 4), np.float32, bench.device, wp.vec4),
            "felt": self._felt,
        }

    def longest_substep(self) -> float:
        return max(2 * _HOLD / self._frequency, _SHORTEST_STEP)

    def tensions(self, state: State) -> Mapping[int, float]:
        felt = self._felt.read()
        return {c.index: float(felt[c.part.used_rows].mean()) * c.density * c.size for c in self.cloths}

    def load(self, frame: Frame) -> None:
        rows, items = table_of(self._borne, self._starts, frame.origin)
        self._rows.write(rows, slice(len(rows)))
        self._items.write(items, slice(len(items)))
        hold = min(_LONGEST_HOLD, _HOLD / self._frequency, _DETAIL / self._passing)
        looks = max(math.ceil(frame.after.world.duration / hold - 1e-6), 1)
        self._beat.write([1, math.ceil(frame.substeps / looks)])

    def record_forces(self, do: Recorder) -> None:
        def look() -> None:
            if self._needs_normals:
                self._areas.record(do)
            do.each(kernels.LOOK_AT_EVEN, self._arguments, self._sizes[0])
            do.each(kernels.LOOK_AT_LOADS, self._arguments, *self._areas.span)

        do.once(kernels.PLAN_LOADS, self._arguments)
        do.when(self._beat.array[kernels.IS_DUE : kernels.IS_DUE + 1], look)
        do.each(kernels.BEAR_LOADS, self._arguments, *self._areas.span)

    def remember(self, frame: Frame) -> Memory:
        """Phases are summed frame by frame, so that a keyed period makes no jump."""
        moving = (one for one in self._borne if one.turns)
        return {_phase_of(one.bearer, one.load): np.array([one.phase + one.turns]) for one in moving}

    def _borne_by(self, cloth: Cloth, state: State) -> list[Borne]:
        earlier = self.effect_on(self._before.bodies[cloth.index], self._before.world)
        centres, found = {load.key: load.centre for load, _ in earlier}, []
        for load, weight in cloth.effect:
            kept = state.memory.get(_phase_of(cloth, load))
            phase = state.elapsed / load.noise.period if load.noise else 0.0
            start = np.array(centres.get(load.key, load.centre))
            duration = self.inputs.world.duration
            found.append(Borne(cloth, load, weight, start, phase if kept is None else kept[0], duration))
        return found

    def _fill_pool(self) -> None:
        layout, device = self.bench.layout, self.bench.device
        pool, self._starts = pool_of(self._borne, layout.cloth_count)
        loads, floats = sizes = max(len(self._borne), self._sizes[0]), max(len(pool), self._sizes[1])
        if sizes != self._sizes:
            self._rows = Buffer.zeros((loads, kernels.LOAD_ROWS, 4), np.float32, device, wp.vec4)
            self._items = Buffer.zeros((loads, kernels.LOAD_ITEMS), np.int32, device)
            self._pool, self._sizes = Buffer.zeros((floats,), np.float32, device), sizes
            even = Buffer.zeros((loads, 4), np.float32, device, wp.vec4)
            table = bundle(kernels.LoadTable, rows=self._rows, items=self._items, pool=self._pool, even=even)
            self._arguments = bundle(kernels.Loads, **self._fixed, table=table)
        self._pool.write(pool, slice(len(pool)))
        counts = {cloth.index: len(cloth.effect) for cloth in self.cloths}
        self._firsts.write(np.cumsum([0, *(counts.get(part.index, 0) for part, _ in layout.solved)]))


def _phase_of(cloth: Cloth, load: Load) -> tuple[int, str]:
    return cloth.index, f"{load.key} phase"


def _speed(velocities: np.ndarray) -> float:
    return float(np.linalg.norm(velocities[:: len(velocities) // 64 + 1], axis=1).max())


def _strength(load: Load) -> float:
    """About the most that its vector reaches."""
    size = math.hypot(*load.vector) + abs(load.swirl.strength if load.swirl else 0)
    if noise := load.noise:
        size += abs(noise.amplitude) * (math.hypot(*noise.direction) if noise.kind == "gust" else 1)
    return size


def _frequency(one: Borne, speed: float) -> float:
    """In rad/s: of a swing through the centre, or of a wrinkle as fine as the mesh that a flow turns."""
    load, cloth, drag = one.load, one.bearer, one.load.drag
    if not drag:
        return math.sqrt(abs(load.inward) / (CORE * load.fade.reach))
    flow = _strength(load)
    rate, past = drag.normal * (flow / cloth.density if drag.is_wind else 1), max(flow, speed) / cloth.spacing
    return min(math.sqrt(rate * past), past)


def _passing(one: Borne, speed: float) -> float:
    """How many of a field's finest details go by in a second."""
    noise, finest = one.load.noise, one.load.fade.reach
    if noise and noise.kind != "gust":
        finest = min(finest, noise.cell)
    if one.load.region:
        finest = min(finest, one.load.region.width)
    moving = speed + float(np.linalg.norm(one.travel)) / one.duration
    return max(moving / finest, one.turns / one.duration, 1e-9)
