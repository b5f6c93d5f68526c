"""A pressure that the user gives, and what any pressure asks of the substeps."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from dgsim.geometry.shells import Patches, turned, vector_areas
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.pressure import PRESS, Pressures
from dgsim.solver.air_inputs import Pressure
from dgsim.solver.areas import Areas
from dgsim.solver.cloth_features import Cloth, ClothFeature
from dgsim.solver.features import Frame
from dgsim.solver.inputs import Body, World
from dgsim.solver.layout import Part
from dgsim.solver.state import State

_NEARLY_CLOSED = 0.25  # the area of a patch's holes over its own; a hemisphere has 0.5
_FALSE_STRAIN = 0.05  # that the first attempt at a frame may have; the pacer then measures the real one
_SAMPLES = 500  # faces, whose area tells how far a cloth has grown
SHORTEST_STEP = 1 / 20_000  # s, that pressure asks for


class Skin:
    """Estimates how a pressure strains some rows of `Part.faces`. `area` is that of their largest shell."""

    def __init__(self, part: Part, chosen: np.ndarray, area: float) -> None:
        self._radius = math.sqrt(area / (4 * math.pi))
        self._sample = chosen[:: len(chosen) // _SAMPLES + 1]
        self._rest_area = self._area(part.whole, part.whole.shape.points)

    def tension(self, cloth: Cloth, pascals: float, state: State) -> float:
        """Per length at rest. It is twice a ball's, since a tube's is and a cushion's comes near."""
        area = self._area(cloth.part, state.positions[cloth.part.rows])
        return pascals * self._radius * area / self._rest_area

    def longest_substep(self, cloth: Cloth, pascals: float) -> float:
        """One pass yields to a tension T by about T dt^2 / (density h^2)."""
        material, tension = cloth.body.fabric, pascals * self._radius / 2
        stiffness = min(tension / _FALSE_STRAIN, float(np.max(material.stretch_warp)))
        # Even where the cloth yields, a point must move by far less than a cell in one substep.
        stiffness = max(stiffness, 10 * pascals * cloth.spacing, 1e-9)
        return max(cloth.spacing * math.sqrt(cloth.density / stiffness), SHORTEST_STEP)

    def _area(self, part: Part, points: np.ndarray) -> float:
        return float(np.linalg.norm(vector_areas(points, part.faces[self._sample]), axis=1).sum()) + 1e-30


def inward_faces(patches: Patches) -> np.ndarray:
    """A given pressure pushes outwards on what is nearly closed, and elsewhere along the normals."""
    is_closed = (patches.openings < _NEARLY_CLOSED * patches.areas) & ~patches.are_flat
    return (is_closed & (patches.volumes < 0))[patches.of_face]


class GivenPressure(ClothFeature):
    def effect_on(self, body: Body, world: World) -> Pressure | None:
        pressure = body.effect(Pressure)
        return pressure if pressure and not pressure.leaks else None

    def follow_tears(self) -> bool:
        if parts := self.torn_parts():
            self._areas.follow_tears(parts, self._faces(parts))
        return True

    def build(self) -> None:
        bench, parts, self._inward, self._skins = self.bench, [cloth.part for cloth in self.cloths], {}, {}
        for part in parts:
            patches = Patches(part.whole.shape.points, part.whole.faces)
            self._inward[part.index] = inward_faces(patches)
            self._skins[part.index] = Skin(part, np.arange(len(part.faces)), patches.areas.max(initial=0))
        self._areas = Areas(bench, parts, self._faces(parts))
        self._pascals = Buffer.zeros((bench.layout.cloth_count,), np.float32, bench.device)
        shared = {name: getattr(bench.points, name) for name in ("x", "s", "rate")}
        self._arguments = bundle(Pressures, **shared, areas=self._areas.rows, pascals=self._pascals)

    def longest_substep(self) -> float:
        return min(self._skins[cloth.index].longest_substep(cloth, _highest(cloth)) for cloth in self.cloths)

    def tensions(self, state: State) -> Mapping[int, float]:
        return {c.index: self._skins[c.index].tension(c, _highest(c), state) for c in self.cloths}

    def load(self, frame: Frame) -> None:
        if self.changed([cloth.effect for cloth in self.cloths]):
            self._pascals.write(self.values(lambda pressure: pressure.pascals))

    def record_forces(self, do: Recorder) -> None:
        self._areas.record(do)
        do.each(PRESS, self._arguments, *self._areas.span)

    def _faces(self, parts: Sequence[Part]) -> list[np.ndarray]:
        return [turned(part.faces, self._inward[part.index]) for part in parts]


def _highest(cloth: Cloth) -> float:
    return float(np.abs(cloth.effect.pascals).max())
