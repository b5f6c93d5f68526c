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
from dgsim.solver.stiff_solids import SHORTFALLS
from dgsim.solver.structure import FINE, LONGEST_STEP

_REMEDY = "a lower volumeResolution, a softer, denser or more compressible material"
_STIFFEST = (
    2000  # local substeps in one of multigrid, beyond which float32 loses the mass beside the stiffness
)
# The false stretch that each counts as: a dent as deep as the body is large; and a V-cycle that would go
# twice as far as it should, which it does where the body is sharply bent.
_PER_DENT, _PER_MISMATCH = 3.0, 0.03


class SolidGauge:
    def __init__(self, part: Part, flesh: Flesh) -> None:
        self._part, self._flesh = part, flesh
        self.spacing = float(np.percentile(flesh.spacing, FINE))
        self.sag_step, self.tets = LONGEST_STEP, len(flesh.tets)
        self._size = float(np.cbrt(flesh.volumes.sum()))

    def set_material(self, body: Body) -> None:
        self.local_step = Moduli(self._part, self._flesh, body).step()
        self.set_solver(False)

    def set_solver(self, is_multigrid: bool) -> None:
        self.bend_step = self.local_step * (_STIFFEST if is_multigrid else 1)
        self.remedy = (
            _REMEDY if is_multigrid else f"multigrid as its solverMode (with no plasticity), {_REMEDY}"
        )

    def false_stretch(self, state: State, tension: float, easing: Easing | None) -> float:
        """The local solver has none, unless the substeps were too long to carry all of the stiffness."""
        if (shortfalls := state.memory.get((self._part.index, SHORTFALLS))) is not None:
            return float(max(shortfalls * [_PER_DENT / self._size, _PER_MISMATCH]))
        softening = state.memory.get((self._part.index, SOFTENING))
        if softening is None:
            return 0.0
        now, rest = (
            lengths_of(points, self._flesh.tets[:, :2])
            for points in (state.positions[self._part.rows], self._part.shape.points)
        )
        return float(softening[0] * np.percentile(np.abs(now / rest - 1), 95))
