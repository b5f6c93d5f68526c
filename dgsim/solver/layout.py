"""All bodies of one solver, side by side in one array of points."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np

from dgsim.solver.inputs import Body, Varying
from dgsim.solver.material_inputs import Rest
from dgsim.solver.shape import Shape, build_shape, in_spatial_order, wound_faces
from dgsim.solver.sheet import Sheet, build_sheet

_NO_FACES = np.zeros((0, 4), int)


@attrs.frozen
class Part:
    index: int  # among the bodies of the inputs
    first: int  # of its points
    shape: Shape
    sheet: Sheet | None
    faces: np.ndarray  # [f, 4] on which air and pressure act; a collider has none

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.shape.points))


class Layout:
    """The cloth comes first, then the colliders, and last one spare point, which fills up blocks."""

    def __init__(self, bodies: Sequence[Body]) -> None:
        self.parts: list[Part] = []
        self.count = self.cloth_count = 0
        for index, body in sorted(enumerate(bodies), key=lambda item: item[1].material is None):
            shape = build_shape(body)
            with ThreadPoolExecutor(1) as pool:  # each takes a good part of the set-up
                ordered = pool.submit(in_spatial_order, shape)
                faces = pool.submit(wound_faces, shape, body.topology) if body.material else None
                scale = (body.effect(Rest) or Rest()).pattern_scale
                sheet = None if body.material is None else build_sheet(shape, body.topology, scale)
            self.parts.append(
                Part(index, self.count, ordered.result(), sheet, faces.result() if faces else _NO_FACES)
            )
            self.count += len(shape.points)
            self.cloth_count += len(shape.points) if sheet else 0
        self.cloths = [(part, part.sheet) for part in self.parts if part.sheet]
        self.start = np.concatenate([part.shape.points for part in self.parts])

    @property
    def spare(self) -> int:
        return self.count

    def part_of(self, body: int) -> Part:
        return next(part for part in self.parts if part.index == body)

    def vertices(self, points: np.ndarray) -> np.ndarray:
        """[n, 2] the body and the input vertex of each of our points."""
        bodies = np.concatenate([np.full(len(part.shape.source), part.index) for part in self.parts])
        return np.stack([bodies, np.concatenate([part.shape.source for part in self.parts])], axis=1)[points]

    def values(self, bodies: Sequence[Body], value: Callable[[Body], Varying]) -> np.ndarray:
        """[count] something that each body gives for its points."""
        return np.concatenate([part.shape.values(value(bodies[part.index])) for part in self.parts])

    def cloth_values(self, bodies: Sequence[Body], name: str) -> np.ndarray:
        """[cloth_count] a field of the materials; NaN where it is None."""
        found = [(part, getattr(bodies[part.index].material, name)) for part, _ in self.cloths]
        return np.concatenate(
            [part.shape.values(np.nan if value is None else value) for part, value in found]
        )

    def masses(self, bodies: Sequence[Body]) -> np.ndarray:
        """[cloth_count] in kilograms."""
        return self.cloth_values(bodies, "density") * self.of_sheets("point_areas")

    def of_sheets(self, name: str) -> np.ndarray:
        return np.concatenate([getattr(sheet, name) for _, sheet in self.cloths])

    def pin_strengths(self, bodies: Sequence[Body]) -> np.ndarray:
        """[cloth_count] the strongest pin on each point."""
        strengths = np.zeros(self.cloth_count)
        for part, _ in self.cloths:
            for pin in bodies[part.index].pins:
                np.maximum.at(strengths, part.first + part.shape.of_input[pin.vertices], pin.strength)
        return strengths
