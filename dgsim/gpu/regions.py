"""The shapes that confine a field, each in a space of its own with Y as its axis."""

import warp as wp

CUBE, SPHERE, CYLINDER, CONE, TORUS = (wp.constant(k) for k in range(5))


@wp.func
def is_within(shape: int, x: wp.vec3, sweep: float, section: float) -> bool:
    """All have the radius 1 and reach from -1 to 1, but a cone, which stands on 0, and a torus's tube."""
    if shape == CUBE:
        return wp.max(wp.abs(x)) <= 1.0
    turn = wp.atan2(-x[2], x[0])
    if wp.where(turn < 0.0, turn + wp.tau, turn) > sweep:
        return False
    out = wp.sqrt(x[0] * x[0] + x[2] * x[2])
    if shape == SPHERE:
        return wp.dot(x, x) <= 1.0
    if shape == CYLINDER:
        return out <= 1.0 and wp.abs(x[1]) <= 1.0
    if shape == CONE:
        return x[1] >= 0.0 and out <= 1.0 - x[1]
    return (out - 1.0) * (out - 1.0) + x[1] * x[1] <= section * section
