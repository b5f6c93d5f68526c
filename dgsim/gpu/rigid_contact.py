"""Hard contacts: of rigid bodies with each other, with colliders and with the ground.

Nothing gives way in them, so one pass would let a body sink and creep. Each substep solves for their impulses
by Jacobi sweeps with mass splitting (Tonge et al. 2012), sped up by Nesterov's momentum, which starts afresh
whenever it works against a sweep (O'Donoghue and Candès 2015). No result depends on the contacts' order.
"""

import warp as wp

from dgsim.gpu.closest import weighted
from dgsim.gpu.closing import RIM, closing
from dgsim.gpu.contact import raise_flag
from dgsim.gpu.launch.arrays import Ints, item, least, most, row, rows_at, within, xyz
from dgsim.gpu.launch.lists import cell, each_listed
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.tables import Table, append, clear, ids_at, length, set_cell
from dgsim.gpu.launch.tally import Tally, add, reset, total
from dgsim.gpu.law import SLOWEST_BOUNCE
from dgsim.gpu.points import FALL, GROUND, PLANE
from dgsim.gpu.rigid import (
    CENTRE,
    EASE,
    HARD_MOVE,
    HARD_TURN,
    MOVE,
    SWING,
    TURN,
    Rigids,
    add_impulse,
    as_rotation,
    body_of,
    centre_of,
    gain,
    of_body,
    put,
    take_sums,
    turn_of,
)

# The columns of a touch, whose first two ids are its bodies. Vectors take three. An impulse is times dt.
(
    NORMAL,  # towards the first body
    FIRST_ARM,
    SECOND_ARM,
    WANTED,  # the change of their relative move that would leave them stuck together, or just clear
    IMPULSE,
    APPLIED,  # the impulse with its momentum, which is what the bodies have felt
) = (wp.constant(3 * k) for k in range(6))
FRICTION, MOBILITY = wp.constant(18), wp.constant(19)
TOUCH_COLUMNS = 20
# Places in `Touching.control`.
SWEEPING, SWEEPS, SINCE_RESTART, UNSETTLED = (wp.constant(k) for k in range(4))

_MOST_SWEEPS = wp.constant(200)
_SETTLED = wp.constant(2e-5)  # m/s
_PARTING_SPEED = wp.constant(0.1)  # m/s
_REGAIN = wp.constant(0.2)  # of an overlap, in one substep
_STILL = wp.constant(1e-3)  # m/s of slip, on top of gravity's in a substep, that static friction holds
_COINCIDENT = wp.constant(1e-6)  # m


@wp.struct
class Touching:
    table: Table  # the list that this pass reads
    edges: int  # 1 if that has pairs of edges
    touches: Table
    rigids: Rigids
    ground: int  # its number among the bodies
    counts: Tally  # for each body, its touches; for the ground, how far momentum works against the sweep
    control: Ints


@wp.func
def vector_at(table: Table, slot: int, column: int) -> wp.vec3:
    return wp.vec3(cell(table, slot, column), cell(table, slot, column + 1), cell(table, slot, column + 2))


@wp.func
def set_vector(table: Table, slot: int, column: int, value: wp.vec3) -> None:
    for c in range(3):
        set_cell(table, slot, column + c, value[c])


@wp.func
def inverse_mass(p: Touching, body: int) -> float:
    return of_body(p.rigids, body, CENTRE)[3]


@wp.func
def arm_against(p: Touching, body: int, other: int, place: wp.vec3) -> wp.vec3:
    """Between two free bodies it is the arm at the substep's start, which keeps their angular momentum.

    Otherwise it is that at the end, or a wheel would be borne ahead of its axle, and braked.
    """
    arm = place - centre_of(p.rigids, body)
    if inverse_mass(p, other) > 0.0:
        return arm
    return wp.quat_rotate(as_rotation(xyz(of_body(p.rigids, body, TURN))), arm)


