"""The ground plane, and the friction law that all contact shares."""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.points import FALL, GROUND, PLANE, Points

_RISING_SPEED = wp.constant(0.2)  # m/s, of cloth that starts below the ground


@wp.func
def with_friction(normal: wp.vec3, depth: float, moved: wp.vec3, friction: float) -> wp.vec3:
    """The correction that pushes out by `depth`, and takes back as much slip as Coulomb's law allows.

    A clamp, after Macklin et al. 2014, "Unified Particle Physics": unlike a smoothed law, it does not creep.
    """
    slip = moved - wp.dot(moved, normal) * normal
    return normal * depth - slip * least(1.0, friction * depth / wp.sqrt(wp.dot(slip, slip) + 1e-30))


@wp.func
def clearance(p: Points, i: int, place: wp.vec3) -> float:
    """How far a place is above the height at which this point rests on the ground."""
    traits, plane = row(p.traits, i), row(p.world, PLANE)
    if traits[3] * row(p.world, GROUND)[1] == 0.0:
        return 1e30
    return wp.dot(place, xyz(plane)) - plane[3] - traits[0]


@wp.func
def rest_on_ground(p: Points, worker: int, i: int) -> None:
    x, s, normal = row(p.x, i), xyz(row(p.s, i)), xyz(row(p.world, PLANE))
    height = clearance(p, i, xyz(x))
    # Lifting only part of the way keeps the rounding of the height from making the point hop.
    depth = -most(height, most(0.2 * height, -_RISING_SPEED * row(p.world, FALL)[3])) - wp.dot(s, normal)
    if depth > 0.0 and x[3] > 0.0:
        friction = 0.5 * (row(p.traits, i)[1] + row(p.world, GROUND)[0])
        set_row(p.s, i, with_w(s + with_friction(normal, depth, s, friction), 0.0))


REST_ON_GROUND = each(rest_on_ground)
