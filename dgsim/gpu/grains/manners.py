"""Grains that bounce off each other or stick together. These passes are recorded only if some do.

A bounce is an impulse as a contact begins, shared out where several begin at once (Tonge et al. 2012). Sticky
grains draw each other in with a steady force, which their springs bear and their friction gains by.
"""

import warp as wp

from dgsim.gpu.closest import direction_and_length
from dgsim.gpu.grains.neighbours import Lists
from dgsim.gpu.grains.swarm import SURFACE, Swarm, grain_count, step_of, system_row
from dgsim.gpu.launch.arrays import Rows, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.counted import each_counted
from dgsim.gpu.launch.fans import Outcome, fan
from dgsim.gpu.law import HOLDING_RANGE, SLOWEST_BOUNCE

_TINY = wp.constant(1e-30)


@wp.struct
class Manners:
    swarm: Swarm
    lists: Lists
    manners: Rows  # each grain's bounce, its stickiness in m/s^2, its friction, and its new contacts
    moves: Rows  # as in `Piling`; ahead of that, what bounces add


@wp.func
def mannered_count(p: Manners) -> int:
    return grain_count(p.swarm)


@wp.func
def impact_of(own: wp.mat44, other: wp.mat44) -> tuple[wp.vec3, float]:
    """The normal as they meet, and how far they close in the step if that makes them bounce, or else 0.

    The rows are x, s and the manners; then the step, or the pair's spring.
    """
    apart, moved, gap = xyz(own[0] - other[0]), xyz(own[1] - other[1]), own[0, 3] + other[0, 3]
    before, after = wp.length(apart), wp.length(apart + moved)
    normal, _ = direction_and_length(
        apart + moved * within((before - gap) / (before - after + _TINY), 0.0, 1.0)
    )
    approach = -wp.dot(moved, normal)
    is_hard = least(least(gap - after, approach - SLOWEST_BOUNCE * own[3, 0]), own[2, 0] + other[2, 0])
    is_new = least(least(own[1, 3], other[1, 3]), wp.where(other[3, 3] == 0.0, 1.0, 0.0))
    return normal, wp.where(least(is_hard, is_new) > 0.0, approach, 0.0)


@wp.func
def count_impact(own: wp.mat44, other: wp.mat44) -> Outcome:
    _, approach = impact_of(own, other)
    return wp.matrix_from_rows(wp.vec4(wp.where(approach > 0.0, 1.0, 0.0), 0.0, 0.0, 0.0), other[3])


@wp.func
def kick_pair(own: wp.mat44, other: wp.mat44) -> Outcome:
    normal, approach = impact_of(own, other)
    mean, moved = (own[2] + other[2]) * 0.5, xyz(own[1] - other[1])
    push = (1.0 + mean[0]) * approach
    way, slip = direction_and_length(moved - normal * wp.dot(moved, normal))
    share = own[1, 3] / ((own[1, 3] + other[1, 3]) * most(most(own[2, 3], other[2, 3]), 1.0) + _TINY)
    return wp.matrix_from_rows(
        with_w((normal * push - way * least(slip, mean[2] * push)) * share, 0.0), other[3]
    )


@wp.func
def draw_pair(own: wp.mat44, other: wp.mat44) -> Outcome:
    """A hold goes by the weight of the lighter."""
    away, distance = direction_and_length(xyz(own[0] - other[0]))
    reach = own[0, 3] + other[0, 3] + HOLDING_RANGE * least(own[0, 3], other[0, 3])
    hold = (
        (own[2, 1] + other[2, 1]) * own[3, 0] * own[3, 0] * own[1, 3] / (most(own[1, 3], other[1, 3]) + _TINY)
    )
    is_held = least(reach - distance, other[1, 3]) > 0.0
    return wp.matrix_from_rows(with_w(away * wp.where(is_held, -hold, 0.0), 0.0), other[3])


all_impacts, all_kicks, all_draws = fan(count_impact), fan(kick_pair), fan(draw_pair)


@wp.func
def note_manners(p: Manners, worker: int, i: int) -> None:
    surface = system_row(p.swarm, i, SURFACE)
    set_row(p.manners, i, wp.vec4(surface[0], surface[1], row(p.swarm.traits, i)[0], 0.0))


@wp.func
def count_impacts(p: Manners, worker: int, i: int) -> None:
    swarm, lists, step = p.swarm, p.lists, wp.vec4(step_of(p.swarm))
    found = all_impacts(
        swarm.x, swarm.s, p.manners, step, lists.others, lists.springs, i, item(lists.lengths, i)
    )
    set_row(p.manners, i, with_w(xyz(row(p.manners, i)), found[0]))


@wp.func
def find_kick(p: Manners, worker: int, i: int) -> None:
    swarm, lists, step = p.swarm, p.lists, wp.vec4(step_of(p.swarm))
    kick = all_kicks(
        swarm.x, swarm.s, p.manners, step, lists.others, lists.springs, i, item(lists.lengths, i)
    )
    set_row(p.moves, i, kick)


@wp.func
def add_touch(p: Swarm, rows: Rows, i: int, change: wp.vec4) -> None:
    if wp.length_sq(change) > 0.0:
        set_row(rows, i, row(rows, i) + change)
        set_row(p.offset, i, with_w(xyz(row(p.offset, i)), 1.0))


@wp.func
def kick_grain(p: Manners, worker: int, i: int) -> None:
    add_touch(p.swarm, p.swarm.s, i, row(p.moves, i))


@wp.func
def draw_grain(p: Manners, worker: int, i: int) -> None:
    """After the piling, whose springs would take the pull for slip, and creep."""
    swarm, lists, step = p.swarm, p.lists, wp.vec4(step_of(p.swarm))
    pull = all_draws(
        swarm.x, swarm.s, p.manners, step, lists.others, lists.springs, i, item(lists.lengths, i)
    )
    add_touch(swarm, p.moves, i, pull)


NOTE_MANNERS = each_counted(note_manners, mannered_count)
COUNT_IMPACTS = each_counted(count_impacts, mannered_count)
FIND_KICKS = each_counted(find_kick, mannered_count)
DRAW_GRAINS = each_counted(draw_grain, mannered_count)
KICK_GRAINS = each_counted(kick_grain, mannered_count)
