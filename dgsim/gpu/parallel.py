"""Elastic constraints that all see the same positions, so that their order does not matter.

Each gets an equal share of each of its points' mass, and a point takes the mean of the moves that they ask
for.
"""

import warp as wp

from dgsim.gpu import yielding
from dgsim.gpu.changing import BRACE_LOADS, MEMBRANE_LOADS, ChangingBrace, brace_changing
from dgsim.gpu.hinge import LAST_ANGLE
from dgsim.gpu.launch.arrays import Floats, Rows, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints
from dgsim.gpu.yielding import YieldingCord, YieldingHinge, YieldingMembrane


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
def bend_together(x: wp.mat44, s: wp.mat44, data: YieldingHinge, rate: float, remaining: float) -> wp.mat44:
    return yielding.bend_yielding(x, s, data, rate, remaining)


@wp.func
def pull_together(x: wp.mat44, s: wp.mat44, data: YieldingCord, rate: float, remaining: float) -> wp.mat44:
    return yielding.pull_yielding(x, s, data, rate, remaining)


@wp.func
def brace_together(x: wp.mat44, s: wp.mat44, data: ChangingBrace, rate: float, remaining: float) -> wp.mat44:
    return brace_changing(x, s, data, rate, remaining)


@wp.func
def stretch_together(
    x: wp.mat44, s: wp.mat44, data: YieldingMembrane, rate: float, remaining: float
) -> wp.mat44:
    return yielding.stretch_yielding(x, s, data, rate, remaining)


SPLIT_MASS = each(split_mass)
TAKE_MEAN = each(take_mean)
_ARRAYS = ("x", "s")
BEND = projection(
    bend_together,
    Constraints,
    rows=_ARRAYS,
    width=4,
    remember=[LAST_ANGLE, *yielding.HINGE_KEPT],
    into="sums",
)
PULL = projection(
    pull_together,
    Constraints,
    rows=_ARRAYS,
    width=2,
    remember=[yielding.CORD_SET],
    total=yielding.CORD_TOTALS,
    into="sums",
)
BRACE = projection(brace_together, Constraints, rows=_ARRAYS, width=4, remember=BRACE_LOADS, into="sums")
STRETCH = projection(
    stretch_together,
    Constraints,
    rows=_ARRAYS,
    width=3,
    remember=yielding.MEMBRANE_KEPT,
    total=MEMBRANE_LOADS,
    into="sums",
)
