"""Closing an interval: making sure that nothing crosses on the straight way from its start to its end.

Pairs that would are pushed apart, round after round (Bridson, Fedkiw and Anderson 2002). Whatever a round
moves is searched again, so no pair is missed however far a point went.
"""

import warp as wp

from dgsim.gpu.closest import (
    SMALL,
    direction_and_length,
    pair_normal,
    pair_sum,
    pair_weights,
    separation,
    weighted,
)
from dgsim.gpu.contact import (
    COLLIDING,
    IDLE_ROUNDS,
    ROUND,
    ROUNDS,
    SPARED,
    STRAYED,
    TANGLED,
    UNSAFE,
    ZONING,
    Contact,
    Lists,
    is_caught,
    is_soft,
    meeting,
    ties_between,
)
from dgsim.gpu.ground import clearance
from dgsim.gpu.intervals import COINCIDENT
from dgsim.gpu.launch.arrays import item, least, most, row, rows_at, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.tables import append, clear, length, set_cell
from dgsim.gpu.launch.vector import sieve
from dgsim.gpu.pinned_gaps import share_left_by_pins
from dgsim.gpu.points import PLANE, SINCE_OPEN
from dgsim.gpu.pushes import CORRECTION, URGENCY, WEIGHTS, add_loads, load_of, take_push
from dgsim.gpu.untangling import note_blocked

PUSH_ROUNDS = wp.constant(12)  # before what still collides is moved as one
# Zones can only grow, so the rounds end. If none grows, what collides is held by colliders that disagree.
_MOST_IDLE_ROUNDS = wp.constant(4)


@wp.func
def least_distance(distance: float, skin: float) -> float:
    """A pair inside its skin may come closer only by less and less, so that rounding never decides."""
    return least(skin, distance * (1.0 - 0.3 * least(distance / skin, 1.0)))


@wp.func
def doubt(start: wp.mat44, end: wp.mat44, edges: bool) -> wp.vec2:
    direction, distance = direction_and_length(weighted(start, pair_weights(start, edges)))
    floor = least_distance(distance, pair_sum(start, 3, edges))
    return wp.vec2(
        floor - least(separation(start, direction, edges), separation(end, direction, edges)), float(edges)
    )


@wp.func
def doubt_face(start: wp.mat44, end: wp.mat44, unused: wp.vec2) -> wp.vec2:
    return doubt(start, end, False)


@wp.func
def doubt_edge(start: wp.mat44, end: wp.mat44, unused: wp.vec2) -> wp.vec2:
    return doubt(start, end, True)


@wp.func
def parting(x: wp.mat44, edges: bool) -> tuple[wp.vec4, wp.vec3, float]:
    """The weights, and the direction that parts the two most, with how far."""
    weights = pair_weights(x, edges)
    direction, _ = direction_and_length(weighted(x, weights))
    apart = separation(x, direction, edges)
    # Between points that nearly coincide the direction is mostly rounding, but the normal is not.
    cross, volume = pair_normal(x, edges)
    normal = wp.normalize(cross) * wp.sign(volume)
    if separation(x, normal, edges) > apart:
        return weights, normal, separation(x, normal, edges)
    return weights, direction, apart


