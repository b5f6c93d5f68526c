"""The fail-safe's last resort: what keeps colliding moves as one (Provot 1997, zones of impact).

A zone takes one affine motion, under which nothing in it can cross. If it touches colliders or pins, that is
the motion that fits theirs best; otherwise it is its mean, which keeps its momentum. Zones are rare, so one
thread builds them, in the order of the points.
"""

import warp as wp

from dgsim.gpu.contact import IDLE_ROUNDS, ROUND, Contact
from dgsim.gpu.failsafe import PUSH_ROUNDS, redirect, sinking
from dgsim.gpu.launch.arrays import Floats, Ints, row, with_w, xyz
from dgsim.gpu.launch.passes import once
from dgsim.gpu.launch.tables import ids_at, part_length
from dgsim.gpu.points import PLANE

_HELD_MASS = wp.constant(1e6)  # of a point that cannot be moved, against the zone's first


@wp.struct
class Zones:
    contact: Contact
    leader: Ints  # a lower point of the same zone; itself for the first; -1 outside all zones
    stirred: Ints  # of a leader: 1 if its zone collided in this round
    sums: wp.array[wp.mat44]  # of a leader: mass-weighted starts and moves; then its affine map
    spread: wp.array[wp.mat33]
    lift: Floats  # of a leader: how far its zone is raised out of the ground; -1 if it is held, and so is not
    count: int


@wp.func
def leader_of(p: Zones, point: int) -> int:
    at = point
    while p.leader[at] >= 0 and p.leader[at] != at:
        p.leader[at] = p.leader[p.leader[at]]
        at = p.leader[at]
    return at


@wp.func
def join_colliding(p: Zones) -> None:
    table = p.contact.table
    for part in range(table.parts):
        for place in range(part_length(table, part)):
            ids = ids_at(table, part * table.capacity + place)
            for k in range(4):
                a, b = leader_of(p, ids[0]), leader_of(p, ids[k])
                if a != b:
                    p.contact.control[IDLE_ROUNDS] = 0
                p.leader[a] = wp.min(a, b)
                p.leader[b] = wp.min(a, b)
                p.stirred[ids[k]] = 1


@wp.func
def path_of(p: Zones, i: int) -> tuple[wp.vec3, wp.vec3]:
    """The start, measured from the zone's first point, and the move."""
    start = xyz(row(p.contact.start, i))
    return start - xyz(row(p.contact.start, p.leader[i])), xyz(row(p.contact.end, i)) - start


@wp.func
def fit_motions(p: Zones) -> None:
    """Leave in `sums` the matrix that takes a point's place in its zone to its move."""
    for i in range(p.count):
        if p.leader[i] >= 0:
            first = leader_of(p, i)
            p.leader[i] = first
            p.stirred[first] = p.stirred[first] | p.stirred[i]
            if first == i:
                p.sums[i] = wp.mat44()
                p.spread[i] = wp.mat33()
                p.lift[i] = 0.0
            place, move = path_of(p, i)
            w, usual = row(p.contact.x, i)[3], wp.max(row(p.contact.x, first)[3], 1.0)
            if w == 0.0:
                p.lift[first] = -1.0  # or it would be raised into what holds it
                p.sums[first] = p.sums[first] + wp.outer(with_w(move, 1.0), with_w(place, 1.0)) * _HELD_MASS
                p.spread[first] = p.spread[first] + wp.outer(place, place) * _HELD_MASS
            else:
                p.sums[first] = p.sums[first] + wp.outer(with_w(move, 1.0), wp.vec4(0.0, 0.0, 0.0, usual / w))
    for i in range(p.count):
        if p.leader[i] == i:
            sums = p.sums[i] / p.sums[i][3, 3]
            centre, mean = xyz(sums[3]), wp.vec3(sums[0, 3], sums[1, 3], sums[2, 3])
            spread = p.spread[i] / p.sums[i][3, 3] - wp.outer(centre, centre)
            moments = wp.matrix_from_rows(xyz(sums[0]), xyz(sums[1]), xyz(sums[2])) - wp.outer(mean, centre)
            # In directions in which the held points have no extent, the zone keeps its shape.
            size = wp.trace(spread) + 1e-3 * wp.dot(centre, centre) + 1e-8
            slope = moments * wp.inverse(spread / size + 1e-3 * wp.identity(3, float)) / size
            mean -= slope * centre
            p.sums[i] = wp.matrix_from_rows(
                with_w(slope[0], mean[0]), with_w(slope[1], mean[1]), with_w(slope[2], mean[2]), wp.vec4()
            )


@wp.func
def is_led(p: Zones, i: int) -> bool:
    if p.leader[i] < 0:
        return False
    return p.stirred[p.leader[i]] == 1 and row(p.contact.x, i)[3] > 0.0


@wp.func
def end_in_zone(p: Zones, i: int) -> wp.vec3:
    place, _ = path_of(p, i)
    return xyz(row(p.contact.start, i)) + xyz(p.sums[p.leader[i]] * with_w(place, 1.0))


@wp.func
def move_zones(p: Zones) -> None:
    for i in range(p.count):
        p.stirred[i] = 0
        if p.contact.control[ROUND] == PUSH_ROUNDS + 1:
            p.leader[i] = -1
    join_colliding(p)
    fit_motions(p)
    for i in range(p.count):
        if is_led(p, i) and p.lift[wp.max(p.leader[i], 0)] >= 0.0:
            p.lift[p.leader[i]] = wp.max(p.lift[p.leader[i]], sinking(p.contact, i, end_in_zone(p, i)))
    for i in range(p.count):
        if is_led(p, i):
            redirect(
                p.contact,
                i,
                end_in_zone(p, i)
                + xyz(row(p.contact.points.world, PLANE)) * wp.max(p.lift[p.leader[i]], 0.0),
            )


MOVE_ZONES = once(move_zones)
