"""Keeping listed pairs their gap apart in each substep, with friction."""

import warp as wp

from dgsim.gpu.closest import (
    SMALL,
    direction_and_length,
    nearest_on_lines,
    pair_means,
    pair_normal,
    point_face_weights,
    weighted,
)
from dgsim.gpu.contact import (
    COUNTED_AS,
    CRUSHED,
    EDGE_SHARE,
    HELD,
    IN_FRONT,
    ITERATING,
    ITERATION,
    MOST_ITERATIONS,
    SQUEEZES,
    TOUCHING,
    Contact,
    Lists,
    meeting,
    raise_flag,
)
from dgsim.gpu.ground import meet_ground
from dgsim.gpu.launch.arrays import choose, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.passes import Pass, once
from dgsim.gpu.launch.tables import append, clear, length, set_cell
from dgsim.gpu.launch.tally import add, each_added_to
from dgsim.gpu.launch.vector import sieve
from dgsim.gpu.law import HOLDING_RANGE, TERM_COLUMNS, Terms, contact_push
from dgsim.gpu.pushes import (
    PUSH_COLUMNS,
    URGENCY,
    WEIGHTS,
    add_loads,
    load_of,
    loads_of,
    take_friction,
    take_push,
)

# 0: the urgency. 1: the side. 2-9: the rest of the push. 10-13: its loads. 14: how far apart the pair would
# end, in gaps. 15-18: its gap, frictions and difference of layers. 19: 1 between soft bodies.
Touch = wp.types.vector(20, float)
_REMEMBERED = (URGENCY, 0, *range(WEIGHTS, PUSH_COLUMNS))
_PARALLEL = wp.constant(1e-4)  # a squared sine
_PRESSED = wp.constant(0.05)  # gaps beyond the core, a pair may yet be pushed into it
_YIELDING = wp.constant(0.999)  # the room that is reported for a pair that is meant to overlap
_REGAIN = wp.constant(0.45)  # of an overlap, in one substep
_PARTING_SPEED = wp.constant(0.2)  # m/s
_FASTEST_PARTING = wp.constant(0.6)  # m/s from a collider; cloth let go deep in its gap would be shot out
# In one substep, contact can resist only the force that moves a point by its gap. So a point that is still
# this close in the last pass is given more mass, though no more weight, until its contacts hold.
_CRUSHING = wp.constant(0.55)
_SQUEEZED = wp.constant(0.75)  # many pairs this close ask for more substeps
_LOADING = wp.constant(0.85)
_HEAVIEST = wp.constant(200.0)
_FAR = wp.constant(1e10)


@wp.func
def touch(
    x: wp.mat44,
    b: wp.vec4,
    normal: wp.vec3,
    moved: wp.vec3,
    now: float,
    then: float,
    side: float,
    terms: Terms,
    rate: float,
    edges: bool,
) -> Touch:
    """The pair is `now` apart along `normal`, and will be `then` apart if nothing is done."""
    first_mass, second_mass = pair_means(x, 3, edges)[0], pair_means(x, 3, edges)[1]
    is_free = wp.where(least(first_mass, second_mass) > 0.0, 1.0, 0.0)
    gap = terms[1] * (1.0 - is_free * wp.where(edges, 1.0 - EDGE_SHARE, 0.0))
    overlap, per_gap = most(gap - most(now, 0.0), 0.0), 1.0 / (gap + SMALL)
    # An overlap may not grow, but it shrinks only gradually, since that turns into speed.
    sunk, is_held = overlap * per_gap, wp.abs(side) == HELD
    urgent = least(overlap * (0.1 + 0.4 * sunk * sunk), _FASTEST_PARTING / rate + is_free * overlap)
    regained = most(least(_REGAIN * overlap, _PARTING_SPEED / rate), urgent)
    allowed = wp.where(is_held, least(now, gap), gap - overlap + regained)
    is_near = wp.where(then < _FAR, now, _FAR) < (1.0 + HOLDING_RANGE) * gap
    own = Terms(terms)
    own[1] = gap
    own[2] = terms[2] * is_free  # friction against a collider is applied point by point
    own[3] = terms[3] * is_free
    size, correction = contact_push(normal, moved, is_near, now, then, allowed, own, rate)
    # Counting the overlap keeps a point that is squeezed from both sides from swinging between them.
    urgency = wp.where(size > 0.0, size + 4.0 * overlap, 0.0)
    room = most(then * per_gap, wp.where(terms[7] + wp.where(is_held, 1.0, 0.0) > 0.0, _YIELDING, -_FAR))

    t, lead = Touch(), terms[9] * is_free
    t[0] = urgency
    t[1] = side
    for k in range(4):
        yields = within(1.0 - wp.where(k == 0 or (k == 1 and edges), lead, -lead), 0.0, 1.0)
        t[2 + k] = b[k] * yields
        t[10 + k] = load_of(b[k], urgency, x[k, 3] * yields)
    for c in range(3):
        t[6 + c] = correction[c] * urgency
        t[15 + c] = terms[1 + c]
    t[9] = wp.where(room < 1.0, 1.0 - is_free, 0.0)  # a pair that only clings has no load to give friction
    t[14] = room
    t[18] = terms[9]
    t[19] = terms[10]
    return t


