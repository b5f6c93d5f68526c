"""Stepping a changing set of bodies. Each set has its simulator, and a body takes its state along."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.solver import parting
from dgsim.solver.cast_state import CastState
from dgsim.solver.continuing import continued
from dgsim.solver.grains.bursts import with_burst_places
from dgsim.solver.inputs import Body, Identity, Inputs, World
from dgsim.solver.landing import landed
from dgsim.solver.members import Role, Roll
from dgsim.solver.pyro.bursts import with_bursts
from dgsim.solver.pyro.inputs import Pyro
from dgsim.solver.seating import reseated
from dgsim.solver.simulator import Simulator
from dgsim.solver.state import State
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
        return self._parted(state, roll) if state.seats else state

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
        state = self._stepped(attrs.evolve(state, smoke=smoke), opening, staying, on_the_way)
        if state.seats:
            state = self._without_gaps(self._torn(state, staying), staying)
        return attrs.evolve(self._joined(state, after), smoke=state.smoke)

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
        self, state: CastState, opening: Roll, closing: Roll, on_the_way: Sequence[Inputs]
    ) -> CastState:
        """Smoke takes its steps even while no body is solved."""
        before, after = opening.inputs, closing.inputs
        simulator = self.simulator(state) if state.seats else None
        if simulator:
            state, moved = landed(state, before, after)
            if moved is not before:
                state = attrs.evolve(state, solved=simulator.with_crossings(state.solved, moved))
                before, on_the_way = moved, ()  # those samples lie in mid-jump
        overlaps = _regrown(state, closing)
        starts = [seat.start for seat in state.seats.values()] or [own.start for own in closing.members]
        goals, solved, smoke = [*on_the_way, after], state.solved, state.smoke
        passed: list[State] = []
        for goal in goals:
            bodies = tuple(
                parting.thinned(body, overlaps[own.role]) if own.role in overlaps else body
                for own, body in zip(closing.members, goal.bodies, strict=True)
            )
            if not passed:
                bodies = tuple(with_burst_places(body, state) for body in bodies)
            world = _part_of_frame(goal.world, len(goals), round(state.least_substeps))
            inputs = Inputs(with_bursts(world, state), bodies, goal.identities)
            if world.effect(Pyro):
                smoke, solved = self._stepper().step(smoke, solved, starts, before, inputs, simulator)
            elif simulator:
                solved = simulator.step(solved, before, inputs)
            before = goal
            passed.append(solved)
        events = tuple(events for own in passed for events in own.events)
        return attrs.evolve(
            state,
            solved=attrs.evolve(solved, substeps=sum(own.substeps for own in passed), events=events),
            overlaps=overlaps,
            least_substeps=_FADING * state.least_substeps,
            waypoints=_waypoints(state, passed[:-1]),
            smoke=smoke,
        )

    def _torn(self, state: CastState, roll: Roll) -> CastState:
        """Cloth tears between frames, by its tension in the one that led to this state."""
        simulator, seats = self.simulator(state), list(state.seats.values())
        if not (tears := simulator.new_tears(state.solved, roll.inputs)):
            return state
        rooms = {
            seats[index].role: room_for(seats[index].start, tear.gaps.room_needed)
            for index, tear in tears.items()
        }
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
        return self._parted(state, roll, new) if new else state

    def _parted(self, state: CastState, roll: Roll, new: Sequence[int] = ()) -> CastState:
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
        return reseated(state, roll, simulator)


def _regrown(state: CastState, roll: Roll) -> dict[Role, np.ndarray]:
    """The overlaps that outlast the frame."""
    left = {
        own.role: parting.regrown(state.overlaps[own.role], own.body, roll.world.duration)
        for own in roll.members
        if own.role in state.overlaps
    }
    return {role: depths for role, depths in left.items() if depths.any()}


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
