"""Lifting points that lie behind a surface out to its nearest place, whether or not anything crosses."""

import warp as wp

from dgsim.gpu.closest import direction_and_length, pair_normal, point_face_weights, weighted
from dgsim.gpu.contact import FLAGGED, RISING, SUNK, Contact, is_rooted, meeting, raise_flag
from dgsim.gpu.launch.arrays import Floats, Ints, Rows, least, most, row, rows_at, set_row, with_w, xyz
from dgsim.gpu.launch.boxes import BOX_COLUMNS, EMPTY, Box
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tables import ids_at
from dgsim.gpu.launch.vector import tabulation
from dgsim.gpu.tree import Query, Trees, search
from dgsim.gpu.untangling import shift_through


@wp.struct
class Lifting:
    trees: Trees
    query: Query
    contact: Contact
    nearest: Ints  # for each point, the slot of a face; or -1
    distance: Floats
    widths: Rows  # as in `Repulsion`
    all_points: int  # 0 if only those that `mark_sunk` finds are searched for


@wp.func
def reach_out(p: Lifting, worker: int, i: int) -> None:
    place = xyz(row(p.contact.x, i))
    set_row(p.trees.start, i, with_w(place, row(p.contact.relations, meeting(p.contact, i, i))[3]))
    set_row(p.trees.end, i, with_w(place, 1.0 - float(p.all_points)))
    p.nearest[i] = -1
    if p.contact.control[FLAGGED] == 0:
        p.contact.tangled[i] = 0
    p.distance[i] = 1e10


@wp.func
def fit_zone(start: wp.mat44, end: wp.mat44, unused: wp.vec2) -> Box:
    """The box around a face and the prism behind it. Even a slanted one hardly reaches in front."""
    normal, _ = direction_and_length(wp.cross(xyz(start[1] - start[0]), xyz(start[2] - start[0])))
    box = Box()
    for c in range(3):
        inwards = -normal[c] * start[0, 3]
        box[c] = least(least(start[0, c], start[1, c]), start[2, c]) + least(inwards, 0.0)
        box[c + 3] = -most(most(start[0, c], start[1, c]), start[2, c]) - most(inwards, 0.0)
        box[c] = wp.where(start[0, 3] < 0.0, EMPTY, box[c])
        box[c + 3] = wp.where(start[0, 3] < 0.0, EMPTY, box[c + 3])
        box[c + 6] = box[c]
        box[c + 9] = box[c + 3]
    return box


@wp.func
def mark_sunk(p: Lifting, worker: int, slot: int, other: int) -> None:
    i, face = ids_at(p.trees.table, slot)[0], ids_at(p.trees.table, other)
    _, volume = pair_normal(rows_at(p.contact.x, wp.vec4i(i, face[0], face[1], face[2])), False)
    if volume < 0.0:
        set_row(p.trees.end, i, with_w(xyz(row(p.trees.end, i)), 0.0))
        raise_flag(p.contact.control, SUNK)


@wp.func
def way_from(p: Lifting, ids: wp.vec4i) -> tuple[wp.vec3, wp.vec3]:
    """The shortest vector from the face to the point, and the face's normal."""
    x = rows_at(p.contact.x, ids)
    weights, _ = point_face_weights(x)
    return weighted(x, weights), wp.normalize(wp.cross(xyz(x[2] - x[1]), xyz(x[3] - x[1])))


@wp.func
def keep_nearest(p: Lifting, worker: int, slot: int, other: int) -> None:
    i, face = ids_at(p.trees.table, slot)[0], ids_at(p.trees.table, other)
    ids = wp.vec4i(i, face[0], face[1], face[2])
    cross, volume = pair_normal(rows_at(p.contact.x, ids), False)
    if volume * volume >= wp.length_sq(cross) * p.distance[i] * p.distance[i]:
        return  # even its plane is too far
    way, normal = way_from(p, ids)
    # At an edge or a corner, the face that looks most squarely at the point tells its side.
    distance = 1.001 * wp.length(way) - 0.001 * wp.abs(wp.dot(way, normal))
    if distance < least(p.distance[i], row(p.trees.start, face[0])[3]):
        p.nearest[i] = other
        p.distance[i] = distance


@wp.func
def lift_point(p: Lifting, worker: int, i: int) -> None:
    if p.nearest[i] < 0:
        return
    face, contact = ids_at(p.trees.table, p.nearest[i]), p.contact
    if is_rooted(contact, i, face[0]):
        return
    ids = wp.vec4i(i, face[0], face[1], face[2])
    way, normal = way_from(p, ids)
    lift = row(contact.relations, meeting(contact, i, face[0]))[2]
    # Beside an open rim a point is neither in front nor behind.
    if wp.dot(way, normal) * wp.sign(lift) < -0.5 * wp.length(way):
        gap = row(contact.traits, i)[0] + row(p.widths, face[0])[3]
        shift = (normal * (wp.sign(lift) * gap) - way) * least(wp.abs(lift), 1.0)
        shift_through(contact, worker, ids, wp.sign(lift), shift)
        contact.tangled[i] = contact.tangled[i] | RISING
        raise_flag(contact.control, FLAGGED)


REACH_OUT = each(reach_out)
FIT_ZONES = tabulation(fit_zone, Trees, rows=("start", "end"), columns=BOX_COLUMNS, width=3)
MARK_SUNK = search(mark_sunk)
KEEP_NEAREST = search(keep_nearest)
LIFT_POINTS = each(lift_point)