@wp.func
def sweep_pair(p: Contact, worker: int, ids: wp.vec4i, found: wp.vec2) -> None:
    """Conservative advancement (Mirtich 1996): go on for as long as the present plane parts the two."""
    if (
        is_caught(p, ids, found[1] > 0.0, False)
        or is_soft(p, ids)
        or ties_between(p, ids, found[1] > 0.0) == SPARED
    ):
        return
    start, end, edges = rows_at(p.start, ids), rows_at(p.end, ids), found[1] > 0.0
    first = start[0]
    origin, last_origin = wp.outer(wp.vec4(1.0), first), wp.outer(wp.vec4(1.0), end[0])
    skin, x, goal = pair_sum(start, 3, edges), start - origin, end - last_origin
    skin *= share_left_by_pins(p, ids, edges, item(p.rules, meeting(p, ids[0], ids[3])))
    weights, direction, distance = parting(x, edges)
    w = rows_at(p.x, ids)
    if distance < COINCIDENT or w[0, 3] + w[1, 3] + w[2, 3] + w[3, 3] == 0.0:
        return
    floor, apart = least_distance(distance, skin) - 0.3 * COINCIDENT, distance
    for _ in range(32):
        finally_apart = separation(goal, direction, edges)
        if finally_apart >= floor:
            return
        # Separation is concave in time, so it stays above the straight line between its two values.
        x += (goal - x) * least((apart - 0.8 * floor) / (apart - finally_apart + SMALL), 1.0)
        weights, direction, apart = parting(x, edges)
        if apart < floor:
            break
    wanted = least(distance + 0.2 * skin, 2.0 * skin)
    depth = most(wanted - wp.dot(weighted(goal, weights), direction), 0.2 * skin)
    slot, loads = append(p.kept, worker, ids), wp.vec4()
    set_cell(p.kept, slot, URGENCY, depth)
    for k in range(4):
        set_cell(p.kept, slot, WEIGHTS + k, weights[k])
        loads[k] = load_of(weights[k], depth, w[k, 3])
    for c in range(3):
        set_cell(p.kept, slot, CORRECTION + c, direction[c] * depth * depth)
    add_loads(p, worker, ids, loads)


@wp.func
def redirect(p: Contact, i: int, end: wp.vec3) -> None:
    """End the interval at `end`, with the mean velocity of the way there."""
    points = p.points
    s = with_w((end - xyz(row(p.start, i))) / float(points.clock[SINCE_OPEN]), 0.0)
    set_row(p.end, i, with_w(end, 0.0))
    set_row(p.s, i, s)
    set_row(points.offset, i, with_w(end - xyz(row(points.base, i)), 0.0) - s)
    set_row(p.x, i, row(points.base, i) + row(points.offset, i))


@wp.func
def sinking(p: Contact, i: int, end: wp.vec3) -> float:
    """How much further into the ground `end` is than the interval's start."""
    return most(least(clearance(p.points, i, xyz(row(p.start, i))), 0.0) - clearance(p.points, i, end), 0.0)


@wp.func
def push_path(p: Contact, worker: int, i: int) -> None:
    pushed, move = take_push(p, i)
    end = xyz(row(p.end, i))
    if pushed:
        note_blocked(p, i, move)
        redirect(p, i, end + move + xyz(row(p.points.world, PLANE)) * sinking(p, i, end + move))
    else:
        set_row(p.end, i, with_w(end, 1.0))


@wp.func
def judge_round(p: Lists) -> None:
    colliding = int(length(p.pushes) > 0)
    p.control[COLLIDING] = colliding
    p.control[ZONING] = colliding * int(p.control[ROUND] >= PUSH_ROUNDS)
    p.control[ROUND] = p.control[ROUND] + 1
    p.control[IDLE_ROUNDS] = (p.control[IDLE_ROUNDS] + 1) * p.control[ZONING]
    p.control[UNSAFE] = colliding * int(p.control[IDLE_ROUNDS] < _MOST_IDLE_ROUNDS)
    p.control[STRAYED] = p.control[UNSAFE]
    p.control[ROUNDS] = p.control[ROUNDS] + colliding
    if colliding > p.control[UNSAFE]:  # as between colliders that overlap, where cloth has no legal place
        p.control[TANGLED] = 1


@wp.func
def end_round(p: Lists) -> None:
    clear(p.pushes)
    clear(p.face_suspects)
    clear(p.edge_suspects)


SWEEP = [sieve(function, sweep_pair, rows=("start", "end")) for function in (doubt_face, doubt_edge)]
PUSH_PATHS = each(push_path)
JUDGE_ROUND = once(judge_round)
END_ROUND = once(end_round)
