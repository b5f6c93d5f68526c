"""A vector pass that breaks the rules, by looping."""

import warp as wp

from dgsim.gpu.launch.vector import projection
from dgsim.gpu.points import Constraints


@wp.func
def halve_until_small(x: wp.mat44, s: wp.mat44, data: wp.vec2) -> wp.mat44:
    size = float(x[0, 0])
    while size > data[0]:
        size *= 0.5
    return s * size


LOOPING = projection(halve_until_small, Constraints, rows=("x", "s"), width=2)
