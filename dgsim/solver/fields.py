"""Force fields around bodies. They are smooth, so they are looked up only every few substeps."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import get_args

import numpy as np
import warp as wp

from dgsim.geometry.ordering import spatial_order
from dgsim.gpu import fields as kernels
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.field_inputs import FALLOFF_SAMPLES, FieldWeight, PointField, Sides, SurfaceField
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Part
from dgsim.solver.state import State

_LONGEST_LOOK = 1 / 48  # s
_PHASE = 0.3  # radians of the quickest swing in a field, from one look to the next
_TRAVEL = 0.2  # of its reach, that a point moves in that time
_SHORTEST_REACH = 0.002  # m; a shorter field asks for no more substeps than this one
_SAMPLES = 256  # points of each body whose speed is measured

Field = SurfaceField | PointField


class _Pushes:
    """What all fields add to."""

    def __init__(self, bench: Bench) -> None:
        layout, device = bench.layout, bench.device
        self.pushes = Buffer.zeros((layout.cloth_count, 4), np.float32, device, wp.vec4)
        self.weights = Buffer.zeros((layout.cloth_count,), np.float32, device)
        self.control = Buffer.zeros((2,), np.int32, device)
        self.struct = bundle(
            kernels.Pushes,
            points=bench.points,
            places=Buffer.zeros((layout.count, 4), np.float32, device, wp.vec4),
            pushes=self.pushes,
            weights=self.weights,
            control=self.control,
            cloth_count=layout.cloth_count,
        )


class _Source:
    """One field of one body, with a tree over its faces or its points."""

    def __init__(self, bench: Bench, shared: _Pushes, part: Part, kind: type[Field]) -> None:
        self._part, self._cloth_count = part, bench.layout.cloth_count
        self._passes = kernels.OF_SURFACE if kind is SurfaceField else kernels.OF_POINTS
        self._is_surface, shape, device = kind is SurfaceField, part.shape, bench.device
        # The order is the whole cloth's, so that it does not depend on when the tree was built.
        whole = self._elements(part.whole)
        order = spatial_order(part.whole.shape.points[whole].mean(1), kernels.LEAF)
        self._order = np.append(order, np.arange(len(whole), len(self._elements(part))))
        ids = self._elements(part)[self._order] + part.first
        self._ids = Buffer.of(ids.astype(np.int32), device)
        self._leaves = 1 << (math.ceil(len(ids) / kernels.LEAF) - 1).bit_length()

        def rows(count: int) -> Buffer:
            return Buffer.zeros((count, 4), np.float32, device, wp.vec4)

        self._values, self._terms = rows(len(shape.points)), rows(1)
        self._falloff = Buffer.zeros((FALLOFF_SAMPLES,), np.float32, device)
        self.nearest = Buffer.zeros((self._cloth_count,), np.int32, device)
        self._struct = bundle(
            kernels.Source,
            shared=shared.struct,
            ids=self._ids,
            count=len(ids),
            leaves=self._leaves,
            first=part.rows.start,
            last=part.rows.stop,
            values=self._values,
            falloff=self._falloff,
            terms=self._terms,
            nearest=self.nearest,
            **{name: rows(2 * self._leaves) for name in ("low", "high", "centre", "hub", "axis")},
        )
        self.reach = self.frequency = 0.0

    def _elements(self, part: Part) -> np.ndarray:
        shape = part.shape
        return shape.triangles if self._is_surface else np.arange(len(shape.points))[:, None].repeat(3, 1)

    def follow_tears(self, part: Part) -> None:
        """The field must then be set again."""
        self._part = part
        self._ids.write((self._elements(part)[self._order] + part.first).astype(np.int32))

    def set_field(self, field: Field) -> None:
        values = np.zeros((len(self._part.shape.points), 4))
        values[:, 1] = reach = self._part.shape.values(field.reach)
        if isinstance(field, SurfaceField):
            values[:, 0] = self._part.shape.values(field.strength)
            terms, strength = (0.0, 0.0, get_args(Sides).index(field.sides)), np.abs(values[:, 0]).max()
        else:
            within = np.minimum(self._areas.sum(), np.pi * reach**2)
            areas = self._areas[self._part.origins]
            values[:, 0] = areas / np.maximum(within, areas) * self._part.shares
            terms = field.strength, field.own_strength, 0
            strength = max(abs(field.strength), abs(field.own_strength))
        self._values.write(values)
        self._terms.write([[*terms, 0]])
        self._falloff.write(field.falloff)
        reach = self._part.whole.shape.values(field.reach)
        self.reach = max(float(np.median(reach[reach > 0])), _SHORTEST_REACH)
        self.frequency = math.sqrt(strength * np.abs(field.falloff).max() / self.reach)

    @functools.cached_property
    def _areas(self) -> np.ndarray:
        """Of the whole body. A point that is on no face counts as an ordinary one."""
        shape = self._part.whole.shape
        a, b, c = shape.points[shape.triangles.T]
        thirds = np.linalg.norm(np.cross(b - a, c - a), axis=1).repeat(3) / 6
        areas = np.bincount(shape.triangles.ravel(), thirds, len(shape.points))
        return np.where(areas > 0, areas, np.median(areas[areas > 0]) if areas.any() else 1.0)

    def record(self, do: Recorder) -> None:
        fit_leaves, fit_nodes, feel = self._passes
        do.each(fit_leaves, self._struct, self._leaves)
        for level in reversed(range(self._leaves.bit_length() - 1)):
            do.each(fit_nodes, self._struct, 2 << level, 1 << level)
        do.each(feel, self._struct, self._cloth_count)


class Fields(Feature):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._built: dict[tuple[int, type], _Source] = {}
        self._sources: list[_Source] = []
        self._changed = Changes()

    @functools.cached_property
    def _shared(self) -> _Pushes:
        return _Pushes(self.bench)

    def prepare(self, inputs: Inputs, state: State) -> object:
        layout, self._bodies = self.bench.layout, inputs.bodies
        feeling = {part.index for part, _ in layout.solved if _weight(inputs.bodies[part.index])}
        used = [
            (part, field)
            for part in layout.parts
            for field in inputs.bodies[part.index].effects
            if isinstance(field, Field) and _is_felt(field, part, feeling)
        ]
        if not used:
            return None
        if self._changed("weights", list(map(_weight, inputs.bodies))):
            self._weights = layout.values(inputs.bodies, _weight)[: layout.cloth_count]
            self._shared.weights.write(self._weights)
        self._sources = [self._source(part, field) for part, field in used]
        return [(part.index, type(field).__name__) for part, field in used]

    def follow_tears(self) -> bool:
        for place, source in self._built.items():
            if (part := self.bench.layout.part_of(place[0])).room:
                source.follow_tears(part)
                self._changed.forget(str(place))
        return True

    def _source(self, part: Part, field: Field) -> _Source:
        place = part.index, type(field)
        if place not in self._built:
            self._built[place] = _Source(self.bench, self._shared, part, type(field))
        if self._changed(str(place), field):
            self._built[place].set_field(field)
        return self._built[place]

    def longest_substep(self) -> float:
        return _PHASE / max(1e-9, *(source.frequency for source in self._sources))

    def tensions(self, state: State) -> Mapping[int, float]:
        """At most, as if all of the push hung from one side."""
        layout, pushes = self.bench.layout, np.linalg.norm(self._shared.pushes.read(), axis=1)
        loads = pushes * self._weights * layout.areal_densities(self._bodies)
        return {
            part.index: float(loads[part.used_rows].mean() * np.ptp(part.whole.shape.points, axis=0).max())
            for part, _ in layout.solved
        }

    def load(self, frame: Frame) -> None:
        reach = min(source.reach for source in self._sources)
        longest = min(_LONGEST_LOOK, self.longest_substep(), _TRAVEL * reach / (self._speed(frame) + 1e-9))
        looks = math.ceil(frame.after.world.duration / longest - 1e-6)
        self._shared.control.write([0, max(math.ceil(frame.substeps / max(looks, 1)), 1)])
        for source in self._sources:
            source.nearest.write(-1)

    def _speed(self, frame: Frame) -> float:
        """How fast the bodies may move against each other."""
        velocities = [_few(frame.state.velocities)]
        for before, after in zip(frame.before.bodies, frame.after.bodies, strict=True):
            if after.material is None and any(isinstance(effect, Field) for effect in after.effects):
                velocities.append((_few(after.points) - _few(before.points)) / frame.after.world.duration)
        return float(np.linalg.norm(np.ptp(np.concatenate(velocities), axis=0)))

    def record_forces(self, do: Recorder) -> None:
        layout, shared = self.bench.layout, self._shared.struct

        def look() -> None:
            do.each(kernels.PLACE_POINTS, shared, layout.count)
            for source in self._sources:
                source.record(do)

        do.once(kernels.PLAN_LOOK, shared)
        do.when(self._shared.control.array[kernels.DUE : kernels.DUE + 1], look)
        do.each(kernels.ACCELERATE, shared, layout.cloth_count)


def _weight(body: Body) -> float:
    weight = body.effect(FieldWeight)
    return weight.scale if weight else 1.0


def _is_felt(field: Field, part: Part, feeling: set[int]) -> bool:
    others = bool(feeling - {part.index})
    if not part.shape.values(field.reach).any():
        return False
    if isinstance(field, SurfaceField):
        return others and len(part.shape.triangles) > 0
    return bool((others and field.strength) or (part.index in feeling and field.own_strength))


def _few(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _SAMPLES + 1]


FEATURES: tuple[type[Feature], ...] = (Fields,)
