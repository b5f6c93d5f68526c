"""The arrays that all bodies of one solver share, and the values that hold for a whole frame."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows
from dgsim.gpu.launch.tables import Table

# Places in `Points.clock`. An interval is the run of substeps that one list of contacts serves.
(
    RUNNING,
    DONE,  # substeps
    SUBSTEPS,
    OPENS,  # an interval, before the next substep
    CLOSES,  # after this one
    CHECKS,  # whether it may go on
    SINCE_OPEN,
    HORIZON,  # the most substeps that the interval may last
    SHORTEST,  # the bounds of that
    LONGEST,
) = (wp.constant(k) for k in range(10))
CLOCK_SIZE = 10
THIN_SEAM = EVERYTHING = wp.constant(-1)  # in `Points.marks`
# Rows of `Points.world`.
FALL = wp.constant(0)  # what gravity adds to a displacement in one substep, and dt
PLANE = wp.constant(1)  # the ground's normal, and its height along that
GROUND = wp.constant(2)  # 1 if there is one; its friction, bounce and stickiness
SPINS = wp.constant(
    3
)  # then two for each body: the axis and angle of its input's turn, and a place on that axis


@wp.struct
class Points:
    """Positions are measured from a place near the cloth. A point stands at x + s."""

    x: Rows  # where the substep began, and the inverse mass
    s: Rows  # the displacement since then: added to x it would be rounded away
    base: Rows  # x when the frame began
    offset: Rows  # x - base, summed without that rounding
    travel: Rows  # how far the input moves in this frame, and the drag in 1/s
    anchor: Rows  # the input's place less `base` when the frame began, and a soft pin's angular frequency
    ballast: Floats  # the share of its inverse mass that a point has given up, where it is crushed or tears
    # The direction in which it was last shifted to undo a crossing, doubled once shifts have opposed each
    # other; and how much of its stamina they have spent.
    fatigue: Rows
    traits: Rows  # thickness, thickness against its own body, the body's number, and 1 if the ground stops it
    grip: Rows  # sliding friction, static friction, bounce, and the strength of contact
    tack: Rows  # adhesion and stickiness in m/s^2; the damping ratio and strength of self-contact
    # What ties spare from contact. The seam that a point is on: `THIN_SEAM`, or a number for those that began
    # in one place. The bits of the sides that it is in, and of those that it does not meet, or `EVERYTHING`.
    marks: wp.array[wp.vec4i]
    world: Rows
    rate: Floats  # 1 / dt
    remaining: Floats  # the share of the frame that is left after this substep
    clock: Ints


@wp.struct
class Constraints:
    """One family of elastic constraints."""

    table: Table
    x: Rows
    s: Rows
    sums: Rows  # of the moves that a parallel pass asks for
    rate: Floats
    remaining: Floats
