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
from dgsim.gpu.contact import DEEP, ITERATING, ITERATION, MOST_ITERATIONS, PASSES, Contact, Lists
from dgsim.gpu.ground import rest_on_ground, with_friction
from dgsim.gpu.launch.arrays import choose, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.tables import clear, length
from dgsim.gpu.launch.vector import sieve
from dgsim.gpu.pushes import list_push, take_push

# 0: the depth. 1-4: the weights. 5-7: the correction. 8: the urgency. 9: positive if crushed. 10: the side.
Touch = wp.types.vector(11, float)
_PARALLEL = wp.constant(1e-4)  # a squared sine
_CRUSHED = wp.constant(0.5)  # of the gap


@wp.func
def touch(
    b: wp.vec4, normal: wp.vec3, moved: wp.vec3, now: float, then: float, side: float, data: wp.vec3
) -> Touch:
    """The pair is `now` apart along `normal`, and will be `then` apart if nothing is done."""
    gap, apart = data[1], most(now, 0.0)
    overlap = most(gap - apart, 0.0)
    # An overlap may not grow, but it shrinks only gradually, since that turns into speed.
    sunk = overlap / (gap + SMALL)
    depth = gap - overlap * (0.9 - 0.5 * sunk * sunk) - then
    c = with_friction(normal, depth, moved, data[2])
    crushed = least(_CRUSHED * gap - then, depth - 0.1 * gap)
    return Touch(depth, b[0], b[1], b[2], b[3], c[0], c[1], c[2], depth + overlap, crushed, side)


@wp.func
def touch_face(x: wp.mat44, s: wp.mat44, data: wp.vec3) -> Touch:
    weights, over = point_face_weights(x)
    moved = weighted(s, weights)
    direction, distance = direction_and_length(weighted(x, weights))
    cross, volume = pair_normal(x, False)
    face, area = direction_and_length(cross)
    height = volume / area
    # A point that has just slipped through the face still belongs on the side that it came from.
    side = wp.where(
        wp.where(over, wp.abs(height), 1e30) < data[1], data[0], wp.where(height < 0.0, -1.0, 1.0)
    )
    # Either plane parts the two. The wider one stops a sliding point from tripping over the next face's edge.
    by_face = wp.where(area > 1e-14, side * (height + wp.dot(face, moved)), -1e30)
    by_rim = wp.where(over, -1e30, distance + wp.dot(direction, moved))
    normal = choose(by_face > by_rim, face * side, direction)
    return touch(
        weights, normal, moved, wp.where(over, side * height, distance), most(by_face, by_rim), side, data
    )


@wp.func
def touch_edge(x: wp.mat44, s: wp.mat44, data: wp.vec3) -> Touch:
    along = nearest_on_lines(x)
    weights = wp.vec4(1.0 - along[0], along[0], along[1] - 1.0, -along[1])
    moved = weighted(s, weights)
    cross, volume = pair_normal(x, True)
    normal, size = direction_and_length(cross)
    height = volume / size
    sine = size * size / (wp.length_sq(xyz(x[1] - x[0])) * wp.length_sq(xyz(x[3] - x[2])) + SMALL)
    inside = least(least(least(along[0], 1.0 - along[0]), least(along[1], 1.0 - along[1])), sine - _PARALLEL)
    # Near parallel, the normal turns over with no crossing, so there the side is forgotten.
    trust = least(least(inside, data[1] - wp.abs(height)), least(sine - 0.05, wp.abs(data[0])))
    side = wp.where(trust > 0.0, data[0], wp.where(height < 0.0, -1.0, 1.0))
    then = wp.where(inside > 0.0, side * (height + wp.dot(normal, moved)), 1e10)
    return touch(weights, normal * side, moved, side * height, then, wp.where(sine > 0.05, side, 0.0), data)


@wp.func
def keep_touch(p: Contact, worker: int, ids: wp.vec4i, t: Touch) -> None:
    list_push(p, worker, ids, wp.vec4(t[1], t[2], t[3], t[4]), wp.vec3(t[5], t[6], t[7]), t[8])
    if t[9] > 0.0 and p.control[DEEP] == 0:
        p.control[DEEP] = 1


@wp.func
def push_point(p: Contact, worker: int, i: int) -> None:
    pushed, move = take_push(p, i)
    if pushed:
        set_row(p.s, i, row(p.s, i) + with_w(move, 0.0))
        rest_on_ground(p.points, worker, i)


@wp.func
def begin_passes(p: Lists) -> None:
    p.control[ITERATION] = 0
    p.control[ITERATING] = int(length(p.face_contacts) + length(p.edge_contacts) > 0)


@wp.func
def end_pass(p: Lists) -> None:
    clear(p.pushes)
    p.control[PASSES] = p.control[PASSES] + 1
    p.control[ITERATION] = p.control[ITERATION] + 1
    p.control[ITERATING] = p.control[DEEP] * int(p.control[ITERATION] < p.control[MOST_ITERATIONS])
    p.control[DEEP] = 0


TOUCH = [sieve(function, keep_touch, rows=("x", "s"), remember=True) for function in (touch_face, touch_edge)]
PUSH_POINTS = each(push_point)
BEGIN_PASSES = once(begin_passes)
END_PASS = once(end_pass)
