"""The steps that strands need, and their false stretch."""

from __future__ import annotations

import math

import numpy as np

from dgsim.gpu.rod_columns import EXTENSION
from dgsim.solver.easing import Easing
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Part
from dgsim.solver.rod_inputs import BROKEN, Rod
from dgsim.solver.rods import KEPT
from dgsim.solver.state import State
from dgsim.solver.strands import Strands
from dgsim.solver.structure import FINE, LONGEST_STEP

_SAMPLES = 4000  # segments whose stretch is measured, in whole strands
# An implicit step damps as a damping time of its own length does. It may add this share to the material's.
_FALSE_DAMPING = 1 / 3


class RodGauge:
    """A strand is solved whole, so neither its stiffness nor its resolution asks for shorter steps."""

    remedy = "a lower segmentResolution"
    sag_step, bend_step = LONGEST_STEP, math.inf

    def __init__(self, part: Part, strands: Strands) -> None:
        self._part, self._strands = part, strands
        self.spacing = float(np.percentile(strands.spacing, FINE))
        count = len(strands.closed)
        ranks = np.random.default_rng(0).permutation(count)
        is_chosen = ranks <= count * _SAMPLES / len(strands.strand)
        self._rows = np.flatnonzero(is_chosen[strands.strand] & (strands.lengths > 0))
        self._owners = np.unique(strands.strand[self._rows], return_inverse=True)[1]

    def set_material(self, body: Body) -> None:
        assert isinstance(body.material, Rod)
        unnoticed = _FALSE_DAMPING * float(np.min(body.material.damping))
        self.sag_step = min(max(unnoticed, LONGEST_STEP), 2 * LONGEST_STEP)

    def false_stretch(self, state: State, tension: float, easing: Easing | None) -> float:
        """What contact and ties add to the lengths that the solve left, in 95 % of segments and strands."""
        strands, rows = self._strands, self._rows
        if not len(rows):
            return 0.0
        starts, ends = state.positions[self._part.rows][strands.points[[rows, strands.ahead[rows]]]]
        rest, solved = strands.lengths[rows], state.memory[self._part.index, KEPT]
        excess = np.linalg.norm(ends - starts, axis=1) - rest - solved[strands.cells(rows, EXTENSION)][:, 0]
        excess *= strands.whole_lengths(state.memory.get((self._part.index, BROKEN)))[rows] > 0
        whole = np.bincount(self._owners, excess) / np.bincount(self._owners, rest)
        return float(max(np.percentile(excess / rest, 95), np.percentile(whole, 95), 0))
