"""A given pressure on each point's area."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Rows, row, set_row
from dgsim.gpu.launch.passes import each


@wp.struct
class Pressures:
    x: Rows
    s: Rows
    rate: Floats
    areas: Rows
    pascals: Floats


@wp.func
def press(p: Pressures, worker: int, i: int) -> None:
    reach = p.pascals[i] * row(p.x, i)[3] / (p.rate[0] * p.rate[0])
    set_row(p.s, i, row(p.s, i) + row(p.areas, i) * reach)
    set_row(p.areas, i, wp.vec4())


PRESS = each(press)
