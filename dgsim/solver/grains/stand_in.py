"""The one point that stands for a particle system among the solved bodies."""

from __future__ import annotations

import numpy as np

from dgsim.solver.inputs import Body
from dgsim.solver.shape import Shape


class StandIn:
    bulk = point_areas = spacing = np.ones(1)
    diagonals = np.zeros((0, 2), int)

    def __init__(self, shape: Shape, body: Body) -> None:
        pass
