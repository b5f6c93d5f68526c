"""A feature that acts on just the solved bodies that have one kind of effect."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import attrs
import numpy as np

from dgsim.gpu.launch.memory import Buffer
from dgsim.solver.features import Bench, Changes, Feature
from dgsim.solver.inputs import Body, Inputs, Material, Varying, World
from dgsim.solver.layout import Part
from dgsim.solver.state import State
from dgsim.solver.strands import Strands
from dgsim.solver.structure import FINE, Structure


@attrs.frozen
class Cloth:
    """One body in one frame."""

    part: Part
    structure: Structure
    body: Body
    effect: Any
    size: float  # m across, at rest
    spacing: float  # m between its points, where they are close

    @property
    def index(self) -> int:
        return self.part.index

    @property
    def density(self) -> float:
        """In kg/m^2."""
        if isinstance(self.body.material, Material):
            return float(np.mean(self.body.material.density))
        return float(self.part.masses(self.body).sum() / self.structure.point_areas.sum())


class ClothFeature(Feature):
    kind: ClassVar[type]

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.cloths: list[Cloth] = []
        self._changed = Changes()
        self._built: list[int] = []
        self._measures: dict[int, tuple[float, float]] = {}

    def prepare(self, inputs: Inputs, state: State) -> object:
        self.inputs = inputs
        self.cloths = [
            Cloth(part, structure, body, effect, *self._measured(part))
            for part, structure in self.bench.layout.solved
            if (effect := self.effect_on(body := inputs.bodies[part.index], inputs.world))
        ]
        if not self.cloths:
            return None
        if (indices := [cloth.index for cloth in self.cloths]) != self._built:
            self._built, self._changed = [], Changes()
            self.build()
            self._built = indices
        return indices

    def follow_tears(self) -> bool:
        return not self.torn_parts()

    def torn_parts(self) -> list[Part]:
        """All that it was built for, if any of them can tear or break. Its values then count as changed."""
        parts = [self.bench.layout.part_of(index) for index in self._built]
        if not any(part.room or isinstance(part.structure, Strands) for part in parts):
            return []
        self._changed.forget("values")
        return parts

    def effect_on(self, body: Body, world: World) -> Any:
        """What becomes `Cloth.effect`. A cloth for which it is None or empty is left alone."""
        return body.effect(self.kind)

    def build(self) -> None:
        """Make what the device needs for `cloths`. It is called again when they are other bodies."""
        raise NotImplementedError

    def changed(self, *values: object) -> bool:
        """Whether these differ from the last, or `build` has been called since."""
        return self._changed("values", *values)

    def cloth_bodies(self) -> list[Body]:
        """All, with or without the effect, in the order of `cloth_numbers`."""
        return [self.inputs.bodies[part.index] for part, _ in self.bench.layout.solved]

    def cloth_numbers(self) -> Buffer:
        """For each point of all cloths, which of them it is in."""
        sizes = [len(part.shape.points) for part, _ in self.bench.layout.solved]
        return Buffer.of(np.arange(len(sizes), dtype=np.int32).repeat(sizes), self.bench.device)

    def values(self, value: Callable[[Any], Varying]) -> np.ndarray:
        """[cloth_count] something that each effect gives for its points, and 0 for the other cloths."""
        found = np.zeros(self.bench.layout.cloth_count)
        for cloth in self.cloths:
            found[cloth.part.rows] = cloth.part.shape.values(value(cloth.effect))
        return found

    def _measured(self, part: Part) -> tuple[float, float]:
        if part.index not in self._measures:
            whole = part.whole
            assert whole.structure
            size = float(np.ptp(whole.shape.points, axis=0).max())
            self._measures[part.index] = size, float(np.percentile(whole.structure.spacing, FINE))
        return self._measures[part.index]
