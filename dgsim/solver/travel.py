"""How far colliders and pins move against the solved bodies in a frame."""

from __future__ import annotations

import numpy as np

from dgsim.solver.layout import Layout
from dgsim.solver.state import State

_SAMPLES = 64
_APART = 0.5  # of a cloth's size


def travel_of(layout: Layout, state: State, before: np.ndarray, after: np.ndarray, duration: float) -> float:
    """`before` and `after` are the places of the points that follow the inputs."""
    sampled = np.s_[:: len(state.velocities) // _SAMPLES + 1]
    moves = state.velocities[sampled] * duration
    sizes = [part.splitting.size for part in layout.parts if part.torn and part.splitting]
    if sizes and len(after):
        # A piece that has torn off and fallen clear meets none of them, however fast it goes.
        places, both = state.positions[sampled], np.hstack([before.T, after.T])
        outside = np.maximum(both.min(1) - places, places - both.max(1)) - np.abs(moves)
        is_near = outside.max(1) < _APART * max(sizes)
        moves = moves[is_near] if is_near.any() else 0 * moves
    return float(np.abs(after - before - moves.mean(0)).max(initial=0))
