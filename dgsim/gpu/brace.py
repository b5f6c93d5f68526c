"""Braces: two arms that cross on the bias. They carry the shear that one pass of triangles cannot.

Shear is read from how far the longer arm is stretched, less what both are, which is the yarns' stretch. So a
fold, which only shortens them, is not resisted. The longer arm pulls and the shorter pushes, since pulling
alone would crush the yarns. The push fades where the cloth is folded, or it would iron it flat.
"""

import warp as wp

from dgsim.gpu.cord import HARDEST
from dgsim.gpu.launch.arrays import most, with_w, within, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import LIMP, TINY, lengthening, spring

# For each arm, one over its squared length. Then four times the shear modulus times the area, damping,
# and how much of that stiffness the triangles carry, times dt^2.
BraceData = wp.types.vector(5, float)
_FOLDED = wp.constant(0.1)  # the arms' mean shortening at which the shorter one no longer pushes


@wp.func
def measure_arm(x: wp.mat44, s: wp.mat44, end: int, scale: float) -> tuple[wp.vec3, float, float]:
    """The gradient of its Green strain, that strain, and how much of it arose in this substep."""
    moved = xyz(s[end + 1]) - xyz(s[end])
    chord = xyz(x[end + 1]) - xyz(x[end]) + moved
    return chord * scale, 0.5 * (wp.dot(chord, chord) * scale - 1.0), lengthening(chord, moved, scale)


@wp.func
def pull_brace(x: wp.mat44, s: wp.mat44, data: BraceData, rate: float) -> wp.mat44:
    """Points 0 and 1 end one arm, and 2 and 3 the other.

    Each arm's tension times the area and dt^2 returns beside one of the first two moves.
    """
    g0, strain0, change0 = measure_arm(x, s, 0, data[0])
    g1, strain1, change1 = measure_arm(x, s, 2, data[1])
    is_first, mean = strain0 > strain1, 0.5 * (strain0 + strain1)
    error = most(strain0, strain1) - most(mean, 0.0)
    change = wp.where(is_first, change0, change1) - wp.where(mean > 0.0, 0.5 * (change0 + change1), 0.0)
    pushed = 0.5 * within(1.0 + mean * (1.0 / _FOLDED), 0.0, 1.0)
    mobility = (1.0 - pushed) * most(
        (x[0, 3] + x[1, 3]) * wp.dot(g0, g0), (x[2, 3] + x[3, 3]) * wp.dot(g1, g1)
    )
    stiffness = most(data[2] - data[4] * (rate * rate), LIMP)
    multiplier = spring(error, change, mobility, 1.0 / stiffness, data[3], rate)
    multiplier = wp.where(error > 0.0, within(multiplier, -HARDEST / (mobility + TINY), 0.0), 0.0)
    on0 = multiplier * wp.where(is_first, 1.0 - pushed, -pushed)
    on1 = multiplier * wp.where(is_first, -pushed, 1.0 - pushed)
    return wp.matrix_from_rows(
        with_w(xyz(s[0]) - (x[0, 3] * on0) * g0, -on0),
        with_w(xyz(s[1]) + (x[1, 3] * on0) * g0, -on1),
        with_w(xyz(s[2]) - (x[2, 3] * on1) * g1, 0.0),
        with_w(xyz(s[3]) + (x[3, 3] * on1) * g1, 0.0),
    )


PULL = projection(pull_brace, Constraints, rows=("x", "s"), width=4)
