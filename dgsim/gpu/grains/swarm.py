"""The arrays that the grains of one solver share."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, item, row
from dgsim.gpu.points import FALL, Points

# Places in `Swarm.control`.
COUNT = wp.constant(0)
DUE = wp.constant(1)  # 1 if this step searches afresh for walls
PERIOD = wp.constant(2)  # steps from one search to the next
STICKS = wp.constant(3)  # 1 if grains, the ground or a body that they meet has stickiness or adhesion
BOUNCES = wp.constant(4)  # the same for bounce
STRIDE = wp.constant(5)  # the bodies' substeps in one step of the grains
STEPS = wp.constant(6)  # in the frame
STEP = wp.constant(7)  # how many of those are done
BEGINS, ENDS = wp.constant(8), wp.constant(9)  # 1 if this substep is the first of a step, or the last
RARE_DUE = wp.constant(10)  # 1 if it also lists neighbours and looks at the forces
CONTROL_SIZE = 11
# Periods between those. A contact that is found late only overlaps a little, but a wall would be passed.
RARELY = wp.constant(2)
# The rows of one system in `Swarm.systems`.
PULL = wp.constant(0)  # its steady acceleration, and the air's drag in 1/m
AIR = wp.constant(1)  # the wind, and a grain's cross-section over its mass
REACH = wp.constant(2)  # its first load and the one after its last, and 1 if the ground stops it
SURFACE = wp.constant(3)  # its bounce, its stickiness in m/s^2, and the speed above which it reports impacts
SYSTEM_ROWS = wp.constant(4)
SKIN = wp.constant(0.5)  # radii beyond touching, within which a search lists what a grain may meet


@wp.struct
class Swarm:
    """As in `Points`, a grain stands at x + s, measured from the same place."""

    points: Points
    control: Ints
    x: Rows  # where the step began, and the radius
    s: Rows  # the displacement since then, and the inverse mass, which is 0 until it is born
    offset: Rows  # how far it has come in this frame, and 1 once it has touched anything
    base: Rows  # x when the frame began, and the step in which it is born
    traits: Rows  # friction, how many grains it touches, its system, and its inverse mass
    systems: Rows
    meets: Ints  # [systems, stride] 1 for each system, and then each body, that it meets
    stride: int
    bodies_from: int


@wp.func
def grain_count(p: Swarm) -> int:
    return item(p.control, COUNT)


@wp.func
def system_row(p: Swarm, i: int, which: int) -> wp.vec4:
    return row(p.systems, SYSTEM_ROWS * int(row(p.traits, i)[2]) + which)


@wp.func
def horizon(p: Swarm, periods: int) -> float:
    """The steps that a search which is made now has to serve."""
    return float(wp.min(periods * item(p.control, PERIOD), item(p.control, STEPS) - item(p.control, STEP)))


@wp.func
def stride_of(p: Swarm) -> float:
    return float(item(p.control, STRIDE))


@wp.func
def step_of(p: Swarm) -> float:
    """In seconds."""
    return row(p.points.world, FALL)[3] * stride_of(p)


@wp.func
def is_born_in_time(p: Swarm, i: int, periods: int) -> bool:
    """Before the next search."""
    return row(p.base, i)[3] < float(item(p.control, STEP)) + horizon(p, periods)
