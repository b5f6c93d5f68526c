"""Carrying on from a state that an edit has outdated. What comes of it is shown, and is never kept."""

from __future__ import annotations

import attrs

from dgsim.geometry.mesh import Mesh, same_polygons
from dgsim.nodes.nucleus.conversion import metres
from dgsim.nodes.nucleus.errands import Errand
from dgsim.nodes.nucleus.node import Nucleus
from dgsim.nodes.nucleus.places import Slot
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.nodes.nucleus.timeline import naming_frame
from dgsim.solver.cast_state import CastState
from dgsim.solver.members import Entrance, Member, Roll
from dgsim.solver.tasks import Task


class Preview:
    """The edit acts as a key on this frame would: bodies keep the rest shapes with which they started."""

    def __init__(self, nucleus: Nucleus, step: int, state: CastState) -> None:
        self.first_step = self.step = step
        self.states = {step: state}  # the last two, since play works a frame ahead
        self._nucleus, self._errand = nucleus, Errand(nucleus)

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
        if not seat or seat.is_solved != member.is_solved:
            return member
        if same_polygons(*(Mesh(body.points, body.topology) for body in (seat.start, member.start))):
            return attrs.evolve(member, start=seat.start, start_key=seat.role[1])
        return self._resampled(member) if member.is_solved else member

    def _resampled(self, member: Member) -> Member:
        """A body whose proxy has changed comes in anew, where it was seen and as it moved."""
        simulation, slot = self._nucleus.simulation, Slot(*member.identity)
        motion = simulation.visible_motion(self.states[self.step], slot)
        if not (motion and simulation.sampler):
            return member
        (points, velocities), setting = motion, simulation.sampler.careers[slot].setting
        if proxy := setting.proxy:
            points, velocities = proxy.driven(points), proxy.driven_velocities(points, velocities)
        points, velocities = (metres(rows, setting.space_scale) for rows in (points, velocities))
        return attrs.evolve(member, entrance=Entrance(points, velocities))
