"""Applying many pushes that share points, all at once and in no order.

Each push sees only a share of each point's mass, in proportion to its urgency (mass splitting; Tonge et al.
2012). So they cannot overshoot together, they keep momentum, and a slight push hardly weakens a deep one.
"""

import warp as wp

from dgsim.gpu.closest import direction_and_length
from dgsim.gpu.contact import Contact, raise_flag
from dgsim.gpu.launch.arrays import item, most, row, with_w, within, xyz
from dgsim.gpu.launch.passes import each_listed
from dgsim.gpu.launch.tables import append, cell, ids_at, set_cell
from dgsim.gpu.launch.tally import add, reset, total

# The pair's weights, and its correction times its urgency. Against a collider, also the two frictions.
PUSH_COLUMNS = 9
_PINCH_GRIP = wp.constant(10.0)
_LEAST_LOAD = wp.constant(1e-12)  # a tally must not round a point's load away


@wp.func
def list_push(
    p: Contact,
    worker: int,
    ids: wp.vec4i,
    weights: wp.vec4,
    yields: wp.vec4,
    correction: wp.vec3,
    urgency: float,
    frictions: wp.vec2,
) -> None:
    """Ask that the weighted sum of these points move by `correction`. `yields` scale their inverse masses."""
    slot = append(p.kept, worker, ids)
    for k in range(4):
        set_cell(p.kept, slot, k, weights[k] * yields[k])
        if row(p.x, ids[k])[3] * yields[k] > 0.0:
            raise_flag(p.pushed, ids[k])
            add(p.loads, worker, ids[k], wp.vec4(wp.abs(weights[k]) * urgency + _LEAST_LOAD, 0.0, 0.0, 0.0))
    for c in range(3):
        set_cell(p.kept, slot, 4 + c, correction[c] * urgency)
    set_cell(p.kept, slot, 7, frictions[0])
    set_cell(p.kept, slot, 8, frictions[1])


@wp.func
def note_footing(p: Contact, worker: int, slot: int, shares: wp.vec4, push: wp.vec3) -> None:
    """Sum for each point how the colliders that push it move, which way they push, and their friction."""
    ids, motion, weight = ids_at(p.table, slot), wp.vec3(), float(1e-30)
    is_first_free = most(shares[0], shares[1]) > 0.0
    for k in range(4):
        held = most(wp.where(is_first_free, -1.0, 1.0) * cell(p.table, slot, k), 0.0)
        motion += xyz(row(p.s, ids[k])) * held
        weight += held
    # In millimetres, since a tally would round the product of two small lengths.
    normal, size = direction_and_length(push * 1e3)
    sliding, static = size * cell(p.table, slot, 7), size * cell(p.table, slot, 8)
    for k in range(4):
        if shares[k] != 0.0:
            share = wp.abs(shares[k])
            add(p.footing, worker, 2 * ids[k], with_w(motion / weight, 1.0) * (static * share))
            add(p.footing, worker, 2 * ids[k] + 1, with_w(normal * (static * shares[k]), sliding * share))


@wp.func
def take_friction(p: Contact, i: int, s: wp.vec3) -> wp.vec3:
    """What colliders take back of a point's slip. Shared out among pushes, a little would be left to creep."""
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


@wp.func
def share_push(p: Contact, worker: int, slot: int) -> None:
    ids, shares, mobility = ids_at(p.table, slot), wp.vec4(), float(1e-30)
    lever, whole = float(0.0), float(0.0)
    for k in range(4):
        weight, w = cell(p.table, slot, k), row(p.x, ids[k])[3]
        shares[k] = weight * w
        whole += wp.abs(weight)
        if w > 0.0:
            mobility += wp.abs(shares[k]) * total(p.loads, ids[k])[0]
            lever += wp.abs(weight)
    # Beside a pin, the free points have so little leverage that an exact push would fling them.
    scale = wp.min(10.0 * lever / (whole + 1e-30), 1.0) / mobility
    correction = wp.vec3(cell(p.table, slot, 4), cell(p.table, slot, 5), cell(p.table, slot, 6))
    for k in range(4):
        if shares[k] != 0.0:
            add(p.moves, worker, ids[k], with_w(correction * (shares[k] * scale), 0.0))
    if cell(p.table, slot, 8) > 0.0:
        note_footing(p, worker, slot, shares, correction * scale)


@wp.func
def take_push(p: Contact, i: int) -> tuple[bool, wp.vec3]:
    """Whether a point was pushed, and by how much. Its sums start afresh."""
    pushed, move = item(p.pushed, i) == 1, wp.vec3()
    if pushed:
        move = xyz(total(p.moves, i))
        p.pushed[i] = 0
        reset(p.loads, i)
        reset(p.moves, i)
    return pushed, move


SHARE_PUSHES = each_listed(share_push)
