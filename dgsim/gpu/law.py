"""What one contact does in one substep. The ground and all pairs share this law."""

import warp as wp

from dgsim.gpu.launch.arrays import least, most

# 0: the side on which a pair lies. 1: its gap. 2, 3: sliding and static friction. 4: bounce. 5, 6: how hard
# it holds against pulling off and against sliding, in m/s^2. 7, 8: a weak contact's angular frequency, or 0
# if it is firm, and its damping ratio. 9: the second body's layer less the first's. 10: 1 for two solids.
TERM_COLUMNS = 11
Terms = wp.types.vector(TERM_COLUMNS, float)

HOLDING_RANGE = wp.constant(0.25)  # gaps beyond the gap, within which a sticky pair holds
_HALF_STRENGTH = wp.constant(300.0)  # rad/s; cloth then sinks in by 0.1 mm
SLOWEST_BOUNCE = wp.constant(0.1)  # m/s; below it, what rests would never stop hopping


@wp.func
def frequency_of(strength: float) -> float:
    return wp.where(strength < 1.0, _HALF_STRENGTH * most(strength, 1e-9) / most(1.0 - strength, 1e-6), 0.0)


@wp.func
def contact_push(
    normal: wp.vec3,
    moved: wp.vec3,
    is_near: bool,
    now: float,
    then: float,
    allowed: float,
    terms: Terms,
    rate: float,
) -> tuple[float, wp.vec3]:
    """How large a push is, which is positive only if there is one, and its correction.

    The pair is `now` apart along `normal`. It will be `then` apart if nothing is done, and must be `allowed`.
    Friction is a clamp, after Macklin et al. 2014, "Unified Particle Physics": a smoothed law would creep.
    """
    dt, gap, approach = 1.0 / rate, terms[1], now - then
    depth = allowed - then
    rebound = wp.where(least(depth, approach - SLOWEST_BOUNCE * dt) > 0.0, terms[4], 0.0)
    depth += most(rebound * approach + least(4.0 * rebound, 1.0) * (approach - depth), 0.0)

    k = terms[7] * dt
    drag = 2.0 * terms[8] * k
    spring = (k * k * (gap - then) + drag * approach) / (1.0 + drag + k * k)
    depth = wp.where(k > 0.0, least(spring, gap - then), depth)

    holds = wp.where(is_near, dt * dt, 0.0)
    load, tack = most(depth, 0.0), terms[6] * holds
    depth = most(depth, -terms[5] * holds)
    slip = moved - wp.dot(moved, normal) * normal
    length = wp.sqrt(wp.dot(slip, slip) + 1e-30)
    grip = wp.where(length < terms[3] * load + tack, 1.0, (terms[2] * load + tack) / length)
    return wp.abs(depth) + tack, normal * depth - slip * grip
