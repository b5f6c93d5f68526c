"""Applying many pushes that share points, all at once and in no order.

Each push sees only a share of each point's mass, in proportion to its urgency (mass splitting; Tonge et al.
2012). So they cannot overshoot together, they keep momentum, and a slight push hardly weakens a deep one.
"""

import warp as wp

from dgsim.gpu.contact import Contact, raise_flag
from dgsim.gpu.launch.arrays import item, row, with_w, xyz
from dgsim.gpu.launch.passes import each_listed
from dgsim.gpu.launch.tables import append, cell, ids_at, set_cell
from dgsim.gpu.launch.tally import add, reset, total

PUSH_COLUMNS = 7  # the pair's weights, and its correction times its urgency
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
