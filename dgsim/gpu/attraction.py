"""Springs that draw points to a moving target other than their input."""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.points import DONE, FALL, Points


@wp.struct
class Goals:
    points: Points
    firsts: Rows  # from each point to its goal when the frame starts; the spring's frequency
    paces: Rows  # the goal's move in a substep; the damping in 1/s


@wp.func
def draw_to_goal(p: Goals, worker: int, i: int) -> None:
    """Stepped implicitly."""
    first, pace = row(p.firsts, i), row(p.paces, i)
    if first[3] > 0.0 and row(p.points.x, i)[3] > 0.0:
        s, dt = xyz(row(p.points.s, i)), row(p.points.world, FALL)[3]
        goal = xyz(first) + xyz(pace) * float(item(p.points.clock, DONE) + 1)
        stray = xyz(row(p.points.offset, i)) + s - goal
        k, c = first[3] * first[3] * dt * dt, pace[3] * dt
        set_row(p.points.s, i, with_w(s - (stray * k + (s - xyz(pace)) * c) / (1.0 + c + k), 0.0))


DRAW_TO_GOAL = each(draw_to_goal)
