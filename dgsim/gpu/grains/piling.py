"""Grains against grains: springs and dashpots with Coulomb friction (Cundall and Strack 1979).

The spring along the surface is what lets a heap stand. Friction with no memory creeps, since one pass over
the contacts takes back only part of their slip.
"""

import warp as wp

from dgsim.gpu.grains.neighbours import MOST_NEIGHBOURS, Lists, Slots
from dgsim.gpu.grains.swarm import Swarm, grain_count
from dgsim.gpu.launch.arrays import Rows, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.counted import each_counted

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
def push_grain(p: Piling, worker: int, i: int) -> None:
    """Contacts are gathered first, without branches: no processor can foresee which neighbours touch."""
    swarm, lists, first, terms = p.swarm, p.lists, i * MOST_NEIGHBOURS, row(p.terms, 0)
    x, s, traits = row(swarm.x, i), row(swarm.s, i), row(swarm.traits, i)
    stiffness, move, touched, count = terms[0], wp.vec3(), Slots(), int(0)
    for slot in range(first, first + item(lists.lengths, i)):
        j = item(lists.others, slot)
        other_x, other_s = row(swarm.x, j), row(swarm.s, j)
        squared, touching = wp.length_sq(xyz(x - other_x) + xyz(s - other_s)), x[3] + other_x[3]
        meets = int(least(least(touching * touching - squared, squared), least(s[3], other_s[3])) > 0.0)
        set_row(lists.springs, slot, row(lists.springs, slot) * float(meets))
        touched[count] = slot
        count += meets
    for turn in range(count):
        at = touched[turn]
        k = item(lists.others, at)
        its_x, its_s, other, last = (
            row(swarm.x, k),
            row(swarm.s, k),
            row(swarm.traits, k),
            row(lists.springs, at),
        )
        apart, moved, gap = xyz(x - its_x), xyz(s - its_s), x[3] + its_x[3]
        distance = wp.length(apart + moved)
        normal, overlap = (apart + moved) * (1.0 / distance), gap - distance
        # An overlap that a contact begins with is undone slowly, or emitted grains would fly apart.
        let_be = wp.where(last[3] == 0.0, gap - wp.length(apart), last[3] - terms[1])
        let_be = most(least(let_be, overlap), _TOUCHING)
        damping = within(_DAMPING / most(most(traits[1], other[1]), 1.0) - stiffness, 0.0, 0.8)
        closing = wp.dot(moved, normal)
        push = most(stiffness * (overlap - let_be) - damping * closing, 0.0)

        slip = moved - normal * closing
        stretch = xyz(last) - normal * wp.dot(xyz(last), normal) + slip
        grip = (stretch * stiffness + slip * damping) * _SIDEWAYS
        share = least(0.5 * (traits[0] + other[0]) * push / most(wp.length(grip), _NO_GRIP), 1.0)
        # The lighter of the two sets the impulse, so that no ratio of masses is unstable.
        move += (normal * push - grip * share) * (0.5 * s[3] / most(s[3], its_s[3]))
        set_row(lists.springs, at, with_w(stretch * share, let_be))
    set_row(p.moves, i, with_w(move, float(count)))


PUSH_GRAINS = each_counted(push_grain, piled_count)
