"""Grains against the ground, colliders and solved bodies.

What does not yield stops a grain at once. But a grain may outweigh the points of cloth under it many times,
and their springs could then not bear it in one pass. So it lends them its mass for the rest of the substep.
That mass arrives with the displacement that would just make room for the grain, and the grain then takes
back whatever has changed it. This keeps momentum exactly, and pooling the masses adds no energy. But the
pull within the cloth would speed up a grain that slides, so that part is handed to the body as a whole.

A rigid body borrows nothing. It takes an impulse, with its mass split among its contacts (Tonge et al.
2012). The grain goes along with its surface at once, and owes it the rest of the impulse.
"""

import warp as wp

from dgsim.gpu.closest import direction_and_length, pair_normal, point_face_weights, weighted
from dgsim.gpu.grains.bouncing import with_bounce
from dgsim.gpu.grains.clinging import borne, correction, holder_of, holds_of
from dgsim.gpu.grains.swarm import BOUNCES, REACH, STICKS, SURFACE, Swarm, step_of, stride_of, system_row
from dgsim.gpu.grains.wall_tree import (
    MOST_NEAR,
    Walls,
    corners_of,
    motion_against,
    value_at,
    walled_count,
    with_corners,
)
from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, number, row, set_row, with_w, xyz
from dgsim.gpu.launch.counted import each_counted
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import set_item
from dgsim.gpu.launch.tally import Tally, add, reset, total
from dgsim.gpu.points import GROUND, PLANE, RUNNING

MOST_HELD = wp.constant(8)
SHARES, BROUGHT, SLIP, LOAN_ROWS = (wp.constant(k) for k in range(4))
_REGAIN = wp.constant(0.1)  # of an overlap in a substep, by a shift that adds no speed
_WEDGED = wp.constant(0.4)  # of its overlap, with which a grain that cannot give way pushes back
_HEAVIEST = wp.constant(1e6)  # of a point's own mass, the most that one grain lends it
_SUMMED = wp.constant(1e-3)  # such ratios are scaled to fit a tally


@wp.struct
class Meeting:
    walls: Walls
    moves: Rows  # as in `Piling`; and then the shift out of the deepest overlap
    held_counts: Ints  # each grain's contacts with what yields
    held: Ints  # [grains, MOST_HELD] their elements
    # For each of those: the share of the grain's mass at each corner, the displacement that it brings, and
    # the slip that friction leaves.
    loans: Rows
    sums: Tally  # for each point of cloth, the momentum and the mass that it is lent, over its own mass
    borrows: Floats  # 1 for a point that keeps that mass through the substep
    # Its displacement once it is lent that. For a rigid body's, that before, and the share of a push given.
    pooled: Rows
    levers: Floats  # for a rigid body's point, the most that a push moves it over what it would alone; else 0
    lightness: Floats  # each solved body's inverse mass
    # For each, over its mass: the momentum that grains hand it, and the mass that it is lent. For a rigid
    # body the last is the sum of its grains' masses over that with which it resists each.
    burdens: Tally
    debts: Rows  # for each grain, the displacement that it has yet to hand to a rigid body
    backs: Rows  # for each grain, the normal of what stopped it and does not yield, or 0
    # Two for each grain that sticks to what yields: the normal there, and which loan that is, counted from
    # 1; then its holds.
    clings: Rows
    # For each point of cloth, in a stride of several substeps: what each adds to its displacement, and its
    # own share of its mass, or 0 if it is not pushed; its last displacement; and how much further it came
    # than it would have at that speed.
    pushes: Rows
    lasts: Rows
    leads: Rows


@wp.func
def meeting_count(p: Meeting) -> int:
    return walled_count(p.walls)


@wp.func
def ground_height(p: Swarm, i: int) -> float:
    plane, x = row(p.points.world, PLANE), row(p.x, i)
    return wp.where(system_row(p, i, REACH)[2] > 0.0, wp.dot(xyz(x), xyz(plane)) - plane[3] - x[3], 1e30)


@wp.func
def body_at(p: Meeting, point: int) -> int:
    return int(row(p.walls.swarm.points.traits, point)[2])


