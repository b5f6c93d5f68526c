"""Whom each particle system meets."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim.solver.grains.inputs import Grains
from dgsim.solver.inputs import Body, World


def meetings(systems: Sequence[Body], bodies: Sequence[Body]) -> np.ndarray:
    """As `Swarm.meets`. `bodies` are in the order of the layout's parts."""
    return np.array(
        [
            [*(_systems_meet(own, other) for other in systems), *(_meets(own, body) for body in bodies)]
            for own in systems
        ],
        np.int32,
    )


def any_sticks(met: Sequence[Body], world: World) -> bool:
    holds = [hold for body in met for hold in (body.surface.stickiness, body.surface.adhesion)]
    return any(map(np.any, holds)) or bool(world.ground and world.ground.stickiness)


def any_bounces(met: Sequence[Body], world: World) -> bool:
    return any(np.any(body.surface.bounce) for body in met) or bool(world.ground and world.ground.bounce)


def _systems_meet(own: Body, other: Body) -> bool:
    assert isinstance(own.material, Grains)
    return own.material.self_collide if own is other else _wants(own, other) and _wants(other, own)


def _meets(system: Body, body: Body) -> bool:
    surface = body.surface
    accepted = surface.accepts if body.material is None else surface.accepted_particles
    is_willing = surface.collide and surface.meets_particles and system.is_in(accepted)
    return is_willing and system.is_of(surface.accepted_kinds) and _wants(system, body)


def _wants(system: Body, other: Body) -> bool:
    assert isinstance(system.material, Grains)
    return system.material.collide and other.is_in(system.material.accepts)
