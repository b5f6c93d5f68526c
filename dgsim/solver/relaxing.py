"""Letting bodies settle while all their inputs stand still."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.solver.cast import Cast
from dgsim.solver.cast_state import CastState
from dgsim.solver.members import Roll

RESTING_SPEED = 0.005  # m/s
_QUIET_FRAMES = 6  # in a row, so that the turning point of a swing is not taken for rest


def relax(roll: Roll, most_frames: int) -> tuple[CastState, float]:
    """The settled state, and the speed in m/s that 95 % of its points stayed under in the last frames.

    This is kinetic damping: all motion is stopped whenever it has passed its peak, so that a swing ends
    near its lowest place and a fall is not slowed.
    """
    cast = Cast(roll.world)
    state, energy, speeds = cast.start(roll), 0.0, []
    for _ in range(most_frames):
        last, state = state, cast.step(state, roll, roll)
        # Fewer substeps let cloth sag and more pull it back, so a count that may fall keeps it bouncing.
        world = attrs.evolve(roll.world, least_substeps=state.solved.substeps)
        roll = attrs.evolve(roll, world=world)
        moves = np.linalg.norm(state.solved.positions - last.solved.positions, axis=1)
        speeds.append(float(np.percentile(moves, 95)) / roll.world.duration)
        if len(speeds) >= _QUIET_FRAMES and max(speeds[-_QUIET_FRAMES:]) < RESTING_SPEED:
            break
        velocities = state.solved.velocities
        last_energy, energy = energy, float(np.square(velocities, dtype=np.float64).sum())
        if energy < last_energy:
            state = attrs.evolve(state, solved=attrs.evolve(state.solved, velocities=0 * velocities))
            energy = 0.0
    return state, max(speeds[-_QUIET_FRAMES:], default=0.0)
