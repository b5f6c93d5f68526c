"""What a nucleus shows of a particle system. With None, the system shows its own start."""

from __future__ import annotations

import math

from dgsim.geometry.mesh import Mesh
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim.nodes.nucleus.places import Slot
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.nodes.nucleus.timeline import Timeline
from dgsim.solver.cast_state import CastState
from dgsim.solver.grains.inputs import Grains
from dgsim.solver.grains.swarm import Swarm


def is_particles(body: BodyDescription) -> bool:
    return "particles" in body.links


def swarm_of(state: CastState | None, slot: Slot) -> Swarm | None:
    seat = state.seats.get(slot) if state else None
    if not (state and seat and isinstance(seat.start.material, Grains)):
        return None
    return Swarm.recalled(state.solved.memory, seat.index, seat.start.material)


def shown_at(timeline: Timeline, sampler: Sampler, slot: Slot, steps: float) -> Mesh | None:
    whole = math.floor(steps)
    if steps <= sampler.careers[slot].first_step:
        return None
    if (swarm := swarm_of(timeline.state(sampler, whole), slot)) is None:
        return None
    if steps > whole and (later := swarm_of(timeline.state(sampler, whole + 1), slot)) is not None:
        swarm = swarm.towards(later, steps - whole, sampler.sample(whole + 1).roll.world.duration)
    return swarm.mesh(sampler.space_scale)


def shown_in(state: CastState | None, slot: Slot, space_scale: float) -> Mesh | None:
    return None if (swarm := swarm_of(state, slot)) is None else swarm.mesh(space_scale)
