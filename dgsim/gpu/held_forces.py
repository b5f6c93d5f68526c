"""Forces that stay the same through a frame."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Rows, row, set_row
from dgsim.gpu.launch.passes import each


@wp.struct
class HeldForces:
    x: Rows
    s: Rows
    rate: Floats
    newtons: Rows


@wp.func
def bear_force(p: HeldForces, worker: int, i: int) -> None:
    set_row(p.s, i, row(p.s, i) + row(p.newtons, i) * (row(p.x, i)[3] / (p.rate[0] * p.rate[0])))


BEAR_FORCE = each(bear_force)
