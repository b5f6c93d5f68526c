"""Finding the edges that pass through faces."""

import warp as wp

from dgsim.gpu.contact import (
    ASTRAY,
    COLLIDER,
    FLAGGED,
    NAILED,
    OUTWARD,
    PEELED,
    PIERCED,
    SAFE,
    SPARED,
    SUNK,
    TANGLED,
    Contact,
    is_soft,
    meeting,
    raise_flag,
    ties_between,
)
from dgsim.gpu.launch.arrays import Floats, Ints, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.scalars import set_byte
from dgsim.gpu.launch.tables import ids_at
from dgsim.gpu.points import RUNNING
from dgsim.gpu.tree import Query, Trees, search
from dgsim.gpu.untangling import peel

# Bits of `Piercing.pierces`.
CROSSES, FIRST_INSIDE, SECOND_INSIDE, UNWANTED = (wp.constant(1 << k) for k in range(4))
# Through its own body, whose contact is not `SAFE`; and added on the host, where that is no longer undone.
LEAKED, ABANDONED = wp.constant(1 << 4), wp.constant(1 << 5)
_ROUNDING = wp.constant(wp.float64(1e-24))  # squared; an edge that leaves a plane by less lies in it


@wp.struct
class Piercing:
    trees: Trees
    query: Query
    contact: Contact
    outward: Floats  # for each slot of the trees: 1 if a face's normal points out of its body, else -1
    pierces: Ints  # for each slot, written when the frame has ended


@wp.func
def begin_finding(p: Contact) -> None:
    p.control[FLAGGED] = p.control[TANGLED]
    p.control[TANGLED] = 0
    p.control[SUNK] = 0


@wp.func
def stand_still(p: Contact, worker: int, i: int) -> None:
    place = xyz(row(p.x, i))
    if item(p.points.clock, RUNNING) == 0:
        place += xyz(row(p.s, i))
    set_row(p.start, i, with_w(place, 0.0))
    set_row(p.end, i, with_w(place, 0.0))
    p.tangled[i] = wp.where(row(p.regions, i)[0] > 0.0, ASTRAY, 0)


@wp.func
def place_of(p: Piercing, i: int) -> wp.vec3d:
    return wp.vec3d(xyz(row(p.trees.start, i)))


@wp.func
def first_height(start: wp.vec3d, end: wp.vec3d, one: wp.vec3d, two: wp.vec3d, three: wp.vec3d) -> int:
    """0 if an edge misses a face, else the side on which it starts.

    In double precision, since an edge that lies in a face's plane would otherwise cross by rounding.
    """
    along, zero = end - start, wp.float64(0.0)
    a, b, c = one - start, two - start, three - start
    normal = wp.cross(b - a, c - a)
    before, after = wp.dot(normal, a), wp.dot(normal, a - along)
    if before * after >= -_ROUNDING * wp.length_sq(normal) * wp.length_sq(along):
        return 0
    u, v, w = wp.dot(wp.cross(b, c), along), wp.dot(wp.cross(c, a), along), wp.dot(wp.cross(a, b), along)
    if wp.min(wp.min(u, v), w) < zero and wp.max(wp.max(u, v), w) > zero:
        return 0
    return wp.where(before < zero, 1, -1)


@wp.func
def mark_piercing(p: Piercing, worker: int, slot: int, other: int) -> None:
    edge, face, contact = ids_at(p.trees.table, slot), ids_at(p.trees.table, other), p.contact
    start, end = place_of(p, edge[0]), place_of(p, edge[1])
    side = first_height(start, end, place_of(p, face[0]), place_of(p, face[1]), place_of(p, face[2]))
    if side == 0:
        return
    for k in range(2):
        if ties_between(contact, wp.vec4i(edge[k], face[0], face[1], face[2]), False) == SPARED:
            return
    is_meant = is_soft(contact, wp.vec4i(edge[0], edge[1], face[0], face[1])) or is_soft(
        contact, wp.vec4i(edge[0], face[2], face[2], face[2])
    )
    rule = item(contact.rules, meeting(contact, edge[0], face[0]))
    if item(contact.points.clock, RUNNING) == 1:
        if is_meant:
            return
        raise_flag(contact.control, TANGLED)
        for k in range(3):
            set_byte(contact.tangled, edge[k], wp.where(rule & COLLIDER != 0, NAILED, PIERCED))
            set_byte(contact.tangled, face[k], wp.where(rule & COLLIDER != 0, NAILED, PIERCED))
        peel(contact, worker, edge, face, p.outward[other])
        return
    marks = CROSSES | wp.where(rule & (SAFE | PEELED) != 0 and not is_meant, UNWANTED, 0)
    if rule & SAFE == 0 and row(contact.traits, edge[0])[2] == row(contact.traits, face[0])[2]:
        marks |= LEAKED
    if rule & OUTWARD != 0:
        marks |= wp.where(float(side) * p.outward[other] < 0.0, FIRST_INSIDE, SECOND_INSIDE)
    p.pierces[slot] = p.pierces[slot] | marks


BEGIN_FINDING = once(begin_finding)
STAND_STILL = each(stand_still)
MARK_PIERCINGS = search(mark_piercing)
