"""The contact pipeline's buffers: filling them before a frame, and reading them after it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import warp as wp

from dgsim.base.errors import SimulationError
from dgsim.gpu import contact
from dgsim.gpu.crossings import ABANDONED, LEAKED, UNWANTED
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.tables import GrowingList
from dgsim.gpu.launch.tally import new_tally, read_totals
from dgsim.gpu.law import TERM_COLUMNS
from dgsim.gpu.points import Points
from dgsim.gpu.pushes import PUSH_COLUMNS
from dgsim.gpu.repulsion import Repulsion
from dgsim.solver.inputs import Body, World
from dgsim.solver.layout import Layout
from dgsim.solver.rules import Rules
from dgsim.solver.state import State
from dgsim.solver.substeps import Distress
from dgsim.solver.surfaces import repulsion_rows
from dgsim.solver.tangles import NO_REGION, outward_signs, overrun, stray_regions
from dgsim.solver.trees import EDGES, FACES, Forest

PAIRS_PER_POINT = 6.0  # that a list has room for at first
MOST_LIST_BYTES = 4 << 30
_REPELLING = contact.FRONT_ONLY | contact.REBOUNDING | contact.LIFTED
_PARTING_SPEED = 0.05  # m/s, of bodies that began closer than their thickness


class ContactBuffers:
    """Lists that come in twos hold points against faces, and edges against edges."""

    def __init__(self, layout: Layout, points: Points, device: torch.device, workers: int) -> None:
        self.layout, self._points, count = layout, points, layout.count + 1
        self.forest, self._device = Forest(layout, device), device

        def new_list(columns: int, share: float) -> GrowingList:
            return GrowingList(columns, int(share * PAIRS_PER_POINT * layout.cloth_count), workers, device)

        def zeros(scalar: type, *shape: int, dtype: Any = None) -> Buffer:
            return Buffer.zeros(shape, scalar, device, dtype)

        self.found, self.pushes = new_list(2, 6), new_list(PUSH_COLUMNS, 0.1)
        self.contacts = [new_list(PUSH_COLUMNS, 1) for _ in range(2)]
        self.suspects = [new_list(2, 2) for _ in range(2)]
        self.crushed = [new_list(PUSH_COLUMNS, 0.25) for _ in range(2)]
        self._steered = [*self.contacts, *self.suspects, *self.crushed, self.pushes, self.found]
        self.hard: list[GrowingList] = []  # of the pairs with that rule, while it is in use
        self._new_hard = functools.partial(new_list, TERM_COLUMNS, 0.25)
        self._rest = np.zeros((count, 4), np.float32)
        self._shared: dict[str, Any] = {
            "rest": zeros(np.float32, count, 4, dtype=wp.vec4),
            "strands": zeros(np.float32, count, 4, dtype=wp.vec4),
            "regions": zeros(np.float32, count, 4, dtype=wp.vec4),
            "rules": zeros(np.int32, len(layout.parts), len(layout.parts)),
            "relations": zeros(np.float32, len(layout.parts), len(layout.parts), 4, dtype=wp.vec4),
            "cushions": zeros(np.float32, len(layout.parts)),
            "tangled": zeros(np.int32, count),
            "crushed": zeros(np.int32, count),
            "heft": zeros(np.float32, count, 4, dtype=wp.vec4),
            "parted": zeros(np.float32, 1),
            "firmness": zeros(np.float32, 1),
            "control": zeros(np.int32, contact.CONTROL_SIZE),
            "loads": new_tally(count, workers, device, width=1),
            "moves": new_tally(count, workers, device),
            "footing": new_tally(2 * layout.cloth_count, workers, device),
            "counts": new_tally(2, workers, device),
        }
        slots = len(self.forest.ids)
        self.piercing: dict[str, Any] = {
            "pierces": zeros(np.int32, slots),
            "outward": Buffer.of(np.ones(slots, np.float32), device),
        }
        self._repelling = {name: zeros(np.float32, count, 4, dtype=wp.vec4) for name in ("widths", "springs")}
        self.lifting: dict[str, Any] = {
            "widths": self._repelling["widths"],
            "nearest": zeros(np.int32, count),
            "distance": zeros(np.float32, count),
        }
        self.zones = {
            "leader": zeros(np.int32, count),
            "stirred": zeros(np.int32, count),
            "sums": zeros(np.float32, count, 4, 4, dtype=wp.mat44),
            "spread": zeros(np.float32, count, 3, 3, dtype=wp.mat33),
            "lift": zeros(np.float32, count),
        }
        self._outward, self._oriented = np.ones(slots, np.float32), set[int]()
        self._point_outward = np.ones(count, np.float32)
        self._has_regions = True
        self._has_strands = any(
            len(part.shape.edges) and not len(part.shape.triangles) for part, _ in layout.solved
        )

    @property
    def _lists(self) -> list[GrowingList]:
        return [*self._steered, *self.hard]

    @functools.cached_property
    def neighbours(self) -> dict[str, Buffer]:
        """The fields of these names in `dgsim.gpu.candidates.Gathering`."""
        solved = self.layout.solved
        links = [np.concatenate([part.shape.edges, part.diagonals]) + part.first for part, _ in solved]
        low, high = np.sort(np.concatenate(links)).T
        ends = np.cumsum(np.bincount(low, minlength=self.layout.cloth_count))
        arrays = {"first_neighbour": np.append(0, ends), "neighbours": np.append(high[low.argsort()], -1)}
        return {name: Buffer.of(ints.astype(np.int32), self._device) for name, ints in arrays.items()}

    def follow_tears(self) -> bool:
        """Returns whether what was recorded still holds."""
        layout = self.layout
        self.forest.follow_tears(layout)
        self._write_rest()
        if self.rules_in_use & _REPELLING:
            for buffer in self._repelling.values():
                layout.hand_down(buffer)
        for number in [number for number in self._oriented if layout.parts[number].room]:
            self._oriented.remove(number)
            self._point_outward[layout.parts[number].rows] = 1
        self._orient_wanted()
        return vars(self).pop("neighbours", None) is None

    def set_rules(self, rules: Rules, bodies: Sequence[Body]) -> None:
        if rules.in_use & _REPELLING:
            for name, rows in repulsion_rows(self.layout, bodies).items():
                self._repelling[name].write(rows)
        self._rules, self.rules_in_use, self._leaky = rules, rules.in_use, rules.leaky
        self.hard = (self.hard or [self._new_hard(), self._new_hard()]) if rules.in_use & contact.HARD else []
        for part, layer in zip(self.layout.parts, rules.layers, strict=True):
            self._rest[part.rows, 3] = layer
        self._write_rest()
        self._set_flags(rules.flags)
        self._shared["relations"].write(rules.relations)
        self._shared["cushions"].write(rules.cushions)
        self._orient_wanted()

    def _write_rest(self) -> None:
        # numpy is several times slower over rows of three.
        for axis, places in enumerate(self.layout.start.T):
            np.subtract(places, places[0], out=self._rest[:-1, axis])
        self._shared["rest"].write(self._rest)

    def _orient_wanted(self) -> None:
        wanted = set(np.flatnonzero((self._rules.flags & contact.OUTWARD).any(0)).tolist())
        for number in wanted - self._oriented:
            self._orient(number)

    def _set_flags(self, flags: np.ndarray) -> None:
        self.forest.set_rules(flags)
        self._shared["rules"].write(flags)

    def set_strands(self, rows: np.ndarray) -> None:
        self._shared["strands"].write(rows)

    def _orient(self, number: int) -> None:
        layout, part = self.layout, self.layout.parts[number]
        slots = self.forest.slots(FACES, part.rows)
        if len(slots):
            cloth = (
                None
                if part.structure
                else np.concatenate([own.whole.shape.points for own, _ in layout.solved])
            )
            self._outward[slots] = outward_signs(layout.start, self.forest.ids[slots], cloth, not part.sheet)
            self._point_outward[self.forest.ids[slots]] = self._outward[slots, None]
        self.piercing["outward"].write(self._outward)
        self._oriented.add(number)
        self._has_regions = True

    def load(self, state: State, elapsed: float, world: World) -> None:
        """`state` is the one from which the frame starts."""
        self._shared["parted"].write(_PARTING_SPEED * elapsed)
        self._shared["firmness"].write(1 - world.contact_softness)
        if self._leaky.any():
            bodies, marks = self._by_body(state.crossed).T
            self._set_flags(self._rules.flags_without_peeling(bodies[marks & ABANDONED != 0]))
        is_tangled = bool((state.crossed[:, 1] & UNWANTED).any())
        if is_tangled or self._has_regions:
            self._shared["regions"].write(self._regions(state if is_tangled else None))
        self._has_regions = is_tangled
        control = np.zeros(contact.CONTROL_SIZE, np.int32)
        places = [contact.MOST_ITERATIONS, contact.TANGLED]
        control[places] = world.contact_iterations, is_tangled
        self._shared["control"].write(control)
        self._shared["counts"].sums.zero_()
        self.piercing["pierces"].write(0)
        for elements in self._lists:
            elements.marks.write(0)

    def _regions(self, state: State | None) -> np.ndarray:
        rows = np.zeros((self.layout.count + 1, 4), np.float32)
        rows[:, 1], rows[:, 2] = NO_REGION, self._point_outward
        if state is not None:
            slots = self.forest.slots(EDGES, slice(0, self.layout.count))
            marks = np.zeros(len(self.forest.ids), np.int32)
            marks[state.crossed[:, 0]] = state.crossed[:, 1]
            rows[:, :2] = stray_regions(self.forest.ids[slots, :2], marks[slots], len(rows))
            # A region's size names it.
            rows[:, 3] = (rows[:, 0] > 0) & np.isin(rows[:, 1], rows[state.pinched, 1])
        return rows

    def crossed(self, before: State | None = None) -> np.ndarray:
        marks = self.piercing["pierces"].read()
        slots = np.flatnonzero(marks)
        found = np.stack([slots, marks[slots]], axis=1).astype(np.int32)
        if before and self._leaky.any():
            edges = self._by_body(found)
            is_overrun = self._leaky & overrun(self._by_body(before.crossed), edges, self._rules.has_balls)
            left = is_overrun[edges[:, 0]] & (edges[:, 1] & LEAKED != 0)
            found[left, 1] = found[left, 1] & ~UNWANTED | ABANDONED
        return found

    def _by_body(self, crossed: np.ndarray) -> np.ndarray:
        """With each edge's body in place of its slot."""
        bodies = self.layout.part_numbers(self.forest.ids[crossed[:, 0], 0])
        return np.column_stack([bodies, crossed[:, 1]])

    def touching(self) -> list[list[GrowingList]]:
        """The lists, in twos, of all pairs that may touch in this interval."""
        return [self.contacts, self.hard]

    def has_overflowed(self) -> bool:
        """Whether pairs were lost, so that the frame is wrong."""
        return any(elements.peak() > elements.capacity for elements in self._lists)

    def grow_lists(self, solver: str) -> None:
        """Afterwards the frame can be done again, with a program that is recorded again."""
        for elements in self._lists:
            if 2 * (peak := elements.peak()) > elements.capacity:
                if elements.bytes_for(3 * peak) > MOST_LIST_BYTES:
                    raise SimulationError(
                        f"{solver} found too many pairs in contact. Keep each thickness below the length of "
                        "its mesh's edges, and look for a jump in the pins or colliders."
                    )
                elements.grow(3 * peak)
        self.clear_sums()

    def clear_sums(self) -> None:
        """A frame that was given up may have left some behind."""
        for name in ("loads", "moves", "footing"):
            self._shared[name].sums.zero_()
        for name in ("heft", "crushed"):
            self._shared[name].write(0)

    def distress(self, substeps: int) -> Distress:
        """Of the last frame."""
        squeezes = read_totals(self._shared["counts"])[contact.SQUEEZES, 0] / contact.COUNTED_AS
        rounds = int(self._shared["control"].read()[contact.ROUNDS])
        return Distress(rounds, float(squeezes) / (substeps * self.layout.cloth_count))

    def has_burst(self) -> bool:
        return bool(self._shared["control"].read()[contact.BURST])

    def condition(self, place: int) -> wp.array:
        return self._shared["control"].array[place : place + 1]

    def steering(self) -> contact.Lists:
        names = (
            "face_contacts edge_contacts face_suspects edge_suspects crushed_faces crushed_edges pushes found"
        )
        lists = {name: elements.struct for name, elements in zip(names.split(), self._steered, strict=True)}
        return bundle(contact.Lists, clock=self._points.clock, control=self._shared["control"], **lists)

    def repulsion(self, **lists: GrowingList) -> Repulsion:
        return bundle(
            Repulsion,
            **{name: elements.struct for name, elements in lists.items()},
            **{name: self._shared[name] for name in ("rest", "parted")},
            **self._repelling,
            start=self.forest.start,
            traits=self._points.traits,
        )

    def arguments(self, **lists: GrowingList) -> contact.Contact:
        points = self._points
        return bundle(
            contact.Contact,
            **{name: elements.struct for name, elements in lists.items()},
            **{name: getattr(points, name) for name in ("x", "s", "traits", "grip", "tack", "rate")},
            **self._shared,
            points=points,
            start=self.forest.start,
            end=self.forest.end,
            has_strands=int(self._has_strands),
            bodies=len(self.layout.parts),
            cloth_count=self.layout.cloth_count,
        )
