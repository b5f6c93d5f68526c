"""Cords: long links along the yarns that only pull. They carry the tension that one pass over triangles cannot."""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, with_w, within, xyz
from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints
from dgsim.gpu.spring import TINY, lengthening, limited, spring

# The length of cloth between the ends, the softness, damping, and the length at the stretch limit.
CordData = wp.types.vector(4, float)


@wp.func
def pull_cord(x: wp.mat44, s: wp.mat44, data: CordData):
    moved = xyz(s[1]) - xyz(s[0])
    chord = xyz(x[1]) - xyz(x[0]) + moved
    length = wp.sqrt(wp.dot(chord, chord) + TINY)
    inverse, mobility = 1.0 / length, x[0, 3] + x[1, 3]
    multiplier = spring(length - data[0], lengthening(chord, moved, inverse), mobility, data[1], data[2])
    multiplier = wp.where(length > data[0], least(multiplier, 0.0), 0.0)
    pull = chord * (inverse * limited(multiplier, length - data[3], mobility))
    return wp.matrix_from_rows(
        with_w(xyz(s[0]) - x[0, 3] * pull, 0.0), with_w(xyz(s[1]) + x[1, 3] * pull, 0.0), wp.vec4(), wp.vec4()
    )


PULL = projection(pull_cord, Constraints, rows=("x", "s"), width=2)
