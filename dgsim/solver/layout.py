"""All bodies of one solver, side by side in one array of points."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np

from dgsim.base.content import content_key, same_arrays
from dgsim.geometry.adjacency import edge_keys
from dgsim.gpu.launch.memory import Buffer
from dgsim.solver.flesh import build_flesh
from dgsim.solver.gaps import Gaps
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.grains.stand_in import StandIn
from dgsim.solver.hull import build_hull
from dgsim.solver.inputs import Body, Material, Varying
from dgsim.solver.material_inputs import Coarseness, Rest
from dgsim.solver.rigid_inputs import Rigid
from dgsim.solver.rod_inputs import BROKEN, Rod
from dgsim.solver.shape import Shape, build_shape, in_spatial_order, wound_faces
from dgsim.solver.sheet import Sheet, build_sheet
from dgsim.solver.solid_inputs import Solid
from dgsim.solver.splitting import Splitting
from dgsim.solver.state import Memory
from dgsim.solver.strands import Strands, build_strands
from dgsim.solver.structure import Structure
from dgsim.solver.torn import Torn

_NO_FACES = np.zeros((0, 4), int)


def _sheet(shape: Shape, body: Body) -> Sheet:
    rest, reduced = body.effect(Rest) or Rest(), body.effect(Coarseness)
    return build_sheet(shape, body.topology, rest.pattern_scale, reduced.ratio if reduced else 1.0)


_BUILDERS: dict[type, Callable[[Shape, Body], Structure]] = {
    Material: _sheet,
    Rigid: build_hull,
    Rod: build_strands,
    Solid: build_flesh,
    Grains: StandIn,
}


@attrs.frozen
class Part:
    index: int  # among the bodies of the inputs
    first: int  # of its points
    shape: Shape
    structure: Structure | None  # a collider has none
    faces: np.ndarray  # [f, 4] on which air and pressure act; a collider has none
    # Of a cloth with room to tear. Its own points are followed by copies that tears have made, and then by
    # spare ones, which are in no element, weigh next to nothing and stand still within a frame.
    splitting: Splitting | None = None
    torn: Torn | None = None
    gaps: Gaps | None = None
    _whole: Part | None = None
    _origins: np.ndarray | None = None
    broken: np.ndarray | None = None  # of strands, as `BROKEN`. Those segments are not among the edges.

    @property
    def whole(self) -> Part:
        """As it was built, with neither copies nor spare points."""
        return self._whole or self

    @property
    def origins(self) -> np.ndarray:
        """[points] the point of the whole body that each stands for."""
        return np.arange(len(self.shape.points)) if self._origins is None else self._origins

    @property
    def room(self) -> int:
        return len(self.shape.points) - len(self.whole.shape.points)

    @property
    def used(self) -> int:
        """How many of its points are not spare."""
        return len(self.whole.shape.points) + (len(self.torn.parents) if self.torn else 0)

    def opened(self, wanted: Torn | np.ndarray | None) -> Part:
        """With these tears or breaks, in place of its own."""
        if isinstance(wanted, Torn):
            return self if same_arrays(wanted, self.torn) else self.torn_as(wanted, self.room)
        if content_key(wanted) == content_key(self.torn or self.broken):
            return self
        if isinstance(wanted, np.ndarray):
            return self._broken_at(wanted)
        return self.torn_as(None, self.room) if self.splitting else self.whole

    @property
    def used_rows(self) -> slice:
        return slice(self.first, self.first + self.used)

    @property
    def shares(self) -> np.ndarray:
        """[points] how much each has of its origin's area and mass. A spare one has next to none."""
        if not (self.room and self.sheet and self.whole.sheet):
            return np.ones(len(self.shape.points))
        return self.sheet.point_areas / self.whole.sheet.point_areas[self.origins]

    def with_copies(self, points: np.ndarray) -> np.ndarray:
        """[points] marks these points of the whole body, and all that tears have made of them."""
        is_marked = np.zeros(len(self.shape.points), bool)
        is_marked[points] = True
        is_marked[: self.used] = is_marked[self.origins[: self.used]]
        return is_marked

    def torn_as(self, torn: Torn | None, room: int) -> Part:
        assert self.splitting
        gaps = self.splitting.gaps(torn)
        origins = gaps.origins(room)
        shape, sheet, faces = gaps.laid_out(origins)
        return Part(
            self.index, self.first, shape, sheet, faces, self.splitting, torn, gaps, self.whole, origins
        )

    def _broken_at(self, broken: np.ndarray) -> Part:
        whole, strands = self.whole, self.structure
        assert isinstance(strands, Strands)
        rows = np.flatnonzero(strands.whole_lengths(broken) < strands.lengths)
        gaps = strands.points[[rows, strands.ahead[rows]]].T
        edges = whole.shape.edges[~np.isin(edge_keys(whole.shape.edges), edge_keys(gaps))]
        return attrs.evolve(whole, shape=attrs.evolve(whole.shape, edges=edges), whole=whole, broken=broken)

    @property
    def sheet(self) -> Sheet | None:
        return self.structure if isinstance(self.structure, Sheet) else None

    @property
    def hinges(self) -> np.ndarray:
        """Of a cloth: as `Sheet.hinges`, with -1 throughout those that are cut."""
        assert self.sheet
        hinges = self.sheet.hinges
        return self.gaps.tables.hinges.applied(hinges) if self.gaps else hinges

    @property
    def diagonals(self) -> np.ndarray:
        """As `Structure.diagonals`, after any tears, which never run across a quad."""
        assert self.structure
        sheet = self.sheet
        return (attrs.evolve(sheet, hinges=self.hinges) if sheet else self.structure).diagonals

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
    `rooms` gives each body's room for the points that tears add.
    """

    def __init__(self, bodies: Sequence[Body], rooms: Sequence[int] = ()) -> None:
        parts = []
        self.count = self.cloth_count = 0
        self.version = 0  # rises whenever the parts change
        for index, body in sorted(enumerate(bodies), key=lambda item: item[1].material is None):
            shape = build_shape(body)
            with ThreadPoolExecutor(1) as pool:  # each takes a good part of the set-up
                ordered = pool.submit(in_spatial_order, shape)
                faces = pool.submit(wound_faces, shape, body.topology) if body.material else None
                structure = _BUILDERS[type(body.material)](shape, body) if body.material else None
            part = Part(
                index, self.count, ordered.result(), structure, faces.result() if faces else _NO_FACES
            )
            if rooms and rooms[index] and part.sheet:
                splitting = Splitting(part.shape, part.sheet, part.faces, body.topology)
                part = attrs.evolve(part, splitting=splitting).torn_as(None, rooms[index])
            parts.append(part)
            self.count += len(part.shape.points)
            self.cloth_count += len(part.shape.points) if structure else 0
        self._set_parts(parts)

    def _set_parts(self, parts: list[Part]) -> None:
        self.parts = parts
        self.solved = [(part, part.structure) for part in parts if part.structure]
        self.cloths = [(part, part.sheet) for part in parts if part.sheet]
        self.start = np.concatenate([part.shape.points for part in parts])
        self.version += 1

    def follow_tears(self, memory: Memory) -> bool:
        """Put the bodies as a state has them, in new parts with the same rows. Returns whether any differ."""
        wanted = [
            Torn.recalled(memory, part.index) if part.splitting else memory.get((part.index, BROKEN))
            for part in self.parts
        ]
        parts = [part.opened(own) for part, own in zip(self.parts, wanted, strict=True)]
        if all(map(operator.is_, parts, self.parts)):
            return False
        self._set_parts(parts)
        return True

    def remembered_tears(self) -> Memory:
        kept = [part.torn.remembered(part.index) for part in self.parts if part.torn]
        return {key: values for own in kept for key, values in own.items()}

    def shadow(self, *arrays: np.ndarray) -> None:
        """In each of [cloth_count, ...], give the spare points the values of those that they double."""
        for part, _ in self.cloths:
            for values in arrays if part.room else ():
                values[part.rows][part.used :] = values[part.first + part.origins[part.used :]]

    def hand_down(self, buffer: Buffer) -> None:
        """In [count + 1, ...], give copies and spare points the values of their origins."""
        for part, _ in self.cloths:
            if part.room:
                added = slice(part.whole.rows.stop, part.rows.stop)
                buffer.write(buffer.read(part.whole.rows).take(part.origins[-part.room :], 0), added)

    @property
    def spare(self) -> int:
        return self.count

    def origins(self) -> np.ndarray:
        """[count] as `Part.origins`, among all points."""
        return np.concatenate([part.first + part.origins for part in self.parts])

    def part_of(self, body: int) -> Part:
        return next(part for part in self.parts if part.index == body)

    def part_numbers(self, points: np.ndarray) -> np.ndarray:
        """Which of `parts` holds each point. A solved one has the same number among `solved`."""
        return np.searchsorted([part.first for part in self.parts], points, "right") - 1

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
        """[cloth_count] the strongest pin on each point. Both lips of a tear keep it."""
        strengths = np.zeros(self.cloth_count)
        for part, _ in self.solved:
            for pin in bodies[part.index].pins:
                np.maximum.at(strengths, part.first + part.shape.of_input[pin.vertices], pin.strength)
            if part.torn:
                strengths[part.whole.rows.stop : part.first + part.used] = strengths[
                    part.first + part.torn.parents
                ]
        return strengths
