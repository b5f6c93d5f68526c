"""Cords: long links along the yarns that only pull. They carry tension that one pass of triangles cannot."""

import warp as wp

from dgsim.gpu.launch.arrays import most, with_w, within, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import LIMP, TINY, bounded, lengthening, spring

# The length of cloth between the ends, the stiffness, damping, and the length at the stretch limit. Last,
# the most of that stiffness which the shorter constraints carry, times dt^2.
CordData = wp.types.vector(5, float)
# Of its length, the most that a cord draws in at once. More would drag snagged cloth through its contacts.
HARDEST = wp.constant(0.03)
# What is shorter falls behind before it carries its most. From this share of that on,
_KNEE = wp.constant(0.45)
_SHORTFALL = wp.constant(0.3)  # a cord takes this much of any further stiffness


@wp.func
def own_stiffness(stiffness: float, carried: float, rate: float) -> float:
    shorter = carried * (rate * rate)
    return most(most(stiffness - shorter, _SHORTFALL * (stiffness - _KNEE * shorter)), LIMP)


@wp.func
def pull_cord(x: wp.mat44, s: wp.mat44, data: CordData, hardest: float, rate: float) -> wp.mat44:
    """Its pull times dt^2 returns in the last row."""
    moved = xyz(s[1]) - xyz(s[0])
    chord = xyz(x[1]) - xyz(x[0]) + moved
    length = wp.sqrt(wp.dot(chord, chord) + TINY)
    inverse, mobility = 1.0 / length, x[0, 3] + x[1, 3]
    compliance = 1.0 / own_stiffness(data[1], data[4], rate)
    multiplier = spring(
        length - data[0], lengthening(chord, moved, inverse), mobility, compliance, data[2], rate
    )
    multiplier = wp.where(
        length > data[0], within(multiplier, -hardest * data[0] / (mobility + TINY), 0.0), 0.0
    )
    multiplier = bounded(multiplier, length, 0.0, data[3], mobility)
    pull = chord * (inverse * multiplier)
    return wp.matrix_from_rows(
        with_w(xyz(s[0]) - x[0, 3] * pull, 0.0),
        with_w(xyz(s[1]) + x[1, 3] * pull, 0.0),
        wp.vec4(),
        wp.vec4(-multiplier, 0.0, 0.0, 0.0),
    )


@wp.func
def pull_plain(x: wp.mat44, s: wp.mat44, data: CordData, rate: float) -> wp.mat44:
    return pull_cord(x, s, data, HARDEST, rate)


PULL = projection(pull_plain, Constraints, rows=("x", "s"), width=2)
