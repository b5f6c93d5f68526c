"""Emitters that wait for events. It loads no torch."""

from __future__ import annotations

import attrs

from dgsim.base.content import frozen_array
from dgsim.solver.cast_state import CastState
from dgsim.solver.events import burst_places
from dgsim.solver.grains.inputs import Emitter, Grains
from dgsim.solver.inputs import Body


def with_burst_places(body: Body, last: CastState) -> Body:
    """For the first step of a frame: its emitters are told where the frame before had their events."""
    if not isinstance(body.material, Grains):
        return body
    return attrs.evolve(body, effects=tuple(_placed(effect, last) for effect in body.effects))


def _placed(effect: object, last: CastState) -> object:
    if not (isinstance(effect, Emitter) and (burst := effect.burst)):
        return effect
    places = frozen_array(burst_places(last, burst.trigger, burst.spacing), float)
    return attrs.evolve(effect, burst=attrs.evolve(burst, places=places))
