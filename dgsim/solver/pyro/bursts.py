"""Sources that wait for events."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from dgsim.solver.cast_state import CastState
from dgsim.solver.events import burst_places
from dgsim.solver.inputs import World
from dgsim.solver.pyro.inputs import Pyro, Source

_MOST = 64  # of one source in a frame


def with_bursts(world: World, last: CastState) -> World:
    """In place of each source that has a trigger, one wherever the frame before had such events."""
    pyro = world.effect(Pyro)
    if not (pyro and any(source.trigger for source in pyro.sources)):
        return world
    placed = attrs.evolve(
        pyro, sources=tuple(own for source in pyro.sources for own in _placed(source, last))
    )
    return attrs.evolve(world, effects=tuple(placed if own is pyro else own for own in world.effects))


def _placed(source: Source, last: CastState) -> Iterator[Source]:
    """Events closer than its width count as one, so that a finer mesh gives no more smoke."""
    if not source.trigger:
        yield source
        return
    means = burst_places(last, source.trigger, 2 * np.linalg.norm(source.axes, axis=1).max())
    for x, y, z in means[:: max(-(-len(means) // _MOST), 1)].tolist():
        yield attrs.evolve(source, centre=(x, y, z), trigger=None)
