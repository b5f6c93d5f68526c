"""Grains against grains: springs and dashpots with Coulomb friction (Cundall and Strack 1979).

The spring along the surface is what lets a heap stand. Friction with no memory creeps, since one pass over
the contacts takes back only part of their slip.
"""

import warp as wp

from dgsim.gpu.grains.neighbours import MOST_NEIGHBOURS, Lists
from dgsim.gpu.grains.swarm import Swarm, grain_count
from dgsim.gpu.launch.arrays import Rows, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.counted import each_counted

STIFFEST = 0.2  # the share of an overlap that a substep takes back; twelve contacts of these are still stable
_DAMPING = wp.constant(1.7)  # the most of a grain's motion that all its contacts together take back
_SIDEWAYS = wp.constant(0.5)  # the stiffness and damping along the surface, over those across it
_TOUCHING = wp.constant(1e-12)  # m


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
def push_grain(p: Piling, worker: int, i: int) -> None:
    swarm, lists, first, terms = p.swarm, p.lists, i * MOST_NEIGHBOURS, row(p.terms, 0)
    x, s, traits = row(swarm.x, i), row(swarm.s, i), row(swarm.traits, i)
    stiffness, move, count = terms[0], wp.vec3(), float(0.0)
    for slot in range(first, first + item(lists.lengths, i)):
        j = item(lists.others, slot)
        other_x, other_s, spring = row(swarm.x, j), row(swarm.s, j), wp.vec4()
        apart, moved, touching = xyz(x - other_x), xyz(s - other_s), x[3] + other_x[3]
        squared = wp.length_sq(apart + moved)
        if squared < touching * touching and least(squared, least(s[3], other_s[3])) > 0.0:
            distance, other, last = wp.sqrt(squared), row(swarm.traits, j), row(lists.springs, slot)
            normal, overlap = (apart + moved) * (1.0 / distance), touching - distance
            # An overlap that a contact begins with is undone slowly, or emitted grains would fly apart.
            let_be = last[3] - terms[1]
            if last[3] == 0.0:
                let_be = touching - wp.length(apart)
            let_be = most(least(let_be, overlap), _TOUCHING)
            damping = within(_DAMPING / most(most(traits[1], other[1]), 1.0) - stiffness, 0.0, 0.8)
            closing = wp.dot(moved, normal)
            push = most(stiffness * (overlap - let_be) - damping * closing, 0.0)

            slip = moved - normal * closing
            stretch = xyz(last) - normal * wp.dot(xyz(last), normal) + slip
            grip = (stretch * stiffness + slip * damping) * _SIDEWAYS
            limit, size = 0.5 * (traits[0] + other[0]) * push, wp.length_sq(grip)
            if size > limit * limit:
                share = limit / wp.sqrt(size)
                grip, stretch = grip * share, stretch * share
            # The lighter of the two sets the impulse, so that no ratio of masses is unstable.
            move += (normal * push - grip) * (0.5 * s[3] / most(s[3], other_s[3]))
            count += 1.0
            spring = with_w(stretch, let_be)
        set_row(lists.springs, slot, spring)
    set_row(p.moves, i, with_w(move, count))


PUSH_GRAINS = each_counted(push_grain, piled_count)