@wp.func
def not_against(move: wp.vec3, normal: wp.vec3) -> wp.vec3:
    return move - normal * least(wp.dot(move, normal), 0.0)


@wp.func
def lend_mass(p: Meeting, worker: int, i: int, count: int, inverse_mass: float) -> None:
    for at in range(i * MOST_HELD, i * MOST_HELD + count):
        ids, shares = (
            corners_of(p.walls, item(p.held, at)),
            row(p.loans, LOAN_ROWS * at + SHARES) / float(count),
        )
        body, burden = body_at(p, ids[0]), float(0.0)
        whole = number(p.lightness, body) / inverse_mass
        for k in range(3):
            lightness = row(p.walls.swarm.points.x, ids[k])[3] / inverse_mass
            if lightness > 0.0:
                shares[k + 1] = least(shares[k + 1], _HEAVIEST / lightness)
                brought = with_w(xyz(row(p.loans, LOAN_ROWS * at + BROUGHT)), _SUMMED)
                add(p.sums, worker, ids[k], brought * (shares[k + 1] * lightness))
                lever = number(p.levers, ids[k])
                burden += shares[k + 1] * wp.where(lever > 0.0, lightness * lever, whole)
        add(p.burdens, worker, body, wp.vec4(0.0, 0.0, 0.0, burden * _SUMMED))
        set_row(p.loans, LOAN_ROWS * at + SHARES, shares)


@wp.func
def meet_walls(p: Meeting, worker: int, i: int) -> None:
    swarm, points, moves = p.walls.swarm, p.walls.swarm.points, row(p.moves, i)
    own, traits, place = row(swarm.s, i), row(swarm.traits, i), row(swarm.x, i)
    if own[3] == 0.0:
        return
    debt = row(p.debts, i)
    s, is_touched, held = xyz(own + moves + debt), moves[3] + wp.length_sq(debt) > 0.0, int(0)
    up, height = xyz(row(points.world, PLANE)), ground_height(swarm, i)
    deepest, depth = most(-height, 0.0), -most(height, 0.0) - wp.dot(s, up)
    outwards, back = wp.vec3(up), wp.vec3()
    squeeze, squeezed = wp.vec4(), int(0)  # the normal and overlap of its deepest loan, and which that is
    ground, dt, holds = row(points.world, GROUND), step_of(swarm), wp.vec2()
    holder, stickiness, bounces = int(-1), float(0.0), item(swarm.control, BOUNCES) != 0
    if item(swarm.control, STICKS) != 0:
        stickiness = system_row(swarm, i, SURFACE)[1]
        holder = holder_of(p.walls, i, stickiness)
        holds = holds_of(0.0, ground[3] + stickiness, height, place[3], dt)
        set_row(p.clings, 2 * i, wp.vec4())
    if depth > 0.0 or holds[0] > 0.0:
        if bounces:
            depth = with_bounce(swarm, i, depth, ground[2], up, xyz(own + debt), s)
        s += correction(up, s, depth, 0.5 * (traits[0] + ground[1]), holds)
        is_touched, back = True, up * wp.where(depth > 0.0, 1.0, 0.0)
    for slot in range(i * MOST_NEAR, i * MOST_NEAR + item(p.walls.lengths, i)):
        element = item(p.walls.near, slot)
        ids = corners_of(p.walls, element)
        x = with_corners(place, points.x, ids)
        weights, _ = point_face_weights(x)
        normal, distance = direction_and_length(weighted(x, weights))
        moved = motion_against(swarm, s, ids, weights)
        gap, then = place[3] + value_at(points.traits, ids, weights)[0], distance + wp.dot(normal, moved)
        if gap - distance > deepest:
            deepest, outwards = gap - distance, normal
        if then < gap:
            # Either plane parts the two. The wider one stops a grain from tripping over the next face's edge.
            cross, volume = pair_normal(x, False)
            face, area = direction_and_length(cross * wp.where(volume < 0.0, -1.0, 1.0))
            by_face = wp.abs(volume) / area + wp.dot(face, moved)
            if area > 1e-14 and by_face > then:
                normal, then = face, by_face
        depth, is_firm = least(distance, gap) - then, x[1, 3] + x[2, 3] + x[3, 3] == 0.0
        if is_firm and then < gap:  # even if it is on its way out, or a load would press it back in
            back = normal
        holds = wp.vec2()
        if element == holder:
            tack = value_at(points.tack, ids, weights)
            holds = holds_of(tack[0], tack[1] + stickiness, distance - gap, place[3], dt)
        if depth > 0.0 or holds[0] > 0.0:
            is_touched = True
            grip = value_at(points.grip, ids, weights)
            if bounces:
                depth = with_bounce(swarm, i, depth, grip[2], normal, moved + xyz(own + debt) - s, moved)
            push = correction(normal, moved, depth, 0.5 * (traits[0] + grip[0]), holds)
            if is_firm:
                s += push
            elif held < MOST_HELD:
                at = i * MOST_HELD + held
                set_item(p.held, at, element)
                set_row(p.loans, LOAN_ROWS * at + SHARES, -weights)
                along = wp.where(number(p.levers, ids[0]) > 0.0, wp.vec4(), value_at(points.s, ids, weights))
                set_row(p.loans, LOAN_ROWS * at + BROUGHT, along * stride_of(swarm) - with_w(push, 0.0))
                slip = moved + push
                set_row(p.loans, LOAN_ROWS * at + SLIP, with_w(slip - normal * wp.dot(slip, normal), 0.0))
                if gap - distance > squeeze[3]:
                    squeeze, squeezed = with_w(normal, gap - distance), LOAN_ROWS * at + BROUGHT
                held += 1
                if holds[0] > 0.0:
                    sliding = wp.where(depth > 0.0, 1e30, holds[1])  # a pressed one has its friction too
                    set_row(p.clings, 2 * i, with_w(normal, float(held)))
                    set_row(p.clings, 2 * i + 1, wp.vec4(holds[0], sliding, 0.0, 0.0))
    # Otherwise a heavy body would sink through a layer of grains on a floor, as through honey.
    wedged = -_WEDGED * least(squeeze[3], place[3]) * wp.dot(xyz(squeeze), back)
    if wedged > 0.0:
        set_row(p.loans, squeezed, row(p.loans, squeezed) - with_w(xyz(squeeze) * wedged, 0.0))
    set_row(p.backs, i, with_w(back, 0.0))
    set_item(p.held_counts, i, held)
    lend_mass(p, worker, i, held, own[3])
    set_row(swarm.s, i, with_w(s, own[3]))
    set_row(swarm.traits, i, wp.vec4(traits[0], moves[3], traits[2], traits[3]))
    set_row(
        p.moves, i, with_w(outwards * (_REGAIN * least(deepest, place[3])), wp.where(is_touched, 1.0, 0.0))
    )


