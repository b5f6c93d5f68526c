"""All particle systems of one solver, as a part of its step."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs
import numpy as np

from dgsim.base.errors import SimulationError
from dgsim.geometry.ordering import spatial_order
from dgsim.gpu.grains.neighbours import CELL_RADII
from dgsim.gpu.grains.piling import STIFFEST
from dgsim.gpu.grains.striking import THE_GROUND
from dgsim.gpu.grains.swarm import STEP
from dgsim.gpu.grains.wall_tree import GROUP
from dgsim.gpu.intervals import FASTEST
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.air_inputs import steady_acceleration, steady_wind
from dgsim.solver.events import Events, identities_of
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.flesh import Flesh
from dgsim.solver.grains.arrays import GrainArrays, elements_of
from dgsim.solver.grains.contacts import Contacts, Seated
from dgsim.solver.grains.emitting import emitted
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.grains.pacing import Crowd, piling_step, speeds_of, strides
from dgsim.solver.grains.rules import any_bounces, any_sticks, meetings
from dgsim.solver.grains.stand_in import StandIn
from dgsim.solver.grains.swarm import Swarm
from dgsim.solver.hull import Hull
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.load_table import Borne, pool_of, table_of
from dgsim.solver.loads import felt_loads
from dgsim.solver.state import Memory, State
from dgsim.solver.structure import EARTH, EFFORT
from dgsim.solver.substeps import MOST_SUBSTEPS
from dgsim.solver.surfaces import HOLD

_LEAST_ROOM = 1024
_LONGEST_PERIOD = 8  # substeps between searches
_SHORTEST_STEP = 1 / 12_000  # s, that speed asks for
_PARTING = 0.5  # of the speed that a grain gains in falling half its radius
_DEBTS = "grain debts"  # [n, 3] m/s, as in `Meeting.debts`


@attrs.frozen
class _System(Seated):
    body: Body
    grains: Grains
    swarm: Swarm  # with those that this step bears
    loads: list[Borne]


class Particles(Feature):
    """On the device, neighbours lie together. That order is made anew from each state."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._parts = [part for part, structure in bench.layout.solved if isinstance(structure, StandIn)]
        self._sizes = (0, 1, 1, 0)
        self._changed = Changes()

    def begin(self, before: Inputs) -> None:
        self._before = before

    def follow_tears(self) -> bool:
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        if not self._parts:
            return None
        layout, self._state, self._inputs = self.bench.layout, state, inputs
        self._gather_systems()
        systems = self._systems
        self._meets = meetings([own.body for own in systems], [inputs.bodies[p.index] for p in layout.parts])
        is_met = self._meets[:, len(systems) :].max(0)
        met = [part for part, chosen in zip(layout.parts, is_met, strict=True) if chosen]
        self.needs_colliders = any(part.structure is None for part in met)
        bodies, piles = (
            [inputs.bodies[part.index] for part in met],
            bool(self._meets[:, : len(systems)].any()),
        )
        stick, bounce = (
            any(own.grains.stickiness for own in systems),
            any(own.grains.bounce for own in systems),
        )
        self._manners = stick or any_sticks(bodies, inputs.world), bounce or any_bounces(bodies, inputs.world)
        self._uses = {
            "piles": piles,
            "sticks": piles and stick,
            "bounces": piles and bounce,
            "reports": any(own.grains.event_speed < math.inf for own in systems),
            "yields": any(part.structure for part in met),
        }
        # These take the grains' pushes at once, and borrow no mass.
        self._must_keep_step = any(isinstance(part.structure, Flesh | Hull) for part in met)
        self._crowd = Crowd(self._joined("positions"), self._joined("velocities"), max(self._radii))
        self._speed, self._straying = speeds_of(self._crowd, layout, state, self._before, inputs)
        self._make_room(elements_of(met))
        self._order: np.ndarray | None = None
        return self._sizes, self._uses, self.needs_colliders

    def _gather_systems(self) -> None:
        inputs, state, first = self._inputs, self._state, 0
        self._systems: list[_System] = []
        self._owing: dict[tuple[int, str], np.ndarray] = {}
        for index in (part.index for part in self._parts):
            before, body, duration = self._before.bodies[index], inputs.bodies[index], inputs.world.duration
            assert isinstance(before.material, Grains) and isinstance(body.material, Grains)
            swarm = Swarm.recalled(state.memory, index, before.material)
            swarm, owing = emitted(swarm, before, body, duration, state.memory, index)
            name = inputs.identities[index][1] if inputs.identities else index
            rows, first = slice(first, first + len(swarm)), first + len(swarm)
            self._systems.append(_System(index, name, rows, body, body.material, swarm, self._loads(index)))
            self._owing |= owing
        self._count, self._radii = first, [own.grains.radius for own in self._systems]
        self._piling_step = min(piling_step(own.grains) for own in self._systems)

    def _loads(self, index: int) -> list[Borne]:
        world, elapsed = self._inputs.world, self._state.elapsed
        earlier = {
            load.key: load.centre for load, _ in felt_loads(self._before.bodies[index], self._before.world)
        }
        return [
            Borne(
                None,
                load,
                weight,
                np.array(earlier.get(load.key, load.centre)),
                elapsed / load.noise.period if load.noise else 0.0,
                world.duration,
            )
            for load, weight in felt_loads(self._inputs.bodies[index], world)
        ]

    def _joined(self, name: str) -> np.ndarray:
        return np.concatenate([getattr(own.swarm, name) for own in self._systems])

    def _make_room(self, elements: np.ndarray) -> None:
        self._borne = [one for own in self._systems for one in own.loads]
        pool, self._starts = pool_of(self._borne, 0)
        wanted = max(1 << (self._count - 1).bit_length(), _LEAST_ROOM), len(self._borne), len(pool)
        room, loads, floats = map(max, wanted, self._sizes)
        if (sizes := (room, loads, floats, len(elements))) != self._sizes:
            self._arrays, self._sizes = GrainArrays(self.bench, len(self._parts), *sizes), sizes
        self._arrays.pool.write(pool, slice(len(pool)))
        self._arrays.elements.write(elements, slice(len(elements)))
        self._arrays.meets.write(self._meets)

    def longest_substep(self) -> float:
        return max(min(self._radii) / (self._speed + 1e-9), _SHORTEST_STEP)

    def fitted_substeps(self, count: int) -> int:
        world = self._inputs.world
        longest = min(self.longest_substep(), self._piling_step)
        least = math.ceil(world.duration * EFFORT[world.quality] / longest - 1e-6)
        if self._must_keep_step:
            least = count
        are_dearer = self._count > self.bench.layout.cloth_count
        self._stride, self._steps = strides(count, least, world.most_substeps or MOST_SUBSTEPS, are_dearer)
        self._dt = world.duration / self._steps
        return self._stride * self._steps

    def load(self, frame: Frame) -> None:
        if self._order is None:
            self._order = spatial_order(self._crowd.positions, GROUP) if self._count else np.arange(0)
            self._places = np.argsort(self._order)
            memory = frame.state.memory if self._uses["piles"] else {}
            contacts = Contacts.recalled(memory, self._systems).renumbered(self._places)
            self._lists = contacts.as_lists(self._count)
        arrays, used = self._arrays, slice(self._count)
        for buffer, values in zip((arrays.lengths, arrays.others, arrays.springs), self._lists, strict=True):
            buffer.write(values, used)
        if self._uses["reports"]:
            arrays.hardest.write(0, used)
        self._load_terms(frame)
        self._load_grains(frame, self._order)

    def _load_terms(self, frame: Frame) -> None:
        arrays, world, dt, radius = self._arrays, frame.after.world, self._dt, min(self._radii)
        period = round(np.clip(radius / (self._straying * dt + 1e-30), 1, _LONGEST_PERIOD))
        arrays.control.write([self._count, 0, period, *self._manners, self._stride, self._steps], slice(STEP))
        self._masses = [
            part.masses(frame.after.bodies[part.index]).sum() for part, _ in self.bench.layout.solved
        ]
        arrays.lightness.write(np.reciprocal(self._masses))
        arrays.scale.write(1 / (CELL_RADII * max(self._radii)))
        # Further substeps leave the springs as they are, or a pile would swell and shrink with the count.
        stiffness = STIFFEST * min(dt * EFFORT[world.quality] / self._piling_step, 1) ** 2
        arrays.terms.write([[stiffness, _PARTING * math.sqrt(EARTH * radius) * dt, 0, 0]])
        rows, items = table_of(self._borne, self._starts, frame.origin)
        arrays.load_rows.write(rows, slice(len(rows)))
        arrays.load_items.write(items, slice(len(items)))
        ends = np.cumsum([len(own.loads) for own in self._systems])
        for number, (own, end) in enumerate(zip(self._systems, ends, strict=True)):
            grains = own.grains
            lightness = math.pi * grains.radius**2 / grains.mass
            values = [
                (*steady_acceleration(own.body, world), world.air_density * grains.air_drag * lightness / 2),
                (*steady_wind(own.body, world), lightness),
                (end - len(own.loads), end, bool(world.ground) and grains.collide, 0),
                (grains.bounce, HOLD * grains.stickiness, min(grains.event_speed, 1e30), 0),
            ]
            arrays.systems.write(values, number)

    def _load_grains(self, frame: Frame, order: np.ndarray) -> None:
        arrays, systems, duration = self._arrays, self._systems, frame.after.world.duration
        numbers = np.repeat(np.arange(len(systems)), [len(own.swarm) for own in systems])[order]
        values = np.array([(own.grains.radius, own.grains.friction, 1 / own.grains.mass) for own in systems])
        radii, frictions, inverse_masses = values.T[:, numbers]
        places = (self._crowd.positions - frame.origin).take(order, axis=0)
        velocities = self._crowd.velocities.take(order, axis=0)
        births = np.maximum(-self._joined("ages")[order] / duration, 0)
        first_substeps = np.ceil(births * self._steps)
        # A grain has come some way by the first substep of its life.
        ahead = velocities * ((first_substeps - births * self._steps) * self._dt)[:, None]
        used = slice(self._count)

        def rows(vectors: np.ndarray, last: np.ndarray | float) -> np.ndarray:
            found = np.empty((self._count, 4), np.float32)
            found[:, :3], found[:, 3] = vectors, last
            return found

        arrays.x.write(rows(places + ahead, radii), used)
        arrays.s.write(rows(velocities * self._dt, 0), used)
        arrays.offset.write(rows(ahead, 0), used)
        if arrays.has_rigids:
            debts = np.zeros((self._count, 3))
            for own in systems:
                kept = frame.state.memory.get((own.index, _DEBTS), debts[:0])
                debts[own.rows][: len(kept)] = kept
            arrays.debts.write(rows(debts[order] * self._dt, 0), used)
        arrays.base.write(rows(places, first_substeps), used)
        arrays.traits.write(np.stack([frictions, self._lists[0], numbers, inverse_masses], axis=1), used)
        arrays.flights.write(np.stack([rows(places, births), rows(velocities, duration)], axis=1), used)

    def record_solve(self, do: Recorder) -> None:
        self._arrays.record_contact(do, **self._uses)

    def record_end(self, do: Recorder) -> None:
        self._arrays.record_end(do, yields=self._uses["yields"])

    def remember(self, frame: Frame) -> Memory:
        arrays, used, memory, living = self._arrays, slice(self._count), dict(self._owing), []
        moves, velocities = self._motion(frame)
        for own in self._systems:
            if (
                not (np.abs(velocities[own.rows]) < FASTEST / 2).all()
                or not np.isfinite(moves[own.rows]).all()
            ):
                raise SimulationError(
                    f"{own.body.name} blew up. Look for an extreme value in its emitters and fields or a "
                    "jump in a collider, and check the scene's scale "
                    f"({frame.after.world.name}.spaceScale)."
                )
            swarm = attrs.evolve(
                own.swarm,
                positions=own.swarm.positions + moves[own.rows],
                velocities=velocities[own.rows],
                ages=own.swarm.ages + frame.after.world.duration,
                radius=np.array([own.grains.radius]),
            )
            living.append(swarm.alive(own.grains))
            memory |= swarm.only(living[-1]).remembered(own.index)
        if arrays.has_rigids:
            debts = arrays.debts.read(used)[self._places, :3] / np.float32(self._dt)
            for own, is_alive in zip(self._systems, living, strict=True):
                memory[own.index, _DEBTS] = debts[own.rows][is_alive]
        if self._uses["piles"]:
            assert self._order is not None
            lists = (buffer.read(used) for buffer in (arrays.lengths, arrays.others, arrays.springs))
            contacts = Contacts.from_lists(*lists).renumbered(self._order)
            memory |= contacts.remembered(self._systems, np.concatenate(living))
        return memory

    def events(self, frame: Frame) -> Iterator[Events]:
        if not self._uses["reports"]:
            return
        arrays, parts = self._arrays, self.bench.layout.parts
        for own in self._systems:
            hardest, struck = (
                a.read(slice(self._count))[self._places[own.rows]] for a in (arrays.hardest, arrays.struck)
            )
            for number in np.unique(struck[hardest[:, 3] > 0]):
                rows = hardest[(struck == number) & (hardest[:, 3] > 0)].astype(float)
                bodies = identities_of(
                    frame.after, own.index, own.index if number == THE_GROUND else parts[number].index
                )
                yield Events("contact", bodies, rows[:, :3] + frame.origin, rows[:, 3])

    def burden(self) -> float:
        if not self._uses["yields"]:
            return 0.0
        bearing = np.unique(self.bench.layout.part_numbers(self._arrays.bearing_points(self._count)))
        load = sum(len(own.swarm) * own.grains.mass for own in self._systems)
        return load / min((self._masses[number] for number in bearing), default=math.inf)

    def _motion(self, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        """How far each grain has come, and its velocity. One that touched nothing takes its free flight."""
        arrays, used = self._arrays, slice(self._count)
        offsets, flights = arrays.offset.read(used), arrays.flights.read(used)
        moves, velocities = offsets[:, :3], arrays.s.read(used)[:, :3] / np.float32(self._dt)
        is_free = offsets[:, 3] == 0
        # In a strong field the two paths may part by more than a grain's size, with a wall between them.
        doubtful = np.flatnonzero(is_free & (arrays.wall_lengths.read(used) > 0))
        is_free[doubtful] = np.linalg.norm(flights[doubtful, 0, :3] - moves[doubtful], axis=1) < min(
            self._radii
        )
        moves[is_free], velocities[is_free] = flights[is_free, 0, :3], flights[is_free, 1, :3]
        return moves.take(self._places, axis=0), velocities.take(self._places, axis=0)
