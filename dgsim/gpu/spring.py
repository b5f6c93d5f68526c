"""The one-pass XPBD step that every elastic constraint takes (Macklin et al. 2019, "Small Steps")."""

import warp as wp

from dgsim.gpu.launch.arrays import least, most, within

TINY = wp.constant(1e-20)


@wp.func
def spring(error: float, change: float, mobility: float, softness: float, damping: float):
    """The multiplier for a constraint that is off by `error`, of which `change` arose in this substep.

    `mobility` is the sum of w |grad C|^2, `softness` the compliance over dt^2, and `damping` the damping
    time over dt. One pass makes a constraint softer by half its mobility, so unlike the paper this takes
    that half off the compliance, as far as there is any. Damping adds to the false softness, and so it
    gets only the room that is left.
    """
    damped = within(softness / (mobility + TINY) - 1.0, 0.0, damping)
    return -(error + damped * change) / most(softness + 0.5 * (1.0 + damped) * mobility, mobility + TINY)


@wp.func
def limited(multiplier: float, excess: float, mobility: float):
    """The multiplier, made strong enough to remove all of a positive `excess` over a limit."""
    return wp.where(excess > 0.0, least(multiplier, -excess / (mobility + TINY)), multiplier)


@wp.func
def lengthening(end: wp.vec3, moved: wp.vec3, inverse_length: float):
    """How much longer a vector became by moving to `end`. Unlike `moved` along `end`, turning gives 0."""
    return wp.dot(end - 0.5 * moved, moved) * inverse_length
