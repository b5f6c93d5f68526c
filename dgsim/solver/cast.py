"""Stepping a changing set of bodies. Each set has its simulator, and a body takes its state along."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.solver import parting
from dgsim.solver.anchors import Place, holds, with_anchors
from dgsim.solver.cast_state import CastState, Seat
from dgsim.solver.continuing import continued
from dgsim.solver.grains.bursts import with_burst_places
from dgsim.solver.inputs import Body, Identity, Inputs, World
from dgsim.solver.jumps import Jump, Stride, find_jumps
from dgsim.solver.layout import Part
from dgsim.solver.members import Role, Roll
from dgsim.solver.pyro.bursts import with_bursts
from dgsim.solver.pyro.inputs import Pyro
from dgsim.solver.simulator import Simulator
from dgsim.solver.state import PER_POINT, State
from dgsim.solver.torn import first_room, room_for

if TYPE_CHECKING:
    from dgsim.solver.pyro.stepping import Stepper

_SIMULATORS_KEPT = 3  # so that scrubbing across a change builds none again
_NO_ROOMS: Mapping[Role, int] = {}
_FADING = 0.98  # in a frame: so slow that the added sag sets nothing swinging


class Cast:
    """`start` and `step` are pure functions of their arguments. `world` is that of the first frame."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._simulators: dict[tuple[tuple[Role, int], ...], Simulator] = {}  # the last used comes last
        self._gas: Stepper | None = None

    def start(self, roll: Roll) -> CastState:
        state = self._reseated(CastState(), roll)
        if not state.seats:
            return state
        found = parting.start_overlaps(self.simulator(state).layout, roll.inputs, state.solved.positions)
        return attrs.evolve(state, overlaps={roll.members[index].role: own for index, own in found.items()})

    def step(self, state: CastState, before: Roll, after: Roll) -> CastState:
        """The bodies that are in both frames take the step. One that is new in `after` comes in after it."""
        smoke = state.smoke if after.world.effect(Pyro) else None
        earlier = {member.identity: member for member in before.members}
        staying = Roll(after.world, tuple(member for member in after.members if member.identity in earlier))
        # One that changes between being solved and being followed has no path to come by.
        setting_off = tuple(
            attrs.evolve(member, body=earlier[member.identity].body)
            if earlier[member.identity].role == member.role
            else attrs.evolve(member, body=member.past.body if member.past else member.body)
            for member in staying.members
        )
        opening = Roll(before.world, setting_off)
        state = self._joined(state, opening, {own.role: first_room(own) for own in staying.members})
        if after.first:
            solved = continued(state.solved, self.simulator(state).layout, opening, after.first)
            state = attrs.evolve(state, solved=solved)
        roles = [earlier[own.identity].role if own.past else own.role for own in after.members]
        is_same_cast = [own.role for own in before.members] == roles
        on_the_way = [roll.inputs for roll in after.on_the_way if is_same_cast]
        if state.seats:
            state = self._stepped(
                attrs.evolve(state, smoke=smoke), opening.inputs, staying.inputs, on_the_way
            )
            state, smoke = self._without_gaps(self._torn(state, staying), staying), state.smoke
        elif after.world.effect(Pyro):
            starts, last = [member.start for member in staying.members], opening.inputs
            for goal in (*on_the_way, staying.inputs):
                world = with_bursts(_part_of_frame(goal.world, len(on_the_way) + 1, 0), state)
                part = attrs.evolve(goal, world=world)
                smoke, last = self._stepper().step(smoke, state.solved, starts, last, part, None)[0], goal
        return attrs.evolve(self._joined(state, after), smoke=smoke)

    def _stepper(self) -> Stepper:
        from dgsim.solver.pyro.stepping import Stepper  # defining its kernels takes a while

        self._gas = self._gas or Stepper()
        return self._gas

    def simulator(self, state: CastState) -> Simulator:
        """The one whose layout the state has."""
        seats = state.seats.values()
        return self._simulator({seat.role: seat.start for seat in seats}, [seat.room for seat in seats])

    def _simulator(self, starts: Mapping[Role, Body], rooms: Sequence[int]) -> Simulator:
        roles = tuple(zip(starts, rooms, strict=True))
        simulator = self._simulators.pop(roles, None)
        if simulator is None or not simulator.hardware_is_current():
            simulator = None  # free the old ones first
            for old in list(self._simulators)[: 1 - _SIMULATORS_KEPT]:
                del self._simulators[old]
            simulator = Simulator(Inputs(self._world, tuple(starts.values())), rooms=rooms)
        self._simulators[roles] = simulator
        return simulator

    def _stepped(
        self, state: CastState, before: Inputs, after: Inputs, on_the_way: Sequence[Inputs]
    ) -> CastState:
        simulator, solved, identities = self.simulator(state), state.solved, list(state.seats)
        seats = list(state.seats.values())
        places = {seat.index: solved.positions[seat.rows] for seat in seats if seat.is_solved}
        anchors, count = holds(before, after), len(seats)
        movers: list[Identity | Place] = [*identities, *anchors]
        starts = [*before.bodies, *(hold.before for hold in anchors.values())]
        goals = [*after.bodies, *(hold.after for hold in anchors.values())]
        held = [identities.index(h.held) if h.held in identities else None for h in anchors.values()]
        jumps, landed = find_jumps(starts, goals, list(map(state.strides.get, movers)), places, held)
        jumps = {index: jump for index, jump in jumps.items() if index < count}
        if any(body is not first for body, first in zip(landed, starts, strict=True)) or jumps:
            before = attrs.evolve(before, bodies=tuple(landed[:count]))
            before = with_anchors(before, dict(zip(anchors, landed[count:], strict=True)))
            solved = simulator.with_crossings(_carried(solved, seats, jumps), before)
            on_the_way = ()  # those samples lie in mid-jump
        overlaps = {}
        for seat, body in zip(seats, after.bodies, strict=True):
            growth = parting.growth_of(body) * after.world.duration
            if seat.role in state.overlaps and (depths := state.overlaps[seat.role] - growth).max() > 0:
                overlaps[seat.role] = np.maximum(depths, 0)
        goals_in_turn, smoke = [*on_the_way, after], state.smoke
        passed: list[State] = []
        for goal in goals_in_turn:
            bodies = tuple(
                parting.thinned(body, overlaps[seat.role]) if seat.role in overlaps else body
                for seat, body in zip(seats, goal.bodies, strict=True)
            )
            if not passed:
                bodies = tuple(with_burst_places(body, state) for body in bodies)
            world = _part_of_frame(goal.world, len(goals_in_turn), round(state.least_substeps))
            inputs = Inputs(with_bursts(world, state), bodies, goal.identities)
            if world.effect(Pyro):
                firsts = [seat.start for seat in seats]
                smoke, solved = self._stepper().step(smoke, solved, firsts, before, inputs, simulator)
            else:
                solved = simulator.step(solved, before, inputs)
            before = goal
            passed.append(solved)
        events = tuple(events for own in passed for events in own.events)
        return CastState(
            state.seats,
            attrs.evolve(solved, substeps=sum(own.substeps for own in passed), events=events),
            dict(zip(movers, map(Stride.between, landed, goals), strict=True)),
            {identities[index]: jump for index, jump in jumps.items()},
            overlaps,
            _FADING * state.least_substeps,
            _waypoints(state, passed[:-1]),
            smoke=smoke,
        )

    def _torn(self, state: CastState, roll: Roll) -> CastState:
        """Cloth tears between frames, by its tension in the one that led to this state."""
        simulator, seats = self.simulator(state), list(state.seats.values())
        if not (tears := simulator.new_tears(roll.inputs)):
            return state
        rooms = {}
        for index, torn in tears.items():
            splitting = simulator.layout.part_of(index).splitting
            assert splitting
            rooms[seats[index].role] = room_for(seats[index].start, splitting.room_needed(torn))
        state = self._reseated(state, roll, rooms)
        return attrs.evolve(state, solved=self.simulator(state).torn(state.solved, tears, roll.inputs))

    def _without_gaps(self, state: CastState, roll: Roll) -> CastState:
        """Nothing crosses a segment that has just broken."""
        if not (state.solved.crossings and (simulator := self.simulator(state)).follow_tears(state.solved)):
            return state
        return attrs.evolve(state, solved=simulator.with_crossings(state.solved, roll.inputs))

    def _joined(self, last: CastState, roll: Roll, least_rooms: Mapping[Role, int] = _NO_ROOMS) -> CastState:
        """The same as `_reseated`, for a frame after the first."""
        state, known = self._reseated(last, roll, least_rooms), {own.role for own in last.seats.values()}
        new = [seat.index for seat in state.seats.values() if seat.role not in known]
        if not new:
            return state
        overlaps = dict(state.overlaps)
        found = parting.overlaps(self.simulator(state).layout, roll.inputs, state.solved.positions, new)
        for index, depths in found.items():
            role = roll.members[index].role
            overlaps[role] = np.maximum(depths, overlaps.get(role, 0))
        return attrs.evolve(state, overlaps=overlaps)

    def _reseated(
        self, state: CastState, roll: Roll, least_rooms: Mapping[Role, int] = _NO_ROOMS
    ) -> CastState:
        """The state for exactly these bodies, with room to tear. Those that it lacks make their entrance."""
        members = roll.members
        if not any(member.is_solved for member in members):
            return CastState()
        old = {seat.role: seat for seat in state.seats.values()}
        rooms = {
            own.role: max(
                first_room(own), least_rooms.get(own.role, 0), old[own.role].room if own.role in old else 0
            )
            for own in members
        }
        if list(rooms.items()) == [(role, seat.room) for role, seat in old.items()]:
            return state
        simulator = self._simulator({member.role: member.start for member in members}, list(rooms.values()))
        layout = simulator.layout
        positions, velocities = (
            np.zeros((layout.cloth_count, 3)),
            np.zeros((layout.cloth_count, 3), np.float32),
        )
        last, seats, new_index = state.solved, {}, {}
        traces = None if last.traces is None else np.zeros_like(last.traces[:1]).repeat(layout.count + 1, 0)
        for index, member in enumerate(members):
            part, seat = layout.part_of(index), old.get(member.role)
            seats[member.identity] = Seat(
                member.role, member.start, index, part.rows, part.shape.of_input, part.room
            )
            if seat:
                new_index[seat.index] = index
            if seat and traces is not None and last.traces is not None:
                traces[part.rows] = _padded(last.traces[seat.rows], part)
            if seat and member.is_solved:
                positions[part.rows], velocities[part.rows] = (
                    _padded(values[seat.rows], part) for values in (last.positions, last.velocities)
                )
            elif member.is_solved:
                positions[part.rows], velocities[part.rows] = (
                    values[part.shape.source] for values in member.first_motion()
                )
        if any(member.is_solved and member.role in old for member in members):
            memory = {
                (new_index[body], name): _padded(kept, layout.part_of(new_index[body]))
                if name.startswith(PER_POINT)
                else kept
                for (body, name), kept in last.memory.items()
                if body in new_index
            }
            solved = attrs.evolve(
                last, positions=positions, velocities=velocities, traces=traces, memory=memory
            )
        else:
            solved = State(positions, velocities)
        simulator.follow_tears(solved)
        layout.shadow(positions, velocities)
        asked = [member.entrance.substeps for member in members if member.entrance and member.role not in old]
        solved, least = simulator.with_crossings(solved, roll.inputs), max([state.least_substeps, *asked])
        return attrs.evolve(state, seats=seats, solved=solved, least_substeps=least)


