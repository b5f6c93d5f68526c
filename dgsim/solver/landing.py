"""Carrying the state along with the bodies that jump in a frame, before that frame's step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import attrs

from dgsim.solver.anchors import Place, holds, with_anchors
from dgsim.solver.cast_state import CastState, Seat
from dgsim.solver.inputs import Identity, Inputs
from dgsim.solver.jumps import Jump, Stride, find_jumps
from dgsim.solver.state import State


def landed(state: CastState, before: Inputs, after: Inputs) -> tuple[CastState, Inputs]:
    """The state with this frame's strides and jumps, and `before` once landed: itself if nothing jumps."""
    identities, seats, anchors = list(state.seats), list(state.seats.values()), holds(before, after)
    places = {seat.index: state.solved.positions[seat.rows] for seat in seats if seat.is_solved}
    movers: list[Identity | Place] = [*identities, *anchors]
    starts = [*before.bodies, *(hold.before for hold in anchors.values())]
    goals = [*after.bodies, *(hold.after for hold in anchors.values())]
    held = [identities.index(h.held) if h.held in identities else None for h in anchors.values()]
    jumps, moved = find_jumps(starts, goals, list(map(state.strides.get, movers)), places, held)
    jumps = {index: jump for index, jump in jumps.items() if index < len(seats)}
    if jumps or any(body is not first for body, first in zip(moved, starts, strict=True)):
        before = attrs.evolve(before, bodies=tuple(moved[: len(seats)]))
        before = with_anchors(before, dict(zip(anchors, moved[len(seats) :], strict=True)))
        state = attrs.evolve(state, solved=_carried(state.solved, seats, jumps))
    strides = dict(zip(movers, map(Stride.between, moved, goals), strict=True))
    return attrs.evolve(
        state, strides=strides, jumps={identities[k]: own for k, own in jumps.items()}
    ), before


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
