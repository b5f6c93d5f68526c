"""The steps that a rigid body needs."""

from __future__ import annotations

import math

from dgsim.solver.easing import Easing
from dgsim.solver.hull import Hull
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Part
from dgsim.solver.state import State
from dgsim.solver.structure import LONGEST_STEP


class RigidGauge:
    """It cannot stretch. What its speed asks for is up to `RigidMotion`."""

    remedy = "an nRigid"
    sag_step, bend_step = LONGEST_STEP, math.inf

    def __init__(self, part: Part, hull: Hull) -> None:
        self.spacing = float(hull.spacing[0])

    def set_material(self, body: Body) -> None:
        pass

    def false_stretch(self, state: State, tension: float, easing: Easing | None) -> float:
        return 0.0
