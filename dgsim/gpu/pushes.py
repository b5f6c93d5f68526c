"""Applying many pushes that share points, all at once and in no order.

Each push sees only a share of each point's mass, in proportion to its urgency (mass splitting; Tonge et al.
2012). So they cannot overshoot together, they keep momentum, and a slight push hardly weakens a deep one.
Pushes first add their loads to their points; then each works out its share; then each point takes the sum.
"""

import warp as wp

from dgsim.gpu.closest import direction_and_length
from dgsim.gpu.contact import Contact
from dgsim.gpu.launch.arrays import least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.tally import (
    Tally,
    add,
    add_number,
    each_added_to,
    reset,
    reset_number,
    total,
    total_number,
)
from dgsim.gpu.launch.vector import sieve
from dgsim.gpu.law import TERM_COLUMNS

# After a pair's terms, a list holds its push: the urgency, which is 0 if there is none; the four weights,
# times how much each point yields; the correction times the urgency; and 1 if a collider's friction applies.
URGENCY, WEIGHTS, CORRECTION, GRIPS = (wp.constant(TERM_COLUMNS + k) for k in (0, 1, 5, 8))
PUSH_COLUMNS = TERM_COLUMNS + 9
Push = wp.types.vector(PUSH_COLUMNS, float)
# 0: the urgency. 1-3: the impulse. 4-7: how far each point moves for it. 8-10: how the collider moves.
# 11, 12: the frictions against it, or 0.
Share = wp.types.vector(13, float)
_LEAST_LOAD = wp.constant(1e-12)  # a tally must not round a point's load away
_PINCH_GRIP = wp.constant(10.0)


@wp.func
def load_of(weight: float, urgency: float, inverse_mass: float) -> float:
    return wp.where(inverse_mass > 0.0, wp.abs(weight) * urgency + _LEAST_LOAD, 0.0)


@wp.func
def add_loads(p: Contact, worker: int, ids: wp.vec4i, loads: wp.vec4) -> None:
    for k in range(4):
        add_number(p.loads, worker, ids[k], loads[k])


@wp.func
def loads_of(p: Contact) -> Tally:
    return p.loads


@wp.func
def weigh_point(p: Contact, worker: int, i: int) -> None:
    load, w = total_number(p.loads, i), row(p.x, i)[3]
    set_row(p.heft, i, wp.vec4(w * most(load, 0.0), w, 0.0, 0.0))


@wp.func
def share_of(heft: wp.mat44, s: wp.mat44, push: Push) -> Share:
    weights = wp.vec4(push[WEIGHTS], push[WEIGHTS + 1], push[WEIGHTS + 2], push[WEIGHTS + 3])
    mobility, lever, whole, held, motion, moves = 1e-30, 0.0, 1e-30, 1e-30, wp.vec3(), wp.vec4()
    is_first_free = heft[0, 0] + most(weights[1], 0.0) * heft[1, 0] > 0.0
    for k in range(4):
        size, is_free = wp.abs(weights[k]), heft[k, 0] > 0.0
        mobility += size * heft[k, 0]
        whole += size
        lever += wp.where(is_free, size, 0.0)
        moves[k] = wp.where(is_free, weights[k] * heft[k, 1], 0.0)
        of_collider = most(wp.where(is_first_free, -weights[k], weights[k]), 0.0)
        motion += xyz(s[k]) * of_collider
        held += of_collider
    # Beside a pin, the free points have so little leverage that an exact push would fling them.
    scale = least(10.0 * lever / whole, 1.0) / mobility
    c, m = (
        wp.vec3(push[CORRECTION], push[CORRECTION + 1], push[CORRECTION + 2]) * scale,
        motion * (1.0 / held),
    )
    sliding, static = push[2] * push[GRIPS], push[3] * push[GRIPS]
    return Share(
        push[URGENCY],
        c[0],
        c[1],
        c[2],
        moves[0],
        moves[1],
        moves[2],
        moves[3],
        m[0],
        m[1],
        m[2],
        sliding,
        static,
    )


@wp.func
def add_share(p: Contact, worker: int, ids: wp.vec4i, share: Share) -> None:
    impulse = wp.vec4(share[1], share[2], share[3], 0.0)
    for k in range(4):
        add(p.moves, worker, ids[k], impulse * share[4 + k])
    if share[12] > 0.0:
        # Sum for each point how the colliders that push it move, which way they push, and their friction.
        # In millimetres, since a tally would round the product of two small lengths.
        normal, size = direction_and_length(xyz(impulse) * 1e3)
        sliding, static, motion = (
            size * share[11],
            size * share[12],
            wp.vec4(share[8], share[9], share[10], 1.0),
        )
        for k in range(4):
            move = share[4 + k]
            if move != 0.0:
                add(p.footing, worker, 2 * ids[k], motion * (static * wp.abs(move)))
                add(
                    p.footing,
                    worker,
                    2 * ids[k] + 1,
                    with_w(normal * (static * move), sliding * wp.abs(move)),
                )


@wp.func
def take_push(p: Contact, i: int) -> tuple[bool, wp.vec3]:
    """Whether a point was pushed, and by how much. Its sums start afresh."""
    pushed, move = row(p.heft, i)[0] > 0.0, wp.vec3()
    reset_number(p.loads, i)
    if pushed:
        move = xyz(total(p.moves, i))
        set_row(p.heft, i, wp.vec4())
        reset(p.moves, i)
    return pushed, move


@wp.func
def take_friction(p: Contact, i: int, s: wp.vec3) -> wp.vec3:
    """What colliders take back of a point's slip. Shared out among pushes, some would be left to creep."""
    carried = total(p.footing, 2 * i)
    if carried[3] <= 0.0:
        return wp.vec3()
    pressed = total(p.footing, 2 * i + 1)
    reset(p.footing, 2 * i)
    reset(p.footing, 2 * i + 1)
    normal, agreement = direction_and_length(xyz(pressed) / carried[3])
    # Pushes from opposite sides cancel, however hard the colliders squeeze. Such a point moves with them.
    pinch = within(2.0 - 2.5 * agreement, 0.0, 1.0)
    slip, squeeze = s - xyz(carried) / carried[3], 1e-3 * (1.0 + _PINCH_GRIP * pinch)
    slip -= normal * (wp.dot(slip, normal) * (1.0 - pinch))
    length = wp.length(slip)
    return -slip * wp.where(length <= carried[3] * squeeze, 1.0, pressed[3] * squeeze / length)


WEIGH_POINTS = each_added_to(weigh_point, loads_of)
SHARE_PUSHES = sieve(share_of, add_share, rows=("heft", "s"), only_where=URGENCY)
