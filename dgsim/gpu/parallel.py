"""Elastic constraints that all see the same positions, so that their order does not matter.

Each gets an equal share of each of its points' mass, and a point takes the mean of the moves that they ask
for.
"""

import warp as wp

from dgsim.gpu import changing
from dgsim.gpu.changing import HINGE_SET, MEMBRANE_SETS, ChangingCord, ChangingHinge, ChangingMembrane
from dgsim.gpu.hinge import LAST_ANGLE
from dgsim.gpu.launch.arrays import Floats, Rows, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints


@wp.struct
class Sharing:
    x: Rows
    s: Rows
    split: Rows  # x, with the inverse mass that one constraint sees
    sums: Rows
    shares: Floats  # how many constraints each point has


@wp.func
def split_mass(p: Sharing, worker: int, i: int) -> None:
    set_row(p.split, i, with_w(xyz(row(p.x, i)), row(p.x, i)[3] * p.shares[i]))


@wp.func
def take_mean(p: Sharing, worker: int, i: int) -> None:
    if p.shares[i] > 0.0:
        set_row(p.s, i, row(p.s, i) + row(p.sums, i) / p.shares[i])
        set_row(p.sums, i, wp.vec4())


@wp.func
def bend_together(x: wp.mat44, s: wp.mat44, data: ChangingHinge, rate: float, remaining: float) -> wp.mat44:
    return changing.bend_changing(x, s, data, rate, remaining)


@wp.func
def pull_together(x: wp.mat44, s: wp.mat44, data: ChangingCord, rate: float, remaining: float) -> wp.mat44:
    return changing.pull_changing(x, s, data, rate, remaining)


@wp.func
def stretch_together(
    x: wp.mat44, s: wp.mat44, data: ChangingMembrane, rate: float, remaining: float
) -> wp.mat44:
    return changing.stretch_changing(x, s, data, rate, remaining)


SPLIT_MASS = each(split_mass)
TAKE_MEAN = each(take_mean)
_ARRAYS = ("x", "s")
BEND = projection(
    bend_together, Constraints, rows=_ARRAYS, width=4, remember=[LAST_ANGLE, HINGE_SET], into="sums"
)
PULL = projection(pull_together, Constraints, rows=_ARRAYS, width=2, total=changing.CORD_LOADS, into="sums")
STRETCH = projection(
    stretch_together,
    Constraints,
    rows=_ARRAYS,
    width=3,
    remember=MEMBRANE_SETS,
    total=changing.MEMBRANE_LOADS,
    into="sums",
)
