"""Undoing crossings, by peeling what lies on the wrong side back through the surface, from its rim inwards.

A point is shifted, not pushed: it gains no speed, so a tangle never bursts. A contact then keeps it from
sinking back.
"""

import warp as wp

from dgsim.gpu.contact import HELD, OUTWARD, RISING, Contact, is_pinched, meeting
from dgsim.gpu.launch.arrays import item, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tables import append, set_cell
from dgsim.gpu.launch.tally import add, reset, total

_STRIDE = wp.constant(0.3)  # of the crossing edge, the most that an end moves in one interval
_STAMINA = wp.constant(2.0)  # thicknesses and strides
_WEAR = wp.constant(0.15)  # the share of a shift that counts as in vain, though nothing has opposed it
_CLEARANCE = wp.constant(0.7)  # of the gap


@wp.func
def shift_through(p: Contact, worker: int, ids: wp.vec4i, side: float, shift: wp.vec3) -> None:
    """Move a point by `shift` against a face, and hold it on the way to that `side` of it."""
    slot = append(p.kept, worker, ids)
    set_cell(p.kept, slot, 0, HELD * side)
    set_cell(p.kept, slot, 1, 1.0)
    set_cell(p.kept, slot, 2, 0.0)
    mobility = row(p.x, ids[0])[3] * row(p.relations, meeting(p, ids[0], ids[3]))[0]
    face = row(p.x, ids[1])[3] + row(p.x, ids[2])[3] + row(p.x, ids[3])[3]
    face *= row(p.relations, meeting(p, ids[3], ids[0]))[0] / 3.0
    for k in range(4):
        share = wp.where(k == 0, mobility, -face) / (mobility + face + 1e-30)
        if share != 0.0 and row(p.x, ids[k])[3] > 0.0:
            add(p.moves, worker, ids[k], with_w(shift * share, 1.0))


@wp.func
def wrong_end(p: Contact, edge: wp.vec4i, face: wp.vec4i, heights: wp.vec2, outward: float) -> int:
    """Which end of a crossing edge has to go back through the face; -1 leaves it to the face's edges."""
    first, second = row(p.regions, edge[0]), row(p.regions, edge[1])
    smallest = least(
        row(p.regions, face[0])[1], least(row(p.regions, face[1])[1], row(p.regions, face[2])[1])
    )
    if item(p.rules, meeting(p, edge[0], face[0])) & OUTWARD != 0:
        # An edge that passes right through a spike has no end inside it, and has to go back over its tip.
        is_speared = first[0] + second[0] == 0.0 and smallest < least(first[1], second[1])
        return wp.where(is_speared, -1, int(heights[1] * outward < 0.0))
    # If both sides drew back the smaller of their own two parts, they could work against each other.
    if smallest < least(first[1], second[1]):
        return -1
    if first[0] + second[0] > 0.0:
        return wp.where(first[0] == second[0], -1, int(second[0] > first[0]))
    return int(wp.abs(heights[1]) < wp.abs(heights[0]))


@wp.func
def peel(p: Contact, worker: int, edge: wp.vec4i, face: wp.vec4i, outward: float) -> None:
    corner, a, b = xyz(row(p.x, face[0])), xyz(row(p.x, edge[0])), xyz(row(p.x, edge[1]))
    normal = wp.normalize(wp.cross(xyz(row(p.x, face[1])) - corner, xyz(row(p.x, face[2])) - corner))
    heights = wp.vec2(wp.dot(a - corner, normal), wp.dot(b - corner, normal))
    end, pace = wrong_end(p, edge, face, heights, outward), row(p.relations, meeting(p, edge[0], face[0]))[1]
    if end >= 0 and pace > 0.0:
        side = wp.sign(heights[1 - end] - heights[end])
        gap = row(p.traits, edge[end])[0] + row(p.traits, face[0])[0]
        size = wp.length(b - a)
        if edge[end] >= p.cloth_count:  # it is the face that moves
            if is_pinched(p, face[0]) or is_pinched(p, face[1]) or is_pinched(p, face[2]):
                return
            size = least(size, wp.length(xyz(row(p.x, face[1])) - corner))
        length = least(wp.abs(heights[end]) + _CLEARANCE * gap, pace * _STRIDE * size)
        shift_through(
            p, worker, wp.vec4i(edge[end], face[0], face[1], face[2]), side, normal * (side * length)
        )


@wp.func
def tired_shift(p: Contact, i: int, shift: wp.vec3) -> wp.vec3:
    """Where cloth has no right place, as in a pinch, shifts only undo each other. So they die away."""
    fatigue, size = row(p.points.fatigue, i), wp.length(shift)
    stamina = _STAMINA * (row(p.traits, i)[0] + size)
    spent, mark = fatigue[3], wp.where(is_pinched(p, i), 2.0, 1.0)
    if wp.dot(xyz(fatigue), shift) < 0.0:
        spent = 1.0
        mark = 2.0
    share = most(1.0 - spent, 0.0)
    set_row(
        p.points.fatigue,
        i,
        with_w(wp.normalize(shift) * mark, spent + _WEAR * share * size / (stamina + 1e-30)),
    )
    return shift * share


@wp.func
def note_blocked(p: Contact, i: int, move: wp.vec3) -> None:
    """A shift that the fail-safe has to take back was into something, so the point is pinched."""
    fatigue = row(p.points.fatigue, i)
    if wp.dot(xyz(fatigue), move) < -0.5 * wp.length(xyz(fatigue)) * wp.length(move):
        set_row(p.points.fatigue, i, with_w(wp.normalize(xyz(fatigue)) * 2.0, 1.0))


@wp.func
def shift_point(p: Contact, worker: int, i: int) -> None:
    """After the path has set off, so that the fail-safe sees the shift as part of it."""
    sums = total(p.moves, i)
    if sums[3] > 0.0:
        reset(p.moves, i)
        shift = with_w(xyz(sums) / sums[3], 0.0)
        if item(p.tangled, i) & RISING == 0:
            shift = with_w(tired_shift(p, i, xyz(shift)), 0.0)
        offset = row(p.points.offset, i) + shift
        set_row(p.points.offset, i, offset)
        set_row(p.end, i, row(p.end, i) + shift)
        set_row(p.x, i, with_w(xyz(row(p.points.base, i) + offset), row(p.x, i)[3]))


SHIFT_POINTS = each(shift_point)
