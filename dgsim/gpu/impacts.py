"""Noting where bodies strike each other or the ground. It moves nothing."""

import warp as wp

from dgsim.gpu.closest import pair_normal, weighted
from dgsim.gpu.closing import closing
from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, number, row, rows_at, set_row, with_w, xyz
from dgsim.gpu.launch.lists import cell, each_listed
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tables import Table, ids_at
from dgsim.gpu.launch.tally import Tally, add
from dgsim.gpu.points import PLANE, Points

_SHELL = wp.constant(1.1)  # gaps
_SQUARELY = wp.constant(0.998)  # a squared cosine
_WEIGHT = wp.constant(1e-3)  # for each m/s; a tally holds only so much


@wp.struct
class Striking:
    table: Table  # of contacts
    edges: int  # 1 if they are between edges
    points: Points
    came: Rows  # s before any constraint: the pull of a taut cloth is no speed
    # [bodies, bodies + 1] for a point's body and another, or last the ground: the least speed that counts,
    # and what gives the place in `sums` when it is added to the point.
    speeds: Floats
    firsts: Ints
    bodies: int
    sums: Tally  # two for each place, weighted by speed: where, with the weight; and the speed


@wp.func
def note_arrival(p: Striking, worker: int, i: int) -> None:
    set_row(p.came, i, row(p.points.s, i))


@wp.func
def pairing(p: Striking, i: int, other: int) -> int:
    return int(row(p.points.traits, i)[2]) * (p.bodies + 1) + other


@wp.func
def arrives(now: float, approach: float, gap: float) -> bool:
    """Just outside the gap, since contact takes a second substep to stop what it has only slowed."""
    return now - approach < _SHELL * gap and now >= _SHELL * gap


@wp.func
def note_strike(p: Striking, worker: int, i: int, pair: int, place: wp.vec3, approach: float) -> None:
    speed, at = approach * p.points.rate[0], 2 * (item(p.firsts, pair) + i)
    if speed > number(p.speeds, pair):
        add(p.sums, worker, at, with_w(place, 1.0) * (speed * _WEIGHT))
        add(p.sums, worker, at + 1, wp.vec4(speed * speed * _WEIGHT, 0.0, 0.0, 0.0))


@wp.func
def strike_pair(p: Striking, worker: int, slot: int) -> None:
    ids = ids_at(p.table, slot)
    pair = pairing(p, ids[0], int(row(p.points.traits, ids[3])[2]))
    if wp.isinf(number(p.speeds, pair)):
        return
    x, came = rows_at(p.points.x, ids), rows_at(p.came, ids)
    weights, normal, now = closing(x, came, p.edges == 1)
    # A point that slides towards the next face's rim strikes nothing.
    square, volume = pair_normal(x, p.edges == 1)
    if volume * volume < _SQUARELY * wp.length_sq(square) * wp.length_sq(weighted(x, weights)):
        return
    approach = -wp.dot(normal, weighted(came, weights))
    if arrives(now, approach, cell(p.table, slot, 1)):
        place = xyz(x[0] + (x[1] - x[0]) * wp.max(weights[1], 0.0)) - normal * (0.5 * now)
        note_strike(p, worker, wp.where(weights[1] > 0.5, ids[1], ids[0]), pair, place, approach)


@wp.func
def strike_ground(p: Striking, worker: int, i: int) -> None:
    x, plane = row(p.points.x, i), row(p.points.world, PLANE)
    height, approach = wp.dot(xyz(x), xyz(plane)) - plane[3], -wp.dot(xyz(row(p.came, i)), xyz(plane))
    if x[3] > 0.0 and arrives(height, approach, row(p.points.traits, i)[0]):
        note_strike(p, worker, i, pairing(p, i, p.bodies), xyz(x) - xyz(plane) * height, approach)


NOTE_ARRIVALS = each(note_arrival)
STRIKE_PAIRS = each_listed(strike_pair)
STRIKE_GROUND = each(strike_ground)
