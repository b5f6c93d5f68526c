"""The steps that a soft body needs, and its false stretch."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.lengths import lengths_of
from dgsim.solver.easing import Easing
from dgsim.solver.flesh import Flesh
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Part
from dgsim.solver.solid_moduli import Moduli
from dgsim.solver.solids import SOFTENING
from dgsim.solver.state import State
from dgsim.solver.structure import FINE, LONGEST_STEP


class SolidGauge:
    remedy = "a lower volumeResolution, a softer, denser or more compressible material"

    def __init__(self, part: Part, flesh: Flesh) -> None:
        self._part, self._flesh = part, flesh
        self.spacing = float(np.percentile(flesh.spacing, FINE))
        self.sag_step = LONGEST_STEP

    def set_material(self, body: Body) -> None:
        self.bend_step = Moduli(self._part, self._flesh, body).step()

    def false_stretch(self, state: State, tension: float, easing: Easing | None) -> float:
        """There is none, unless the substeps were too long to carry all of the stiffness."""
        softening = state.memory.get((self._part.index, SOFTENING))
        if softening is None:
            return 0.0
        now, rest = (
            lengths_of(points, self._flesh.tets[:, :2])
            for points in (state.positions[self._part.rows], self._part.shape.points)
        )
        return float(softening[0] * np.percentile(np.abs(now / rest - 1), 95))