@wp.func
def pool_masses(p: Meeting, worker: int, i: int) -> None:
    """The next substep begins by giving the point its own mass back."""
    points, sums = p.walls.swarm.points, total(p.sums, i)
    x, s, lent = row(points.x, i), row(points.s, i), sums[3] / _SUMMED
    burden = total(p.burdens, body_at(p, i))
    given = 1.0 / (1.0 + burden[3] / _SUMMED)
    if number(p.levers, i) > 0.0:
        set_row(points.s, i, s + with_w(xyz(sums) * given, 0.0))
        s = with_w(xyz(s), given)
    elif x[3] > 0.0:
        share = 1.0 / stride_of(p.walls.swarm)
        push = ((xyz(sums) * share - xyz(s) * lent) / (1.0 + lent) + xyz(burden) * (given * share)) * share
        s += with_w(push, 0.0)
        set_row(points.s, i, s)
        set_row(points.x, i, with_w(xyz(x), x[3] / (1.0 + lent * number(p.borrows, i))))
        set_row(p.pushes, i, with_w(push, wp.where(lent + wp.length_sq(push) > 0.0, 1.0 / (1.0 + lent), 0.0)))
    else:
        set_row(p.pushes, i, wp.vec4())
    set_row(p.pooled, i, s)
    reset(p.sums, i)


@wp.func
def unburden(p: Meeting, worker: int, body: int) -> None:
    reset(p.burdens, body)


