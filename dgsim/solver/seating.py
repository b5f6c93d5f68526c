"""Moving the bodies' states into another layout, when one joins or leaves or needs room to tear."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

from dgsim.solver.cast_state import CastState, Seat
from dgsim.solver.inner_state import recalled
from dgsim.solver.layout import Layout, Part
from dgsim.solver.members import Roll
from dgsim.solver.simulator import Simulator
from dgsim.solver.state import PER_POINT, State


def reseated(state: CastState, roll: Roll, simulator: Simulator) -> CastState:
    """The state in the layout of the roll's simulator. Bodies that it lacks make their entrance."""
    layout, old, seats = simulator.layout, {seat.role: seat for seat in state.seats.values()}, {}
    for index, member in enumerate(roll.members):
        part = layout.part_of(index)
        seats[member.identity] = Seat(
            member.role, member.start, index, part.rows, part.shape.of_input, part.room
        )
    moves = {old[seat.role]: layout.part_of(seat.index) for seat in seats.values() if seat.role in old}
    solved = _moved(state.solved, moves, layout)
    entering = [member for member in roll.members if member.role not in old]
    for member in (member for member in entering if member.is_solved):
        part = layout.part_of(seats[member.identity].index)
        solved.positions[part.rows], solved.velocities[part.rows] = (
            values[part.shape.source] for values in member.first_motion()
        )
        if member.entrance and (inner := member.entrance.inner):
            solved = recalled(
                solved, part.index, {name: _fitted(name, kept, part) for name, kept in inner.items()}
            )
    simulator.follow_tears(solved)
    layout.shadow(solved.positions, solved.velocities)
    least = max([state.least_substeps, *(member.entrance.substeps for member in entering if member.entrance)])
    solved = simulator.with_crossings(solved, roll.inputs)
    return attrs.evolve(state, seats=seats, solved=solved, least_substeps=least)


def _moved(last: State, moves: Mapping[Seat, Part], layout: Layout) -> State:
    """With new arrays, whose other rows are zero."""
    positions, velocities = np.zeros((layout.cloth_count, 3)), np.zeros((layout.cloth_count, 3), np.float32)
    if not any(seat.is_solved for seat in moves):
        return State(positions, velocities)
    traces = None if last.traces is None else np.zeros_like(last.traces[:1]).repeat(layout.count + 1, 0)
    for seat, part in moves.items():
        if traces is not None and last.traces is not None:
            traces[part.rows] = _padded(last.traces[seat.rows], part)
        if seat.is_solved:
            positions[part.rows] = _padded(last.positions[seat.rows], part)
            velocities[part.rows] = _padded(last.velocities[seat.rows], part)
    parts = {seat.index: part for seat, part in moves.items()}
    memory = {
        (parts[body].index, name): _fitted(name, kept, parts[body])
        for (body, name), kept in last.memory.items()
        if body in parts
    }
    return attrs.evolve(last, positions=positions, velocities=velocities, traces=traces, memory=memory)


def _fitted(name: str, kept: np.ndarray, part: Part) -> np.ndarray:
    return _padded(kept, part) if name.startswith(PER_POINT) else kept


def _padded(values: np.ndarray, part: Part) -> np.ndarray:
    """With zeros for the spare points that a body has gained."""
    return np.concatenate(
        [values, np.zeros_like(values, shape=(len(part.shape.points) - len(values), *values.shape[1:]))]
    )
