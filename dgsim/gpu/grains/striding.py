"""One step of the grains over several substeps of the bodies.

Loaded cloth needs many more substeps than its grains do, and each costs far less. It keeps the mass that it
is lent through the whole stride, and takes their push evenly, so that a pile at rest stands still.
"""

import warp as wp

from dgsim.gpu.grains.swarm import BEGINS, ENDS, STRIDE
from dgsim.gpu.grains.walls import Meeting
from dgsim.gpu.launch.arrays import item, row, set_row, with_w, xyz
from dgsim.gpu.launch.counted import each_counted


@wp.func
def striding_count(p: Meeting) -> int:
    return wp.where(item(p.walls.swarm.control, STRIDE) > 1, p.sums.count, 0)


@wp.func
def keeping_count(p: Meeting) -> int:
    return striding_count(p) * (1 - item(p.walls.swarm.control, BEGINS))


@wp.func
def keep_loans(p: Meeting, worker: int, i: int) -> None:
    """The forces of this substep have acted on the point's own mass alone."""
    points, push = p.walls.swarm.points, row(p.pushes, i)
    if push[3] > 0.0:
        x, last = row(points.x, i), row(p.lasts, i)
        set_row(points.s, i, with_w(xyz(last + (row(points.s, i) - last) * push[3] + push), 0.0))
        set_row(points.x, i, with_w(xyz(x), x[3] * push[3]))


@wp.func
def note_motion(p: Meeting, worker: int, i: int) -> None:
    control, s = p.walls.swarm.control, row(p.walls.swarm.points.s, i)
    come = s + row(p.leads, i) * float(1 - item(control, BEGINS))
    set_row(p.leads, i, come - s * float(item(control, ENDS) * item(control, STRIDE)))
    set_row(p.lasts, i, s)


KEEP_LOANS = each_counted(keep_loans, keeping_count)
NOTE_MOTION = each_counted(note_motion, striding_count)
