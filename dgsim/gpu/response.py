"""Keeping listed pairs their gap apart in each substep, with friction."""

import warp as wp

from dgsim.gpu.closest import (
    SMALL,
    direction_and_length,
    nearest_on_lines,
    pair_normal,
    point_face_weights,
    weighted,
)
from dgsim.gpu.contact import (
    CRUSHED,
    HELD,
    IN_FRONT,
    ITERATING,
    ITERATION,
    LAYERED,
    MOST_ITERATIONS,
    PASSES,
    TOUCHING,
    Contact,
    Lists,
    meeting,
    raise_flag,
)
from dgsim.gpu.ground import meet_ground
from dgsim.gpu.launch.arrays import choose, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.tables import append, clear, length, set_cell
from dgsim.gpu.launch.vector import sieve
from dgsim.gpu.law import HOLDING_RANGE, TERM_COLUMNS, Terms, contact_push
from dgsim.gpu.pushes import list_push, take_friction, take_push

# 0: the urgency. 1-4: the weights. 5-7: the correction. 8: how far apart the pair would end, in gaps.
# 9-11: its gap and frictions. 12: 1 if one side cannot move. 13: its side.
Touch = wp.types.vector(14, float)
_PARALLEL = wp.constant(1e-4)  # a squared sine
_PRESSED = wp.constant(0.05)  # gaps beyond the core, a pair may yet be pushed into it
_YIELDING = wp.constant(0.999)  # the room that is reported for a pair that is meant to overlap
_REGAIN = wp.constant(0.35)  # of an overlap, in one substep
_PARTING_SPEED = wp.constant(0.1)  # m/s
# In one substep, contact can resist only the force that moves a point by its gap. So a point that is still
# this close in the last pass is given more mass, though no more weight, until its contacts hold.
_CRUSHING = wp.constant(0.55)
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
) -> Touch:
    """The pair is `now` apart along `normal`, and will be `then` apart if nothing is done."""
    gap = terms[1]
    overlap = most(gap - most(now, 0.0), 0.0)
    # An overlap may not grow, but it shrinks only gradually, since that turns into speed.
    per_gap = 1.0 / (gap + SMALL)
    sunk = overlap * per_gap
    is_held = wp.abs(side) == HELD
    regained = most(least(_REGAIN * overlap, _PARTING_SPEED / rate), overlap * (0.1 + 0.4 * sunk * sunk))
    allowed = wp.where(is_held, least(now, gap), gap - overlap + regained)
    is_near = wp.where(then < _FAR, now, _FAR) < (1.0 + HOLDING_RANGE) * gap
    first = x[0, 3] + wp.where(b[1] > 0.0, x[1, 3], 0.0)
    against_collider = wp.where(least(first, x[2, 3] + x[3, 3] - least(b[1], 0.0) * x[1, 3]) > 0.0, 0.0, 1.0)
    own = Terms(terms)
    own[2] = terms[2] * (1.0 - against_collider)
    own[3] = terms[3] * (1.0 - against_collider)
    size, c = contact_push(normal, moved, is_near, now, then, allowed, own, rate)
    # Counting the overlap keeps a point that is squeezed from both sides from swinging between them.
    urgency = wp.where(size > 0.0, size + 4.0 * overlap, 0.0)
    room = wp.where(terms[7] + wp.where(is_held, 1.0, 0.0) > 0.0, most(then * per_gap, _YIELDING), then * per_gap)
    return Touch(urgency, b[0], b[1], b[2], b[3], c[0], c[1], c[2], room, gap, terms[2], terms[3], against_collider, side)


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
    then = wp.where(least(wp.where(kind == IN_FRONT, height, 0.0), then + 0.5 * _FAR) < 0.0, _FAR, then)
    now = wp.where(squarely < _FAR, side * height, distance)
    return touch(x, weights, normal, moved, now, then, side * kind, terms, rate)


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
    return touch(x, weights, normal * side, moved, side * height, then, kept_side, terms, rate)


@wp.func
def keep_touch(p: Contact, worker: int, ids: wp.vec4i, t: Touch) -> None:
    weights, yields = wp.vec4(t[1], t[2], t[3], t[4]), wp.vec4(1.0)
    if item(p.control, LAYERED) == 1:
        first = row(p.relations, meeting(p, ids[0], ids[3]))[0]
        second = row(p.relations, meeting(p, ids[3], ids[0]))[0]
        yields = wp.vec4(first, wp.where(weights[1] > 0.0, first, second), second, second)
    grips = wp.where(t[8] < 1.0, t[12], 0.0)  # a pair that only clings has no load to give friction
    list_push(p, worker, ids, weights, yields, wp.vec3(t[5], t[6], t[7]), t[0], wp.vec2(t[10], t[11]) * grips)
    most_passes, is_first = item(p.control, MOST_ITERATIONS), item(p.control, ITERATION) == 0
    # Later passes defend only a core of the gap, so that their pushes grow from nothing and cause no jolt.
    core = wp.where(is_first, 1.0 - 1.0 / within(float(most_passes), 3.0, 30.0), 1.0)
    if t[8] < wp.where(is_first, core, _YIELDING):
        raise_flag(p.control, CRUSHED)
    if is_first and t[8] < least(core + _PRESSED, _YIELDING):
        slot, terms = append(p.noted, worker, ids), Terms(t[13], core * t[9], t[10], t[11], 0.0, 0.0, 0.0, 0.0, 0.0)
        for column in range(TERM_COLUMNS):
            set_cell(p.noted, slot, column, terms[column])
    if t[8] < _CRUSHING and item(p.control, ITERATION) == most_passes - 1:
        for k in range(4):
            if row(p.x, ids[k])[3] * yields[k] > 0.0:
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
    clear(p.pushes)
    p.control[PASSES] = p.control[PASSES] + 1
    p.control[ITERATION] = p.control[ITERATION] + 1
    p.control[ITERATING] = p.control[CRUSHED] * int(p.control[ITERATION] < p.control[MOST_ITERATIONS])
    p.control[CRUSHED] = 0
    if p.control[ITERATING] == 0:
        p.control[ITERATION] = 0
        clear(p.crushed_faces)
        clear(p.crushed_edges)


TOUCH = [sieve(function, keep_touch, rows=("x", "s"), remember=True) for function in (touch_face, touch_edge)]
PUSH_POINTS = each(push_point)
NOTE_CONTACTS = once(note_contacts)
END_PASS = once(end_pass)
