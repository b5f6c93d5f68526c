"""Hinges, cords and triangles whose rest state changes within a frame: by animation, or by yielding.

Each has the columns of its plain kind, and then its own. A *lag* is the rest value at the frame's start less
that at its end, and a *set* is what yielding has added to it. After the columns that they read, cords and
triangles add up the *loads* that they carry.
"""

import warp as wp

from dgsim.gpu.cord import CordData, pull_cord
from dgsim.gpu.hinge import LAST_ANGLE, HingeData, measure_hinge, turn_hinge
from dgsim.gpu.launch.arrays import most, with_w, within, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.membrane import MembraneData, solve_triangle
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import bounded, spring

ChangingHinge = wp.types.vector(11, float)  # 7: the set. 8: the lag. 9: the yield angle. 10: the dropoff.
HINGE_SET = wp.constant(7)
ChangingCord = wp.types.vector(6, float)  # 5: the lag, as a share of the length
# 11-13: the sets of warp, weft and shear. 14-16: their lags. 17: the yield tension times the area.
ChangingMembrane = wp.types.vector(18, float)
MEMBRANE_SETS = (11, 12, 13)
CORD_LOADS, MEMBRANE_LOADS = (6,), (18, 19, 20)
_SOFTEST = wp.constant(1e-3)  # of a hinge's stiffness, when it is flat


@wp.func
def bend_changing(x: wp.mat44, s: wp.mat44, data: ChangingHinge, rate: float, remaining: float) -> wp.mat44:
    plain = HingeData(data[0], data[1], data[2], data[3], data[4], data[5], data[6])
    angle, gradients, mobility, change = measure_hinge(x, s, plain)
    fold = angle - data[8] * remaining
    error = within(fold - data[HINGE_SET], -data[9], data[9])
    stiffening = most(1.0 + data[10] * (wp.abs(error) / wp.half_pi - 1.0), _SOFTEST)
    multiplier = spring(error, change, mobility, data[2] / stiffening, data[3], rate)
    multiplier = bounded(multiplier, fold, -data[4], data[4], mobility)
    kept = wp.where(wp.abs(error) < data[9], data[HINGE_SET], fold - error)
    return turn_hinge(s, gradients, multiplier, wp.vec4(angle, kept, 0.0, 0.0))


@wp.func
def pull_changing(x: wp.mat44, s: wp.mat44, data: ChangingCord, rate: float, remaining: float) -> wp.mat44:
    scale = 1.0 + data[5] * remaining
    return pull_cord(x, s, CordData(data[0] * scale, data[1], data[2], data[3] * scale, data[4]), rate)


@wp.func
def stretch_changing(
    x: wp.mat44, s: wp.mat44, data: ChangingMembrane, rate: float, remaining: float
) -> wp.mat44:
    plain = MembraneData()
    for column in range(11):
        plain[column] = data[column]
    rest = wp.vec3(data[11], data[12], data[13]) + wp.vec3(data[14], data[15], data[16]) * remaining
    plain[9] = data[9] + most(most(data[14], data[15]), 0.0) * remaining
    moves = solve_triangle(x, s, plain, rest, data[17] / (rate * rate), True, rate)
    return wp.matrix_from_rows(
        with_w(xyz(moves[0]), data[11] + moves[0, 3]),
        with_w(xyz(moves[1]), data[12] + moves[1, 3]),
        with_w(xyz(moves[2]), data[13] + moves[2, 3]),
        moves[3],
    )


BEND = projection(bend_changing, Constraints, rows=("x", "s"), width=4, remember=[LAST_ANGLE, HINGE_SET])
PULL = projection(pull_changing, Constraints, rows=("x", "s"), width=2, total=CORD_LOADS)
STRETCH = projection(
    stretch_changing, Constraints, rows=("x", "s"), width=3, remember=MEMBRANE_SETS, total=MEMBRANE_LOADS
)
