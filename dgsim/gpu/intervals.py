"""How long one list of contacts lasts: while nearly all points keep to the paths that were searched."""

import warp as wp

from dgsim.gpu.contact import (
    BURST,
    COUNTED_AS,
    FLAGGED,
    ROUND,
    STRAYED,
    STRAYS,
    UNSAFE,
    Contact,
    Lists,
    cushion_of,
    raise_flag,
)
from dgsim.gpu.launch.arrays import item, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.tables import overflow
from dgsim.gpu.launch.tally import add, reset, total
from dgsim.gpu.motion import input_offset
from dgsim.gpu.points import (
    CLOSES,
    DONE,
    FALL,
    HORIZON,
    LONGEST,
    OPENS,
    RUNNING,
    SHORTEST,
    SINCE_OPEN,
    SUBSTEPS,
)

SKIN = wp.constant(0.1)  # of the thickness: how close a pair may come before it counts as colliding
COINCIDENT = wp.constant(3e-7)  # m; a pair that starts closer has no side that float32 can tell
FASTEST = wp.constant(1e4)  # m/s
REACH = wp.constant(1.4)  # thicknesses
_LEEWAY = wp.constant(0.45)  # of the reach; a point further off its path may lack a contact that it needs
_FEW = wp.constant(0.003)  # of the points


@wp.func
def plan_interval(p: Contact) -> None:
    clock = p.points.clock
    left = clock[SUBSTEPS] - clock[DONE]
    p.control[STRAYED] = 0
    horizon = item(clock, wp.where(p.control[FLAGGED] == 1, SHORTEST, HORIZON))
    clock[HORIZON] = wp.min(wp.where(4 * left < 5 * horizon, left, horizon), clock[LONGEST])


@wp.func
def predict_path(p: Contact, worker: int, i: int) -> None:
    x, clock, traits = row(p.x, i), p.points.clock, row(p.traits, i)
    end = xyz(x) + xyz(row(p.s, i)) * float(item(clock, HORIZON))
    if cushion_of(p, i) > 0.0:  # most of a groom is held up, and would seem to sink into the head
        end -= xyz(row(p.points.world, FALL)) * float(item(clock, HORIZON))
    if x[3] == 0.0:
        end = xyz(row(p.points.base, i)) + input_offset(p.points, i, item(clock, DONE) + item(clock, HORIZON))
    set_row(p.start, i, with_w(xyz(x), REACH * most(traits[0], traits[1]) + 2.0 * COINCIDENT))
    set_row(p.end, i, with_w(end, 0.0))


@wp.func
def off_path(p: Contact, i: int) -> float:
    """The squared distance from where the point should be by now."""
    start, clock = xyz(row(p.start, i)), p.points.clock
    share = float(item(clock, SINCE_OPEN)) / float(item(clock, HORIZON))
    return wp.length_sq(xyz(row(p.x, i) + row(p.s, i)) - start - (xyz(row(p.end, i)) - start) * share)


@wp.func
def is_astray(p: Contact, i: int) -> bool:
    leeway = _LEEWAY * row(p.start, i)[3] + cushion_of(p, i)
    return off_path(p, i) > leeway * leeway


@wp.func
def count_stray(p: Contact, worker: int, i: int) -> None:
    if is_astray(p, i):
        add(p.counts, worker, STRAYS, wp.vec4(COUNTED_AS, 0.0, 0.0, 0.0))


@wp.func
def judge_strays(p: Contact) -> None:
    clock = p.points.clock
    if total(p.counts, STRAYS)[0] > COUNTED_AS * _FEW * float(p.cloth_count):
        clock[CLOSES] = 1
        clock[OPENS] = 1
    reset(p.counts, STRAYS)


@wp.func
def finish_path(p: Contact, worker: int, i: int) -> None:
    """Put the real path in place of the predicted one, and mark it if the search did not cover it."""
    start, traits = row(p.start, i), row(p.traits, i)
    skin = SKIN * wp.min(traits[0], traits[1]) + COINCIDENT
    strayed = off_path(p, i) > (start[3] - skin) * (start[3] - skin)
    set_row(p.start, i, with_w(xyz(start), skin))
    set_row(p.end, i, with_w(xyz(row(p.x, i) + row(p.s, i)), wp.where(strayed, 0.0, 1.0)))
    if strayed:
        raise_flag(p.control, STRAYED)
    if not wp.length(xyz(row(p.s, i))) * p.rate[0] < FASTEST and row(p.x, i)[3] > 0.0:
        raise_flag(p.control, BURST)


@wp.func
def end_interval(p: Contact) -> None:
    clock = p.points.clock
    is_calm = clock[SINCE_OPEN] == clock[HORIZON] and p.control[STRAYED] == 0
    clock[HORIZON] = wp.max(wp.where(is_calm, 2 * clock[SINCE_OPEN], clock[SINCE_OPEN]), clock[SHORTEST])
    p.control[ROUND] = 0
    p.control[UNSAFE] = 1


@wp.func
def give_up_if_lost(p: Lists) -> None:
    """A frame that has burst or lost pairs is thrown away, and the rest of it could take very long."""
    lost = overflow(p.found) + overflow(p.face_contacts) + overflow(p.edge_contacts) + overflow(p.pushes)
    if lost + overflow(p.face_suspects) + overflow(p.edge_suspects) + p.control[BURST] > 0:
        p.control[UNSAFE] = 0
        p.clock[RUNNING] = 0


PLAN_INTERVAL = once(plan_interval)
PREDICT_PATHS = each(predict_path)
COUNT_STRAYS = each(count_stray)
JUDGE_STRAYS = once(judge_strays)
FINISH_PATHS = each(finish_path)
GIVE_UP_IF_LOST = once(give_up_if_lost)
END_INTERVAL = once(end_interval)
