"""The links that ties would have by now, for bodies that go on from a cache."""

from __future__ import annotations

from collections.abc import Collection

import attrs
import numpy as np

from dgsim.solver.inputs import Inputs
from dgsim.solver.layout import Layout
from dgsim.solver.members import Roll
from dgsim.solver.placing import Placing
from dgsim.solver.state import Memory, State


def continued(state: State, layout: Layout, roll: Roll, first: Roll) -> State:
    """`roll` is where the frame starts, and `first` the frame in which its members with a past began."""
    pasts = {index: own.past for index, own in enumerate(roll.members) if own.past}
    elapsed = max(past.elapsed for past in pasts.values())
    # One with an inner state has brought its links along.
    unlinked = [
        k for k, own in enumerate(roll.members) if own.past and not (own.entrance and own.entrance.inner)
    ]
    began = {member.identity: member.body for member in first.members}
    positions, bodies = state.positions.copy(), []
    for index, member in enumerate(roll.members):
        bodies.append(member.start if member.is_solved else began.get(member.identity, member.start))
        if member.is_solved:
            part, start = layout.part_of(index), pasts[index].first_positions if index in pasts else None
            positions[part.rows] = (member.start.points if start is None else start)[part.shape.source]
    then = Inputs(first.world, tuple(bodies), roll.inputs.identities)
    memory = {**state.memory, **_aged(layout, then, State(positions, state.velocities), unlinked, 0.0)}
    # Ageing them where the bodies are now shuts seams, and breaks what has come apart.
    memory |= _aged(layout, roll.inputs, attrs.evolve(state, memory=memory), unlinked, elapsed)
    return attrs.evolve(state, memory=memory, elapsed=max(state.elapsed, elapsed))


def _aged(layout: Layout, inputs: Inputs, state: State, bodies: Collection[int], duration: float) -> Memory:
    """Links that slide, or are made anew in each frame, belong where the bodies are now."""
    placing = Placing(layout)
    placing.place(inputs, inputs, state)
    memory = {key: grip for key, grip in placing.grips.items() if key[0] in bodies}
    for bond in (placed.bond for placed in placing.placed):
        is_fixed = not (bond.tie.slides or bond.tie.relinks)
        if is_fixed and any(end.index in bodies for end in bond.ends):
            memory |= bond.remember(duration, bond.ends, {}, np.zeros(len(bond.links), bool))
    return memory
