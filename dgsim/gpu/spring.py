"""The one-pass XPBD step that every elastic constraint takes (Macklin et al. 2019, "Small Steps")."""

import warp as wp

from dgsim.gpu.launch.arrays import most, within

TINY = wp.constant(1e-20)
LIMP = wp.constant(1e-18)  # the least stiffness, since its inverse over dt^2 must fit a float
# The most that damping may make of the mobility, over the softness. It then adds under 2 % to a sag.
_DAMPING_ROOM = wp.constant(1 / 6)


@wp.func
def spring(
    error: float, change: float, mobility: float, compliance: float, damping: float, rate: float
) -> float:
    """The multiplier for a constraint that is off by `error`, of which `change` arose in this substep.

    `mobility` is the sum of w |grad C|^2, `damping` is a time, and `rate` is 1 / dt.
    One pass makes a constraint softer by half its mobility, so unlike the paper this takes
    that half off the compliance, as far as there is any. Damping adds to the false softness, and so it
    gets only the room that is left.
    """
    softness = compliance * (rate * rate)
    damped = within(_DAMPING_ROOM * softness / (mobility + TINY) - 1.0, 0.0, damping * rate)
    return -(error + damped * change) / most(softness + 0.5 * (1.0 + damped) * mobility, mobility + TINY)


@wp.func
def bounded(multiplier: float, error: float, low: float, high: float, mobility: float) -> float:
    """The multiplier, made strong enough to remove all of an error that lies beyond its limits."""
    excess = error - within(error, low, high)
    firm = -excess / (mobility + TINY)
    return wp.where((firm - multiplier) * excess < 0.0, firm, multiplier)


@wp.func
def lengthening(end: wp.vec3, moved: wp.vec3, inverse_length: float) -> float:
    """How much longer a vector became by moving to `end`. Unlike `moved` along `end`, turning gives 0."""
    return wp.dot(end - 0.5 * moved, moved) * inverse_length