@wp.func
def give_to_body(p: Meeting, worker: int, at: int, gain: wp.vec3, inverse_mass: float) -> None:
    body = body_at(p, corners_of(p.walls, item(p.held, at))[0])
    add(p.burdens, worker, body, with_w(gain * (number(p.lightness, body) / inverse_mass), 0.0))


@wp.func
def within_holds(p: Meeting, worker: int, i: int, at: int, gain: wp.vec3, inverse_mass: float) -> wp.vec3:
    """A lent mass goes wherever the cloth does. What the holds cannot bear goes back to the body."""
    cling, holds = row(p.clings, 2 * i), row(p.clings, 2 * i + 1)
    if int(cling[3]) != at - i * MOST_HELD + 1:
        return gain
    kept = borne(gain, xyz(cling), wp.vec2(holds[0], holds[1]))
    if item(p.walls.swarm.points.clock, RUNNING) != 0:
        give_to_body(p, worker, at, gain - kept, inverse_mass)
    return kept


@wp.func
def hand_on(p: Meeting, worker: int, at: int, gain: wp.vec3, inverse_mass: float) -> wp.vec3:
    """What is left of a loan's gain once the body has been handed the part that adds to the slip."""
    shares = row(p.loans, LOAN_ROWS * at + SHARES)
    way, slip = direction_and_length(xyz(row(p.loans, LOAN_ROWS * at + SLIP)))
    excess = least(wp.dot(gain, way), slip * (shares[1] + shares[2] + shares[3]))
    # The body takes it in the next substep, and a frame's last has none.
    if excess <= 0.0 or item(p.walls.swarm.points.clock, RUNNING) == 0:
        return gain
    give_to_body(p, worker, at, way * excess, inverse_mass)
    return gain - way * excess


@wp.func
def finish_grain(p: Meeting, worker: int, i: int) -> None:
    swarm, points, count = p.walls.swarm, p.walls.swarm.points, item(p.held_counts, i)
    s, shift, offset = row(swarm.s, i), row(p.moves, i), row(swarm.offset, i)
    if s[3] == 0.0:
        return
    gained, carried, regained, stride = wp.vec3(), wp.vec3(), xyz(shift), stride_of(swarm)
    for at in range(i * MOST_HELD, i * MOST_HELD + count):
        ids, shares = corners_of(p.walls, item(p.held, at)), row(p.loans, LOAN_ROWS * at + SHARES)
        brought, gain = xyz(row(p.loans, LOAN_ROWS * at + BROUGHT)), wp.vec3()
        for k in range(3):
            pooled, ended = row(p.pooled, ids[k]), row(points.s, ids[k])
            if number(p.levers, ids[k]) > 0.0:
                gained -= brought * (pooled[3] * shares[k + 1])
                carried += (xyz(ended - pooled) - brought * (1.0 - pooled[3])) * shares[k + 1]
            else:
                reached = xyz(wp.lerp(pooled, ended, number(p.borrows, ids[k]))) * stride
                gain += (reached - brought) * shares[k + 1]
                if stride > 1.0:
                    regained += xyz(row(p.leads, ids[k])) * shares[k + 1]
        if item(swarm.control, STICKS) != 0:
            gain = within_holds(p, worker, i, at, gain, s[3])
        gained += hand_on(p, worker, at, gain, s[3])
    if count > 0:
        up, back = xyz(row(points.world, PLANE)), xyz(row(p.backs, i))
        carried, regained = not_against(carried, back), not_against(regained, back)
        s += with_w(not_against(gained, back) + carried, 0.0)
        s += with_w(up * most(-most(ground_height(swarm, i), 0.0) - wp.dot(xyz(s), up), 0.0), 0.0)
        set_row(swarm.s, i, s)
    set_row(p.debts, i, with_w(-carried, 0.0))
    moved = xyz(offset) + (xyz(s) + regained)
    set_row(swarm.offset, i, with_w(moved, most(offset[3], shift[3])))
    set_row(swarm.x, i, with_w(xyz(row(swarm.base, i)) + moved, row(swarm.x, i)[3]))


MEET_WALLS = each_counted(meet_walls, meeting_count)
POOL_MASSES = each(pool_masses)
UNBURDEN = each(unburden)
FINISH_GRAINS = each_counted(finish_grain, meeting_count)