@wp.func
def add_touch(
    p: Touching,
    worker: int,
    a: int,
    b: int,
    place: wp.vec3,
    normal: wp.vec3,
    moved: wp.vec3,
    now: float,
    law: wp.vec4,
) -> None:
    """`law` is the gap, the sliding and the static friction, and the bounce."""
    fall, gap, approach = row(p.rigids.points.world, FALL), law[0], -wp.dot(moved, normal)
    dt, sag = fall[3], 1.5 * wp.length(xyz(fall))
    # Other contacts may yet turn this pair's motion towards closing.
    if now - approach > 1.25 * gap + 2.0 * wp.length(moved):
        return
    parting = least(gap - now, least(_REGAIN * most(gap - now, 0.0), _PARTING_SPEED * dt))
    if law[3] > 0.0 and approach > most(now - gap, SLOWEST_BOUNCE * dt + sag):
        parting = most(parting, law[3] * approach)
    is_still = wp.length(moved + normal * approach) < _STILL * dt + sag
    slot = append(p.touches, worker, wp.vec4i(a, b, 0, 0))
    set_vector(p.touches, slot, NORMAL, normal)
    set_vector(p.touches, slot, FIRST_ARM, arm_against(p, a, b, place))
    set_vector(p.touches, slot, SECOND_ARM, arm_against(p, b, a, place))
    set_vector(p.touches, slot, WANTED, normal * parting - moved)
    set_vector(p.touches, slot, IMPULSE, wp.vec3())
    set_vector(p.touches, slot, APPLIED, wp.vec3())
    set_cell(p.touches, slot, FRICTION, wp.where(is_still, law[2], law[1]))
    for k in range(2):
        body = wp.where(k == 0, a, b)
        if inverse_mass(p, body) > 0.0:
            add(p.counts, worker, body, wp.vec4(1.0, 0.0, 0.0, 0.0))


@wp.func
def touch_pair(p: Touching, worker: int, slot: int) -> None:
    ids, rigids = ids_at(p.table, slot), p.rigids
    x, s = rows_at(rigids.points.x, ids), rows_at(rigids.points.s, ids)
    a, b = body_of(rigids, ids[0]), body_of(rigids, ids[3])
    weights, normal, now = closing(x, s, p.edges == 1)
    if now > 1e9:
        return
    first, across = xyz(x[0] + (x[1] - x[0]) * most(weights[1], 0.0)), weighted(x, weights)
    is_first_free, is_second_free = inverse_mass(p, a) > 0.0, inverse_mass(p, b) > 0.0
    if wp.length(across) < _COINCIDENT:  # as in a stack that was modelled with no gaps: go by the centres
        away = wp.where(is_first_free, centre_of(rigids, a), first)
        away -= wp.where(is_second_free, centre_of(rigids, b), first)
        if p.edges == 1 or most(weights[1], most(weights[2], weights[3])) < -RIM:
            normal *= wp.sign(wp.dot(normal, away))
        elif is_first_free and is_second_free:
            normal = wp.normalize(away)
        else:
            return
    # Both feel the impulse at one place, or friction across the gap would turn the two together.
    share = wp.where(is_second_free, wp.where(is_first_free, 0.5, 1.0), 0.0)
    turn = xyz(of_body(rigids, a, TURN)) * share + xyz(of_body(rigids, b, TURN)) * (1.0 - share)
    moved = weighted(s, weights) - wp.cross(turn, across)
    law = wp.vec4(
        cell(p.table, slot, 1), cell(p.table, slot, 2), cell(p.table, slot, 3), cell(p.table, slot, 4)
    )
    add_touch(p, worker, a, b, first - across * share, normal, moved, now, law)


@wp.func
def touch_ground(p: Touching, worker: int, member: int) -> None:
    points, i = p.rigids.points, item(p.rigids.members, member)
    body, place, plane = body_of(p.rigids, i), xyz(row(points.x, i)), row(points.world, PLANE)
    if of_body(p.rigids, body, EASE)[3] > 0.0:
        ground, grip = row(points.world, GROUND), row(points.grip, i)
        both = 0.5 * wp.vec3(grip[0] + ground[1], grip[1] + ground[1], grip[2] + ground[2])
        law = wp.vec4(row(points.traits, i)[0], both[0], both[1], both[2])
        height = wp.dot(place, xyz(plane)) - plane[3]
        add_touch(p, worker, body, p.ground, place, xyz(plane), xyz(row(points.s, i)), height, law)


@wp.func
def begin_sweeps(p: Touching) -> None:
    p.control[SWEEPING] = int(length(p.touches) > 0)
    p.control[SWEEPS] = 0
    p.control[SINCE_RESTART] = 0


@wp.func
def split_mobility(p: Touching, body: int, arm: wp.vec3) -> float:
    """The most that an impulse there moves this touch's share of the body, in any direction."""
    if inverse_mass(p, body) == 0.0:
        return 0.0
    trace, square = 0.0, 0.0
    for c in range(3):
        axis = wp.vec3()
        axis[c] = 1.0
        column = wp.cross(turn_of(p.rigids, body, wp.cross(arm, axis)), arm)
        trace += column[c]
        square += wp.length_sq(column)
    # One of the three eigenvalues is 0.
    leverage = 0.5 * (trace + wp.sqrt(most(2.0 * square - trace * trace, 0.0)))
    return total(p.counts, body)[0] * inverse_mass(p, body) * (1.0 + leverage)