@wp.func
def touch_face(x: wp.mat44, s: wp.mat44, terms: Terms, rate: float) -> Touch:
    weights, over = point_face_weights(x)
    moved = weighted(s, weights)
    direction, distance = direction_and_length(weighted(x, weights))
    cross, volume = pair_normal(x, False)
    face, area = direction_and_length(cross)
    height, kind = volume / area, wp.abs(terms[0])
    squarely = wp.where(kind == HELD, 0.0, wp.where(over, wp.abs(height), _FAR))
    # A point that has just slipped through the face still belongs on the side that it came from.
    keeps_side = wp.where(kind > 1.0, 0.0, squarely) <= terms[1]
    side = wp.where(wp.where(keeps_side, terms[0], height) < 0.0, -1.0, 1.0)
    # Either plane parts the two. The wider one stops a sliding point from tripping over the next face's edge.
    by_face = wp.where(area > 1e-14, side * (height + wp.dot(face, moved)), -_FAR)
    by_rim = wp.where(squarely < _FAR, -_FAR, distance + wp.dot(direction, moved))
    normal, then = choose(by_face > by_rim, face * side, direction), most(by_face, by_rim)
    then = wp.where(
        least(wp.where(kind == IN_FRONT, side * height, 0.0), then + 0.5 * _FAR) < 0.0, _FAR, then
    )
    now = wp.where(squarely < _FAR, side * height, distance)
    return touch(x, weights, normal, moved, now, then, side * kind, terms, rate, False)


@wp.func
def touch_edge(x: wp.mat44, s: wp.mat44, terms: Terms, rate: float) -> Touch:
    along = nearest_on_lines(x)
    weights = wp.vec4(1.0 - along[0], along[0], along[1] - 1.0, -along[1])
    moved = weighted(s, weights)
    cross, volume = pair_normal(x, True)
    normal, size = direction_and_length(cross)
    height = volume / size
    sine = size * size / (wp.length_sq(xyz(x[1] - x[0])) * wp.length_sq(xyz(x[3] - x[2])) + SMALL)
    inside = least(least(least(along[0], 1.0 - along[0]), least(along[1], 1.0 - along[1])), sine - _PARALLEL)
    # Near parallel, the normal turns over with no crossing, so there the side is forgotten.
    trust = least(least(inside, terms[1] - wp.abs(height)), least(sine - 0.05, wp.abs(terms[0])))
    side = wp.where(wp.where(trust > 0.0, terms[0], height) < 0.0, -1.0, 1.0)
    then = wp.where(inside > 0.0, side * (height + wp.dot(normal, moved)), _FAR)
    kept_side = wp.where(sine > 0.05, side, 0.0)
    return touch(x, weights, normal * side, moved, side * height, then, kept_side, terms, rate, True)


@wp.func
def keep_touch(p: Contact, worker: int, ids: wp.vec4i, t: Touch) -> None:
    add_loads(p, worker, ids, wp.vec4(t[10], t[11], t[12], t[13]))
    room, most_passes, done = t[14], item(p.control, MOST_ITERATIONS), item(p.control, ITERATION)
    if room >= _YIELDING:
        return
    if row(p.traits, ids[0])[2] == row(p.traits, ids[3])[2]:
        own_passes = int(row(p.relations, meeting(p, ids[0], ids[0]))[2])
        most_passes = wp.where(own_passes > 0, own_passes, most_passes)
    # Later passes defend only a core of the gap, so that their pushes grow from nothing and cause no jolt.
    core = wp.where(done == 0, p.firmness[0] * (1.0 - 1.0 / within(float(most_passes), 3.0, 30.0)), _YIELDING)
    if room >= core + _PRESSED:
        return
    if room < core and done + 1 < most_passes:
        raise_flag(p.control, CRUSHED)
    if done == 0:
        terms = Terms(t[1], core * t[15], t[16], t[17], 0.0, 0.0, 0.0, 0.0, 0.0, t[18], t[19])
        slot = append(p.noted, worker, ids)
        for column in range(TERM_COLUMNS):
            set_cell(p.noted, slot, column, terms[column])
    if room < _SQUEEZED and done == most_passes - 1:
        add(p.counts, worker, SQUEEZES, wp.vec4(COUNTED_AS, 0.0, 0.0, 0.0))
    if room < _CRUSHING and done == most_passes - 1:
        for k in range(4):
            if t[10 + k] > 0.0:
                raise_flag(p.crushed, ids[k])


@wp.func
def push_point(p: Contact, worker: int, i: int) -> None:
    pushed, move = take_push(p, i)
    if pushed:
        s = xyz(row(p.s, i)) + move
        set_row(p.s, i, with_w(s + take_friction(p, i, s), 0.0))
        meet_ground(p.points, i, 0.0)
        if item(p.crushed, i) == 1:
            p.crushed[i] = 0
            p.points.ballast[i] = 1.0 - most((1.0 - p.points.ballast[i]) * _LOADING, 1.0 / _HEAVIEST)


@wp.func
def note_contacts(p: Lists) -> None:
    p.control[TOUCHING] = int(length(p.face_contacts) + length(p.edge_contacts) > 0)


@wp.func
def end_pass(p: Lists) -> None:
    p.control[ITERATION] = p.control[ITERATION] + 1
    p.control[ITERATING] = p.control[CRUSHED]
    p.control[CRUSHED] = 0
    if p.control[ITERATING] == 0:
        p.control[ITERATION] = 0
        clear(p.crushed_faces)
        clear(p.crushed_edges)


def touch_passes(*functions: wp.Function) -> list[Pass]:
    return [sieve(law, keep_touch, rows=("x", "s"), remember=_REMEMBERED, always=2) for law in functions]


TOUCH = touch_passes(touch_face, touch_edge)
PUSH_POINTS = each_added_to(push_point, loads_of)
NOTE_CONTACTS = once(note_contacts)
END_PASS = once(end_pass)
