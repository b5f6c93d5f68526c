"""Carrying on from a state that an edit has outdated. What comes of it is shown, and is never kept."""

from __future__ import annotations

import attrs

from dgsim.graph import Node
from dgsim.nodes.nucleus.errands import Errand
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.nodes.nucleus.timeline import naming_frame
from dgsim.solver.cast_state import CastState
from dgsim.solver.members import Member, Roll
from dgsim.solver.tasks import Task


class Preview:
    """The edit acts as a key on this frame would: bodies keep the rest shapes with which they started."""

    def __init__(self, nucleus: Node, step: int, state: CastState) -> None:
        self.first_step = self.step = step
        self.states = {step: state}  # the last two, since play works a frame ahead
        self._errand = Errand(nucleus)

    def advance(self, sampler: Sampler) -> None:
        """By one frame."""

        def task() -> Task:
            return Task(self.states[self.step], *(self._roll(sampler, self.step + later) for later in (0, 1)))

        with naming_frame(sampler.start_frame + self.step + 1):
            state, _ = self._errand.result(self.step, task)
        self.states = {self.step: self.states[self.step], self.step + 1: state}
        self.step += 1

    def _roll(self, sampler: Sampler, step: int) -> Roll:
        roll = sampler.sample(step).roll
        return attrs.evolve(roll, members=tuple(map(self._as_seated, roll.members)))

    def _as_seated(self, member: Member) -> Member:
        seat = self.states[self.step].seats.get(member.identity)
        if not seat or seat.is_solved != member.is_solved or len(seat.of_input) != len(member.body.points):
            return member
        return attrs.evolve(member, start=seat.start, start_key=seat.role[1])