@wp.func
def weigh_touch(p: Touching, worker: int, slot: int) -> None:
    ids = ids_at(p.table, slot)
    first = split_mobility(p, ids[0], vector_at(p.table, slot, FIRST_ARM))
    set_cell(p.table, slot, MOBILITY, first + split_mobility(p, ids[1], vector_at(p.table, slot, SECOND_ARM)))


@wp.func
def added_at(p: Touching, body: int, arm: wp.vec3) -> wp.vec3:
    return xyz(of_body(p.rigids, body, HARD_MOVE)) + wp.cross(xyz(of_body(p.rigids, body, HARD_TURN)), arm)


@wp.func
def sweep_touch(p: Touching, worker: int, slot: int) -> None:
    table, ids = p.table, ids_at(p.table, slot)
    first, second = vector_at(table, slot, FIRST_ARM), vector_at(table, slot, SECOND_ARM)
    normal, wanted, mobility = (
        vector_at(table, slot, NORMAL),
        vector_at(table, slot, WANTED),
        cell(table, slot, MOBILITY),
    )
    last, applied = vector_at(table, slot, IMPULSE), vector_at(table, slot, APPLIED)
    free = applied + (wanted - added_at(p, ids[0], first) + added_at(p, ids[1], second)) / mobility
    load, grip = most(wp.dot(free, normal), 0.0), free - normal * wp.dot(free, normal)
    impulse = normal * load + grip * least(
        cell(table, slot, FRICTION) * load / (wp.length(grip) + 1e-30), 1.0
    )

    run = float(wp.where(item(p.control, SWEEPS) + 1 < _MOST_SWEEPS, item(p.control, SINCE_RESTART), 0))
    ahead = impulse + (impulse - last) * (run / (run + 3.0))
    set_vector(table, slot, IMPULSE, impulse)
    set_vector(table, slot, APPLIED, ahead)
    if wp.length_sq(ahead) + wp.length_sq(applied) > 0.0:
        add_impulse(p.rigids, worker, ids[0], first, (ahead - applied) * inverse_mass(p, ids[0]), 0.0)
        add_impulse(p.rigids, worker, ids[1], second, (applied - ahead) * inverse_mass(p, ids[1]), 0.0)

    # As speeds, and in units of the tolerance.
    scale = mobility / (_SETTLED * row(p.rigids.points.world, FALL)[3] + 1e-5 * wp.length(wanted))
    step, stride = (impulse - applied) * scale, (impulse - last) * scale
    if most(wp.length_sq(step), wp.length_sq(stride)) > 1.0:
        raise_flag(p.control, UNSETTLED)
    against = within(-1e-10 * wp.dot(step, stride), -10.0, 10.0)
    add(p.counts, worker, p.ground, wp.vec4(against, 0.0, 0.0, 0.0))


@wp.func
def feel_sweep(p: Touching, worker: int, body: int) -> None:
    move, swing = take_sums(p.rigids, body)
    gain(p.rigids, body, SWING, xyz(swing))
    gain(p.rigids, body, HARD_MOVE, move)
    gain(p.rigids, body, HARD_TURN, turn_of(p.rigids, body, xyz(swing)))


@wp.func
def judge_sweep(p: Touching) -> None:
    p.control[SWEEPS] = p.control[SWEEPS] + 1
    p.control[SINCE_RESTART] = wp.where(total(p.counts, p.ground)[0] > 0.0, 0, p.control[SINCE_RESTART] + 1)
    p.control[SWEEPING] = p.control[UNSETTLED] * int(p.control[SWEEPS] < _MOST_SWEEPS)
    p.control[UNSETTLED] = 0
    reset(p.counts, p.ground)
    if p.control[SWEEPING] == 0:
        clear(p.touches)


@wp.func
def end_sweeps(p: Touching, worker: int, body: int) -> None:
    gain(p.rigids, body, MOVE, xyz(of_body(p.rigids, body, HARD_MOVE)))
    gain(p.rigids, body, TURN, xyz(of_body(p.rigids, body, HARD_TURN)))
    put(p.rigids, body, HARD_MOVE, wp.vec3())
    put(p.rigids, body, HARD_TURN, wp.vec3())
    reset(p.counts, body)


TOUCH_PAIRS = each_listed(touch_pair)
TOUCH_GROUND = each(touch_ground)
BEGIN_SWEEPS = once(begin_sweeps)
WEIGH_TOUCHES = each_listed(weigh_touch)
SWEEP_TOUCHES = each_listed(sweep_touch)
FEEL_SWEEP = each(feel_sweep)
JUDGE_SWEEP = once(judge_sweep)
END_SWEEPS = each(end_sweeps)
