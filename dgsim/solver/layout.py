"""All bodies of one solver, side by side in one array of points."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np

from dgsim.solver.flesh import build_flesh
from dgsim.solver.inputs import Body, Material, Varying
from dgsim.solver.material_inputs import Coarseness, Rest
from dgsim.solver.rod_inputs import Rod
from dgsim.solver.shape import Shape, build_shape, in_spatial_order, wound_faces
from dgsim.solver.sheet import Sheet, build_sheet
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.strands import build_strands
from dgsim.solver.structure import Structure

_NO_FACES = np.zeros((0, 4), int)


def _sheet(shape: Shape, body: Body) -> Sheet:
    rest, reduced = body.effect(Rest) or Rest(), body.effect(Coarseness)
    return build_sheet(shape, body.topology, rest.pattern_scale, reduced.ratio if reduced else 1.0)


_BUILDERS: dict[type, Callable[[Shape, Body], Structure]] = {
    Material: _sheet,
    Rod: build_strands,
    Solid: build_flesh,
}


@attrs.frozen
class Part:
    index: int  # among the bodies of the inputs
    first: int  # of its points
    shape: Shape
    structure: Structure | None  # a collider has none
    faces: np.ndarray  # [f, 4] on which air and pressure act; a collider has none

    @property
    def sheet(self) -> Sheet | None:
        return self.structure if isinstance(self.structure, Sheet) else None

    def masses(self, body: Body) -> np.ndarray:
        """[points] in kilograms, of a solved body."""
        assert body.material and self.structure
        return self.shape.values(body.material.density) * self.structure.bulk

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + len(self.shape.points))


class Layout:
    """The solved bodies come first, then the colliders, and last one spare point, which fills up blocks.

    `cloth_count` counts the points of all solved bodies: to contact and to forces, they are all cloth.
    """

    def __init__(self, bodies: Sequence[Body]) -> None:
        self.parts: list[Part] = []
        self.count = self.cloth_count = 0
        for index, body in sorted(enumerate(bodies), key=lambda item: item[1].material is None):
            shape = build_shape(body)
            with ThreadPoolExecutor(1) as pool:  # each takes a good part of the set-up
                ordered = pool.submit(in_spatial_order, shape)
                faces = pool.submit(wound_faces, shape, body.topology) if body.material else None
                structure = _BUILDERS[type(body.material)](shape, body) if body.material else None
            self.parts.append(
                Part(index, self.count, ordered.result(), structure, faces.result() if faces else _NO_FACES)
            )
            self.count += len(shape.points)
            self.cloth_count += len(shape.points) if structure else 0
        self.solved = [(part, part.structure) for part in self.parts if part.structure]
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
        found = [(part, getattr(bodies[part.index].material, name)) for part, _ in self.solved]
        return np.concatenate(
            [part.shape.values(np.nan if value is None else value) for part, value in found]
        )

    def masses(self, bodies: Sequence[Body]) -> np.ndarray:
        """[cloth_count] in kilograms."""
        return np.concatenate([part.masses(bodies[part.index]) for part, _ in self.solved])

    def areal_densities(self, bodies: Sequence[Body]) -> np.ndarray:
        """[cloth_count] in kg/m^2: the mass behind each square metre that a load acts on."""
        return self.cloth_values(bodies, "density") * (self.gathered("bulk") / self.gathered("point_areas"))

    def gathered(self, name: str) -> np.ndarray:
        """[cloth_count] an array of the structures."""
        return np.concatenate([getattr(structure, name) for _, structure in self.solved])

    def pin_strengths(self, bodies: Sequence[Body]) -> np.ndarray:
        """[cloth_count] the strongest pin on each point."""
        strengths = np.zeros(self.cloth_count)
        for part, _ in self.solved:
            for pin in bodies[part.index].pins:
                np.maximum.at(strengths, part.first + part.shape.of_input[pin.vertices], pin.strength)
        return strengths
