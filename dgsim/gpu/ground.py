"""The ground plane."""

import warp as wp

from dgsim.gpu.launch.arrays import marks_at, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.law import HOLDING_RANGE, Terms, contact_push, frequency_of
from dgsim.gpu.points import EVERYTHING, FALL, GROUND, PLANE, Points

_RISING_SPEED = wp.constant(0.2)  # m/s, of cloth that starts below the ground


@wp.func
def clearance(p: Points, i: int, place: wp.vec3) -> float:
    """How far a place is above the height at which this point rests on the ground."""
    traits, plane = row(p.traits, i), row(p.world, PLANE)
    if traits[3] * row(p.world, GROUND)[0] == 0.0 or marks_at(p.marks, i)[2] == EVERYTHING:
        return 1e30
    return wp.dot(place, xyz(plane)) - plane[3] - traits[0]


@wp.func
def meet_ground(p: Points, i: int, holds: float) -> None:
    """`holds` is 0 where the ground has already had its one chance in this substep to hold the point."""
    x, s, normal = row(p.x, i), xyz(row(p.s, i)), xyz(row(p.world, PLANE))
    height, gap, rise = clearance(p, i, xyz(x)), row(p.traits, i)[0], wp.dot(s, normal)
    if (height > HOLDING_RANGE * gap and height + rise > 0.0) or x[3] == 0.0:
        return
    ground, grip, tack = row(p.world, GROUND), row(p.grip, i), row(p.tack, i)
    sliding, static, bounce = (
        0.5 * (grip[0] + ground[1]),
        0.5 * (grip[1] + ground[1]),
        0.5 * (grip[2] + ground[2]),
    )
    stickiness = (tack[1] + ground[3]) * holds
    adhesion = tack[0] * holds + stickiness
    # Heights are measured from the point, so that its small rise is not rounded away.
    terms = Terms(
        0.0, -height, sliding, static, bounce, adhesion, stickiness, frequency_of(grip[3]), 1.0, 0.0, 0.0
    )
    # Lifting only part of the way keeps the rounding of the height from making the point hop.
    allowed = -most(height, most(0.2 * height, -_RISING_SPEED * row(p.world, FALL)[3]))
    _, push = contact_push(normal, s, height < HOLDING_RANGE * gap, 0.0, rise, allowed, terms, p.rate[0])
    set_row(p.s, i, with_w(s + push, 0.0))


@wp.func
def rest_on_ground(p: Points, worker: int, i: int) -> None:
    meet_ground(p, i, 1.0)


REST_ON_GROUND = each(rest_on_ground)
