"""Moving points toward goals, less whatever of that would move their group as one.

This is shape matching (Müller et al. 2005) with the rigid motion fitted in small steps. Measured from half
way between a point and its goal, even a large turn is a cross product, so none of it is left to slow the
group.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tally import Tally, add, reset, total
from dgsim.gpu.points import Points

_MAGNIFIED = wp.constant(100.0)  # or a tally would round small errors away


@wp.struct
class Fitting:
    points: Points
    group: Ints  # of each point; -1 if it takes no part
    # The share of its error that a point makes up; its weight in the fit; the furthest that it can be from
    # its goal before that follows it; and 1 if it does so once more, after contact.
    shares: Rows
    goals: Rows  # less `base`
    moves: Rows  # s, as these passes left it before contact
    frames: Rows  # for each group, a place near it and 1 / its size
    motions: Rows  # three for each group: its centre, its mean error and its turn
    sums: Tally  # four for each group
    damps: int  # 1 if the goal is where the point's substep began
    is_last: int  # 1 after contact


@wp.func
def error_and_arm(p: Fitting, i: int) -> tuple[wp.vec3, wp.vec3]:
    s = xyz(row(p.points.s, i))
    place, error = xyz(row(p.points.offset, i)) + s, -s
    if p.damps == 0:
        error = xyz(row(p.goals, i)) - place
    return error, xyz(row(p.points.base, i) - row(p.frames, item(p.group, i))) + place + 0.5 * error


@wp.func
def add_to_fit(p: Fitting, worker: int, i: int) -> None:
    group = item(p.group, i)
    if group < 0:
        return
    error, arm = error_and_arm(p, i)
    weight, per_size = row(p.shares, i)[1], row(p.frames, group)[3]
    r, e = arm * per_size, error * (per_size * _MAGNIFIED)
    add(p.sums, worker, 4 * group, with_w(r, 1.0) * weight)
    add(p.sums, worker, 4 * group + 1, with_w(e, r[1] * r[2]) * weight)
    add(p.sums, worker, 4 * group + 2, with_w(wp.cross(r, e), r[2] * r[0]) * weight)
    add(p.sums, worker, 4 * group + 3, with_w(wp.cw_mul(r, r), r[0] * r[1]) * weight)


@wp.func
def fit_group(p: Fitting, worker: int, group: int) -> None:
    sums = wp.mat44()
    for k in range(4):
        sums[k] = total(p.sums, 4 * group + k)
        reset(p.sums, 4 * group + k)
    sums = sums / (sums[0, 3] + 1e-30)
    centre, mean, yz, zx, xy = xyz(sums[0]), xyz(sums[1]), sums[1, 3], sums[2, 3], sums[3, 3]
    spread = wp.mat33(sums[3, 0], xy, zx, xy, sums[3, 1], yz, zx, yz, sums[3, 2]) - wp.outer(centre, centre)
    # A little more inertia than there is settles the turn of points that lie in a line.
    size = wp.trace(spread) + 1e-12
    inertia = (1.0 + 1e-6) * wp.identity(3, float) - spread / size
    turn = wp.inverse(inertia) * (xyz(sums[2]) - wp.cross(centre, mean)) / (size * _MAGNIFIED)
    per_size = row(p.frames, group)[3]
    set_row(p.motions, 3 * group, with_w(centre / per_size, 0.0))
    set_row(p.motions, 3 * group + 1, with_w(mean / (per_size * _MAGNIFIED), 0.0))
    set_row(p.motions, 3 * group + 2, with_w(turn, 0.0))


@wp.func
def follow_fit(p: Fitting, worker: int, i: int) -> None:
    group = item(p.group, i)
    if group < 0:
        return
    error, arm = error_and_arm(p, i)
    arm -= xyz(row(p.motions, 3 * group))
    mean, turn = xyz(row(p.motions, 3 * group + 1)), xyz(row(p.motions, 3 * group + 2))
    shares, s = row(p.shares, i), xyz(row(p.points.s, i))
    share = shares[0]
    if p.is_last == 1:  # a point that contact has just stopped stays stopped, or the body would sink in
        share *= wp.where(s == xyz(row(p.moves, i)), shares[3], 0.0)
    s += (error - mean - wp.cross(turn, arm)) * share
    set_row(p.points.s, i, with_w(s, 0.0))
    if p.damps == 0:
        swept = wp.cross(turn, arm + 0.5 * (error - mean))
        goal = (
            xyz(row(p.goals, i))
            - mean
            - (swept - 0.5 * wp.cross(turn, swept)) / (1.0 + 0.25 * wp.dot(turn, turn))
        )
        place = xyz(row(p.points.offset, i)) + s
        if wp.length(goal - place) > shares[2]:
            goal = place + wp.normalize(goal - place) * shares[2]
        set_row(p.goals, i, with_w(goal, 0.0))


@wp.func
def note_move(p: Fitting, worker: int, i: int) -> None:
    set_row(p.moves, i, row(p.points.s, i))


ADD_TO_FIT = each(add_to_fit)
FIT_GROUPS = each(fit_group)
FOLLOW_FIT = each(follow_fit)
NOTE_MOVES = each(note_move)
