"""Grains against grains: springs and dashpots with Coulomb friction (Cundall and Strack 1979).

The spring along the surface is what lets a heap stand. Friction with no memory creeps, since one pass over
the contacts takes back only part of their slip.
"""

import warp as wp

from dgsim.gpu.closest import SMALL
from dgsim.gpu.grains.neighbours import Lists
from dgsim.gpu.grains.swarm import Swarm, grain_count
from dgsim.gpu.launch.arrays import Rows, choose, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.counted import each_counted
from dgsim.gpu.launch.fans import Outcome, fan

STIFFEST = 0.2  # the share of an overlap that a substep takes back; twelve contacts of these are still stable
_DAMPING = wp.constant(1.7)  # the most of a grain's motion that all its contacts together take back
_SIDEWAYS = wp.constant(0.5)  # the stiffness and damping along the surface, over those across it
_TOUCHING = wp.constant(1e-12)  # m
_NO_GRIP = wp.constant(1e-18)  # m


@wp.struct
class Piling:
    swarm: Swarm
    lists: Lists
    moves: Rows  # what its neighbours add to each grain's displacement, and how many touch it
    terms: Rows  # one row: the stiffness, and how far grains that began inside each other part in a substep


@wp.func
def piled_count(p: Piling) -> int:
    return grain_count(p.swarm)


@wp.func
def push_pair(own: wp.mat44, other: wp.mat44) -> Outcome:
    """The rows are x, s and the traits; then `Piling.terms`, or the pair's spring."""
    apart, moved, gap = xyz(own[0] - other[0]), xyz(own[1] - other[1]), own[0, 3] + other[0, 3]
    squared, stiffness, last = wp.length_sq(apart + moved), own[3, 0], other[3]
    meets = least(least(gap * gap - squared, squared), least(own[1, 3], other[1, 3])) > 0.0
    distance = wp.sqrt(squared + SMALL)
    normal, overlap = (apart + moved) * (1.0 / distance), gap - distance
    # An overlap that a contact begins with is undone slowly, or emitted grains would fly apart.
    let_be = wp.where(last[3] == 0.0, gap - wp.length(apart), last[3] - own[3, 1])
    let_be = most(least(let_be, overlap), _TOUCHING)
    damping = within(_DAMPING / most(most(own[2, 1], other[2, 1]), 1.0) - stiffness, 0.0, 0.8)
    closing = wp.dot(moved, normal)
    push = most(stiffness * (overlap - let_be) - damping * closing, 0.0)

    slip = moved - normal * closing
    stretch = xyz(last) - normal * wp.dot(xyz(last), normal) + slip
    grip = (stretch * stiffness + slip * damping) * _SIDEWAYS
    share = least(0.5 * (own[2, 0] + other[2, 0]) * push / most(wp.length(grip), _NO_GRIP), 1.0)
    # The lighter of the two sets the impulse, so that no ratio of masses is unstable.
    move = (normal * push - grip * share) * (0.5 * own[1, 3] / most(own[1, 3], other[1, 3]))
    return wp.matrix_from_rows(
        with_w(choose(meets, move, wp.vec3()), wp.where(meets, 1.0, 0.0)),
        with_w(choose(meets, stretch * share, wp.vec3()), wp.where(meets, let_be, 0.0)),
    )


all_pushes = fan(push_pair)


@wp.func
def push_grain(p: Piling, worker: int, i: int) -> None:
    swarm, lists = p.swarm, p.lists
    terms, count = row(p.terms, 0), item(lists.lengths, i)
    set_row(
        p.moves, i, all_pushes(swarm.x, swarm.s, swarm.traits, terms, lists.others, lists.springs, i, count)
    )


PUSH_GRAINS = each_counted(push_grain, piled_count)
