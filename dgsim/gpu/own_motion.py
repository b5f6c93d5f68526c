"""A cloth's own acceleration, and the share of its velocity that it takes into a frame."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.points import DONE, FALL


@wp.struct
class OwnFalls:
    x: Rows
    s: Rows
    ballast: Floats
    world: Rows
    clock: Ints
    bodies: Ints  # of each point
    falls: Rows  # for each body, what replaces gravity's displacement, and the share of velocity kept


@wp.func
def fall_alone(p: OwnFalls, worker: int, i: int) -> None:
    if row(p.x, i)[3] > 0.0:
        own, lightness = row(p.falls, item(p.bodies, i)), 1.0 - p.ballast[i]
        gravity, s = xyz(row(p.world, FALL)) * lightness, xyz(row(p.s, i))
        if item(p.clock, DONE) == 0 and own[3] < 1.0:
            s = (s - gravity) * own[3] + gravity
        set_row(p.s, i, with_w(s + (xyz(own) * lightness - gravity), 0.0))


FALL_ALONE = each(fall_alone)
