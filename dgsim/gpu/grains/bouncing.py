"""How a grain bounces off a surface."""

import warp as wp

from dgsim.gpu.grains.swarm import PULL, SURFACE, Swarm, step_of, system_row
from dgsim.gpu.launch.arrays import least, most, xyz
from dgsim.gpu.law import SLOWEST_BOUNCE


@wp.func
def with_bounce(
    p: Swarm, i: int, depth: float, bounce: float, normal: wp.vec3, came: wp.vec3, moved: wp.vec3
) -> float:
    """The push that stops it is `depth`. Against the surface it `came` so far by itself, and `moved` in all.

    What its neighbours and gravity add in this step is not given back, or each bounce would be higher.
    """
    step = step_of(p)
    sag = least(wp.dot(xyz(system_row(p, i, PULL)), normal), 0.0) * step * step
    approach, mean = sag - wp.dot(came, normal), 0.5 * (bounce + system_row(p, i, SURFACE)[0])
    if least(least(depth, mean), approach - SLOWEST_BOUNCE * step) > 0.0:
        return most(depth, mean * approach - wp.dot(moved, normal))
    return depth
