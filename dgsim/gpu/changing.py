"""Elastic constraints whose rest state is animated within a frame, or whose load is measured.

Each has the columns of its plain kind, and then its own. A *lag* is the rest value at the frame's start less
that at its end. In their last columns, all but the hinges add up the *loads* that they carry.
"""

import warp as wp

from dgsim.gpu.brace import BraceData, pull_brace
from dgsim.gpu.cord import CordData, pull_cord
from dgsim.gpu.hinge import LAST_ANGLE, HingeData, measure_hinge, turn_hinge
from dgsim.gpu.launch.arrays import most, with_w, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.membrane import MembraneData, Yields, solve_triangle
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import bounded, spring

ChangingHinge = wp.types.vector(9, float)  # 7: the lag. 8: the dropoff.
ChangingCord = wp.types.vector(7, float)  # 5: the lag, as a share of the length. 6: as `HARDEST`.
ChangingMembrane = wp.types.vector(14, float)  # 11-13: the lags of warp, weft and shear
ChangingBrace = wp.types.vector(9, float)  # 5, 6: each arm's lag, as a share of its length. 7, 8: the loads.
CORD_LOADS, BRACE_LOADS, MEMBRANE_LOADS = (7,), (7, 8), (14, 15, 16)
_SOFTEST = wp.constant(1e-3)  # of a hinge's stiffness, when it is flat


@wp.func
def stiffening(error: float, dropoff: float) -> float:
    return most(1.0 + dropoff * (wp.abs(error) / wp.half_pi - 1.0), _SOFTEST)


@wp.func
def bend_changing(x: wp.mat44, s: wp.mat44, data: ChangingHinge, rate: float, remaining: float) -> wp.mat44:
    plain = HingeData(data[0], data[1], data[2], data[3], data[4], data[5], data[6])
    angle, gradients, mobility, change = measure_hinge(x, s, plain)
    fold = angle - data[7] * remaining
    multiplier = spring(fold, change, mobility, data[2] / stiffening(fold, data[8]), data[3], rate)
    multiplier = bounded(multiplier, fold, -data[4], data[4], mobility)
    return turn_hinge(s, gradients, multiplier, wp.vec4(angle, 0.0, 0.0, 0.0))


@wp.func
def pull_changing(x: wp.mat44, s: wp.mat44, data: ChangingCord, rate: float, remaining: float) -> wp.mat44:
    scale = 1.0 + data[5] * remaining
    plain = CordData(data[0] * scale, data[1], data[2], data[3] * scale, data[4])
    return pull_cord(x, s, plain, data[6], rate)


@wp.func
def brace_changing(x: wp.mat44, s: wp.mat44, data: ChangingBrace, rate: float, remaining: float) -> wp.mat44:
    one, other = 1.0 + data[5] * remaining, 1.0 + data[6] * remaining
    plain = BraceData(data[0] / (one * one), data[1] / (other * other), data[2], data[3], data[4])
    moves = pull_brace(x, s, plain, rate)
    return wp.matrix_from_rows(
        with_w(xyz(moves[0]), moves[0, 3] + data[7]),
        with_w(xyz(moves[1]), moves[1, 3] + data[8]),
        moves[2],
        moves[3],
    )


@wp.func
def stretch_changing(
    x: wp.mat44, s: wp.mat44, data: ChangingMembrane, rate: float, remaining: float
) -> wp.mat44:
    plain = MembraneData()
    for column in range(11):
        plain[column] = data[column]
    lags = wp.vec3(data[11], data[12], data[13]) * remaining
    plain[9] = data[9] + most(most(lags[0], lags[1]), 0.0)
    return solve_triangle(x, s, plain, lags, Yields(), False, rate)


BEND = projection(bend_changing, Constraints, rows=("x", "s"), width=4, remember=[LAST_ANGLE])
PULL = projection(pull_changing, Constraints, rows=("x", "s"), width=2, total=CORD_LOADS)
BRACE = projection(brace_changing, Constraints, rows=("x", "s"), width=4, remember=BRACE_LOADS)
STRETCH = projection(stretch_changing, Constraints, rows=("x", "s"), width=3, total=MEMBRANE_LOADS)
