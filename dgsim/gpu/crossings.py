"""Finding the edges that pass through faces."""

import warp as wp

from dgsim.gpu.contact import TANGLED, Contact
from dgsim.gpu.launch.arrays import Ints, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tables import ids_at
from dgsim.gpu.tree import Query, Trees, search


@wp.struct
class Piercing:
    trees: Trees
    query: Query
    contact: Contact
    pierces: Ints  # for each slot of the trees


@wp.func
def stand_still(p: Contact, worker: int, i: int) -> None:
    place = with_w(xyz(row(p.x, i) + row(p.s, i)), 0.0)
    set_row(p.start, i, place)
    set_row(p.end, i, place)
    p.tangled[i] = 0


@wp.func
def place_of(p: Piercing, i: int) -> wp.vec3d:
    return wp.vec3d(xyz(row(p.trees.start, i)))


@wp.func
def mark_piercing(p: Piercing, worker: int, slot: int, other: int) -> None:
    """In double precision, since an edge that lies in a face's plane would otherwise cross by rounding."""
    edge, face = ids_at(p.trees.table, slot), ids_at(p.trees.table, other)
    start, zero = place_of(p, edge[0]), wp.float64(0.0)
    along = place_of(p, edge[1]) - start
    a, b, c = place_of(p, face[0]) - start, place_of(p, face[1]) - start, place_of(p, face[2]) - start
    normal = wp.cross(b - a, c - a)
    before, after = wp.dot(normal, a), wp.dot(normal, a - along)
    if before * after >= zero:
        return
    u, v, w = wp.dot(wp.cross(b, c), along), wp.dot(wp.cross(c, a), along), wp.dot(wp.cross(a, b), along)
    if wp.min(wp.min(u, v), w) < zero and wp.max(wp.max(u, v), w) > zero:
        return
    p.pierces[slot] = 1
    p.contact.control[TANGLED] = 1
    for k in range(3):
        p.contact.tangled[edge[k]] = 1
        p.contact.tangled[face[k]] = 1


STAND_STILL = each(stand_still)
MARK_PIERCINGS = search(mark_piercing)
