"""Hinges, cords and triangles that can also take a set, by the law of `dgsim.gpu.plastic`.

Each has the columns of its kind in `dgsim.gpu.changing`, loads included, and then its own. Yarns only grow,
so the work of a yarn or a cord is its set.
"""

import warp as wp

from dgsim.gpu.changing import CORD_LOADS, MEMBRANE_LOADS, stiffening
from dgsim.gpu.cord import CordData, own_stiffness, pull_cord
from dgsim.gpu.hinge import LAST_ANGLE, HingeData, measure_hinge, turn_hinge
from dgsim.gpu.launch.arrays import most, with_w, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.membrane import MembraneData, solve_triangle
from dgsim.gpu.plastic import flow_share, yielded
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import LIMP, TINY, bounded, spring

YieldingHinge = wp.types.vector(14, float)  # 9: the set. 10: the work. 11-13: yield angle, flow, hardening.
# 8: the pull that giving way has shed, times dt^2. 9: the set. 10-12: yield strain, flow, hardening.
YieldingCord = wp.types.vector(13, float)
# 17-19: the sets of warp, weft and shear. 20: the work of shear. 21-23: their yields. 24: flow.
# 25: hardening. 26, 27: the lags of the sets of warp and weft.
YieldingMembrane = wp.types.vector(28, float)
HINGE_KEPT, MEMBRANE_KEPT = (9, 10), (17, 18, 19, 20)
SET_LAGS = 26, 27
CORD_SHED, CORD_SET = 8, 9
CORD_TOTALS = (*CORD_LOADS, CORD_SHED)


@wp.func
def bend_yielding(x: wp.mat44, s: wp.mat44, data: YieldingHinge, rate: float, remaining: float) -> wp.mat44:
    plain = HingeData(data[0], data[1], data[2], data[3], data[4], data[5], data[6])
    angle, gradients, mobility, change = measure_hinge(x, s, plain)
    fold = angle - data[7] * remaining
    error = fold - data[9]
    compliance = data[2] / stiffening(error, data[8])
    multiplier, flow = yielded(
        spring(error, change, mobility, compliance, data[3], rate),
        error,
        compliance * (rate * rate),
        data[11] + data[13] * data[10],
        flow_share(data[12], data[13], rate),
    )
    multiplier = bounded(multiplier, fold, -data[4], data[4], mobility)
    return turn_hinge(s, gradients, multiplier, wp.vec4(angle, data[9] + flow, data[10] + wp.abs(flow), 0.0))


@wp.func
def pull_yielding(x: wp.mat44, s: wp.mat44, data: YieldingCord, rate: float, remaining: float) -> wp.mat44:
    scale = 1.0 + data[5] * remaining
    length = data[0] * scale
    chord = xyz(x[1]) - xyz(x[0]) + (xyz(s[1]) - xyz(s[0]))
    error = wp.sqrt(wp.dot(chord, chord) + TINY) / (length + TINY) - 1.0 - data[9]
    # The shorter constraints carry what the cord leaves to them, and it carries as much of its own as it can.
    own = own_stiffness(data[1], data[4], rate)
    softness, mobility = rate * rate / own, x[0, 3] + x[1, 3]
    true = softness / most(softness + 0.5 * mobility, mobility + TINY)  # of its strain, as in `spring`
    seen = most(true, 0.5)
    strain = error * (seen + (true - seen) * own / most(data[1], LIMP))
    flow = most(strain - data[10] - data[12] * data[9], 0.0) * flow_share(data[11], data[12], rate)
    plain = CordData(length * (1.0 + data[9] + flow), data[1], data[2], data[3] * scale, data[4])
    moves = pull_cord(x, s, plain, data[6], rate)
    totals = wp.vec4(moves[3, 0], flow * length * own * true / (seen * rate * rate), 0.0, 0.0)
    return wp.matrix_from_rows(with_w(xyz(moves[0]), data[9] + flow), moves[1], moves[2], totals)


@wp.func
def stretch_yielding(
    x: wp.mat44, s: wp.mat44, data: YieldingMembrane, rate: float, remaining: float
) -> wp.mat44:
    plain = MembraneData()
    for column in range(11):
        plain[column] = data[column]
    lags = wp.vec3(data[11], data[12], data[13]) * remaining
    plain[9] = data[9] + most(most(lags[0], lags[1]), 0.0)
    limits = wp.vec3(data[21], data[22], data[23]) + wp.vec3(data[17], data[18], data[20]) * data[25]
    law = with_w(limits, flow_share(data[24], data[25], rate))
    sets = wp.vec3(data[17] + data[26] * remaining, data[18] + data[27] * remaining, data[19])
    moves = solve_triangle(x, s, plain, sets + lags, law, True, rate)
    return wp.matrix_from_rows(
        with_w(xyz(moves[0]), data[17] + moves[0, 3]),
        with_w(xyz(moves[1]), data[18] + moves[1, 3]),
        with_w(xyz(moves[2]), data[19] + moves[2, 3]),
        with_w(xyz(moves[3]), data[20] + wp.abs(moves[2, 3])),
    )


_ROWS = ("x", "s")
BEND = projection(bend_yielding, Constraints, rows=_ROWS, width=4, remember=[LAST_ANGLE, *HINGE_KEPT])
PULL = projection(pull_yielding, Constraints, rows=_ROWS, width=2, remember=[CORD_SET], total=CORD_TOTALS)
STRETCH = projection(
    stretch_yielding, Constraints, rows=_ROWS, width=3, remember=MEMBRANE_KEPT, total=MEMBRANE_LOADS
)
