"""Whether the multigrid solves a cloth. The choice goes by estimated work, so it is alike on any machine."""

from __future__ import annotations

import math

import numpy as np

from dgsim.base.errors import SimulationError
from dgsim.solver.cloth_gauge import hinge_step, local_sag_step
from dgsim.solver.features import Changes
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Layout, Part
from dgsim.solver.material_inputs import Hierarchy, Order, Solving, Tearing
from dgsim.solver.sets import creases, stretches
from dgsim.solver.sheet import Sheet
from dgsim.solver.structure import LONGEST_STEP
from dgsim.solver.tie_inputs import Ties

_FEWEST_POINTS = 5000  # with fewer, a patch is too large a part of the cloth
_COST = 2.2  # of a substep with levels over one without, with a margin
_LONGER_BEND_STEP = 9.0
_WHIPPING = 1.2  # times the least substeps that cloth with levels takes on average
_POINT_LOADS = 3.0  # times the local solver's least substeps, that either solver takes under those


class Choice:
    """For one whole cloth."""

    def __init__(self, part: Part, sheet: Sheet) -> None:
        self._part, self._sheet, self._changed = part, sheet, Changes()

    def takes_multigrid(self, layout: Layout, inputs: Inputs, pinned: np.ndarray) -> bool:
        """`pinned` is over all points."""
        part, body = self._part, inputs.bodies[self._part.index]
        mode = (body.effect(Solving) or Solving()).mode
        tears = bool(body.effect(Tearing) or layout.part_of(part.index).room)
        if mode == "multigrid" and tears:
            raise SimulationError(
                f"{body.name}.solverMode is multigrid, which cannot tear. Make it automatic or local, or "
                f"turn off {body.name}.tearing and any tearable surface constraint on it."
            )
        if mode != "automatic":
            return mode == "multigrid" and len(self._sheet.triangles) > 0
        is_steered = body.effect(Order) or body.effect(Hierarchy)
        if len(part.shape.points) < _FEWEST_POINTS or tears or stretches(body) or is_steered:
            return False
        has_point_loads = _has_point_loads(body, inputs, pinned[part.rows])
        if self._changed("work", body.material, creases(body), has_point_loads):
            sag, bend = local_sag_step(part, self._sheet), hinge_step(part, self._sheet, body)
            local, coarse = (sag / _POINT_LOADS,) * 2 if has_point_loads else (sag, LONGEST_STEP / _WHIPPING)
            self._is_quicker = min(coarse, _LONGER_BEND_STEP * bend) > _COST * min(local, bend)
        return self._is_quicker and len(self._sheet.triangles) > 0


def _has_point_loads(body: Body, inputs: Inputs, pinned: np.ndarray) -> bool:
    """Contact, ties and lone pins act on single points, which no patch is small enough to hold."""
    meets_others = body.surface.collide and (len(inputs.bodies) > 1 or inputs.world.ground is not None)
    is_tied = any(own.effect(Ties) for own in (inputs.world, *inputs.bodies))
    has_few_pins = bool(body.pins) and pinned.sum() < math.sqrt(len(pinned)) / 2
    return bool(body.surface.self_collide or meets_others or is_tied or has_few_pins)
