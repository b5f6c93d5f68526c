"""All that one frame hands to the next."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.solver.substeps import Pace


@attrs.frozen
class State:
    """Arrays are over the cloth's points in the solver's order, and are never written to again."""

    positions: np.ndarray  # [m, 3] float64, so that a scene far from the origin moves as one at it
    velocities: np.ndarray  # [m, 3] float32
    pace: Pace = attrs.Factory(Pace)
    elapsed: float = 0.0  # s since the start
    substeps: int = 0  # that led here from the frame before
    crossings: int = 0  # edges that pass through a face that they should collide with

    @property
    def nbytes(self) -> int:
        return self.positions.nbytes + self.velocities.nbytes
