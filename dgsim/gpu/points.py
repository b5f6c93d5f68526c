"""The arrays that all bodies of one solver share, and the values that hold for a whole frame."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows
from dgsim.gpu.launch.tables import Table

# Places in `Points.clock`. An interval is the run of substeps that one list of contacts serves.
RUNNING, OPENS, CLOSES, DONE, SUBSTEPS, INTERVAL, SINCE_OPEN = (wp.constant(k) for k in range(7))
CLOCK_SIZE = 7
# Rows of `Points.world`.
FALL = wp.constant(0)  # what gravity adds to a displacement in one substep, and dt
PLANE = wp.constant(1)  # the ground's normal, and its height along that
GROUND = wp.constant(2)  # its friction, and 1 if there is one
WORLD_SIZE = 3


@wp.struct
class Points:
    """Positions are measured from a place near the cloth. A point stands at x + s."""

    x: Rows  # where the substep began, and the inverse mass
    s: Rows  # the displacement since then: added to x it would be rounded away
    base: Rows  # x when the frame began
    offset: Rows  # x - base, summed without that rounding
    travel: Rows  # how far the input moves in this frame, and the drag in 1/s
    anchor: Rows  # the input's place less `base` when the frame began, and a soft pin's angular frequency
    traits: Rows  # thickness, friction, the body's number, and 1 if the ground stops it
    world: Rows
    rate: Floats  # 1 / dt
    clock: Ints


@wp.struct
class Constraints:
    """One family of elastic constraints."""

    table: Table
    x: Rows
    s: Rows
    rate: Floats