def _part_of_frame(world: World, parts: int, least_substeps: int) -> World:
    return attrs.evolve(
        world,
        duration=world.duration / parts,
        least_substeps=-(-max(world.least_substeps, least_substeps) // parts),
        most_substeps=world.most_substeps and max(world.most_substeps // parts, 1),
    )


def _waypoints(began: CastState, passed: Sequence[State]) -> dict[Identity, np.ndarray]:
    return {
        identity: np.array(
            [began.at_vertices(identity, own.positions[seat.rows]) for own in passed], np.float32
        )
        for identity, seat in began.seats.items()
        if passed and seat.is_solved
    }


def _padded(values: np.ndarray, part: Part) -> np.ndarray:
    """With zeros for the spare points that a body has gained."""
    return np.concatenate(
        [values, np.zeros_like(values, shape=(len(part.shape.points) - len(values), *values.shape[1:]))]
    )


def _carried(state: State, seats: Sequence[Seat], jumps: Mapping[int, Jump]) -> State:
    positions, velocities, memory = state.positions.copy(), state.velocities.copy(), dict(state.memory)
    traces = None if state.traces is None else state.traces.copy()
    for index, jump in jumps.items():
        rows = seats[index].rows
        if seats[index].is_solved:
            positions[rows], velocities[rows] = jump.places(positions[rows]), jump.vectors(velocities[rows])
        if traces is not None:
            traces[rows, 1:4] = jump.vectors(traces[rows, 1:4])
    for (body, name), kept in state.memory.items():
        if body in jumps and name.endswith(("places", "vectors")):
            memory[body, name] = (jumps[body].places if name.endswith("places") else jumps[body].vectors)(
                kept
            )
    return attrs.evolve(state, positions=positions, velocities=velocities, traces=traces, memory=memory)
