"""Surfaces on the grid. A face is a wall where the line between its cells' centres crosses one."""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, item, marks_at, row, rows_at, within
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import set_item, set_mark, take_marks
from dgsim.gpu.launch.tally import Tally, add_number
from dgsim.gpu.pyro.cells import (
    BEFORE,
    BEHIND,
    INSIDE,
    MARGIN,
    SOLVED,
    SWEPT,
    Cells,
    along,
    centre_of,
    is_live,
    live_cell,
    on_grid,
    place_of,
)

HEAVIEST = wp.constant(1e4)  # cells of air, for a face on a pin or a collider
TALLIED = wp.constant(2.0**-10)  # a tally holds only so much
_OVERLAP = wp.constant(1e-4)  # of a triangle, so that no line slips between two
_SWEPT_OVERLAP = wp.constant(0.1)  # the moment at which one passes a centre is only estimated


@wp.struct
class Walls:
    cells: Cells
    triangles: wp.array[wp.vec4i]  # and 1 if it faces out of a closed body, -1 if into one, or 0
    places: Rows
    earlier: Rows  # the places a step before
    velocities: Rows  # and 1 for a point that the gas cannot move
    burdens: Tally  # for each face, the mass and the momentum of what is on it
    weighs: int


@wp.func
def first_centre(g: Cells, a: int, least: float) -> int:
    return int(wp.ceil(within(least - 0.5, float(MARGIN), float(g.stop[a]))))


@wp.func
def centres_stop(g: Cells, a: int, most: float) -> int:
    return int(within(most + 0.5, 0.0, float(g.stop[a])))


@wp.func
def corner_places(g: Cells, places: Rows, ids: wp.vec4i) -> wp.mat33:
    a, b, c = (
        on_grid(g, row(places, ids[0])),
        on_grid(g, row(places, ids[1])),
        on_grid(g, row(places, ids[2])),
    )
    return wp.matrix_from_rows(a, b, c)


@wp.func
def burden_face(burdens: Tally, worker: int, c: int, axis: int, mass: float, speed: float) -> None:
    add_number(burdens, worker, 6 * c + 2 * axis, TALLIED * mass)
    add_number(burdens, worker, 6 * c + 2 * axis + 1, TALLIED * mass * speed)


@wp.func
def cross_lines(p: Walls, worker: int, ids: wp.vec4i, x: wp.mat33, a: int) -> None:
    """Mark where the lines of centres along one axis pass through a triangle."""
    g, b, c = p.cells, (a + 1) % 3, (a + 2) % 3
    first, second = x[1] - x[0], x[2] - x[0]
    area = first[b] * second[c] - first[c] * second[b]
    if wp.abs(area) < 1e-9:
        return
    low, high = wp.min(wp.min(x[0], x[1]), x[2]), wp.max(wp.max(x[0], x[1]), x[2])
    for j in range(first_centre(g, b, low[b]), centres_stop(g, b, high[b])):
        for k in range(first_centre(g, c, low[c]), centres_stop(g, c, high[c])):
            db, dc = float(j) + 0.5 - x[0, b], float(k) + 0.5 - x[0, c]
            u, v = (db * second[c] - dc * second[b]) / area, (first[b] * dc - first[c] * db) / area
            if wp.min(wp.min(u, v), 1.0 - u - v) < -_OVERLAP:
                continue
            i = int(within(x[0, a] + u * first[a] + v * second[a] + 0.5, 0.0, float(g.stop[a] + 1)))
            at = along(a) * i + along(b) * j + along(c) * k
            upper, lower = live_cell(g, at), live_cell(g, at - along(a))
            leaves = float(ids[3]) * area > 0.0
            if ids[3] != 0 and lower != 0:
                set_mark(g.marks, lower, wp.where(leaves, BEHIND, BEFORE))
            if upper == 0:
                continue
            set_mark(g.marks, upper, a)
            if ids[3] != 0:
                set_mark(g.marks, upper, wp.where(leaves, BEFORE, BEHIND))
            motion = rows_at(p.velocities, wp.vec4i(ids[0], ids[1], ids[2], ids[2]))
            if p.weighs != 0 and motion[0, 3] * motion[1, 3] * motion[2, 3] > 0.0:
                speed = (1.0 - u - v) * motion[0, a] + u * motion[1, a] + v * motion[2, a]
                burden_face(p.burdens, worker, upper, a, HEAVIEST, speed)


@wp.func
def mark_walls(p: Walls, worker: int, t: int) -> None:
    ids = marks_at(p.triangles, t)
    x = corner_places(p.cells, p.places, ids)
    for a in range(3):
        cross_lines(p, worker, ids, x, a)


@wp.func
def height_over(x: wp.mat33, place: wp.vec3) -> float:
    return wp.dot(wp.cross(x[1] - x[0], x[2] - x[0]), place - x[0])


@wp.func
def is_over(x: wp.mat33, place: wp.vec3) -> bool:
    normal = wp.cross(x[1] - x[0], x[2] - x[0])
    least = float(1e30)
    for k in range(3):
        least = wp.min(least, wp.dot(wp.cross(x[k] - place, x[(k + 1) % 3] - place), normal))
    return least >= -_SWEPT_OVERLAP * wp.length_sq(normal)


@wp.func
def mark_swept(p: Walls, worker: int, t: int) -> None:
    g, ids = p.cells, marks_at(p.triangles, t)
    old, new = corner_places(g, p.earlier, ids), corner_places(g, p.places, ids)
    if wp.ddot(new - old, new - old) == 0.0:
        return
    low, high = wp.vec3(1e30), wp.vec3(-1e30)
    for k in range(3):
        low, high = wp.min(low, wp.min(old[k], new[k])), wp.max(high, wp.max(old[k], new[k]))
    for i in range(first_centre(g, 0, low[0]), centres_stop(g, 0, high[0])):
        for j in range(first_centre(g, 1, low[1]), centres_stop(g, 1, high[1])):
            for k in range(first_centre(g, 2, low[2]), centres_stop(g, 2, high[2])):
                centre, c = centre_of(wp.vec3i(i, j, k)), live_cell(g, wp.vec3i(i, j, k))
                then, now = height_over(old, centre), height_over(new, centre)
                if c == 0 or then * now > 0.0 or then == now:
                    continue
                if is_over(old + (new - old) * (then / (then - now)), centre):
                    set_mark(g.marks, c, SWEPT)


@wp.func
def is_enclosed(g: Cells, at: wp.vec3i) -> bool:
    """Whether each of a cell's faces has a live cell or a closed side beyond it."""
    sides = int(0)
    for a in range(3):
        is_low_shut = g.shut_low[a] != 0 and at[a] == MARGIN
        is_high_shut = g.shut_high[a] != 0 and at[a] + 1 == g.stop[a]
        sides += int(is_low_shut or live_cell(g, at - along(a)) != 0)
        sides += int(is_high_shut or live_cell(g, at + along(a)) != 0)
    return sides == 6


@wp.func
def note_flags(p: Walls, worker: int, c: int) -> None:
    g, flags = p.cells, take_marks(p.cells.marks, c)
    at = place_of(g, c)
    if (flags >> BEHIND) & 1 > (flags >> BEFORE) & 1:
        flags |= INSIDE
    elif p.weighs != 0 and is_live(g, at) and is_enclosed(g, at):
        flags |= SOLVED
    set_item(g.flags, c, flags)


@wp.func
def fill_insides(p: Walls, worker: int, line: int) -> None:
    """Along one line in z, from each cell that is just behind a closed surface to the next that is before."""
    g, is_inside = p.cells, bool(False)
    rows = g.stop[1] - MARGIN
    for k in range(MARGIN, g.stop[2]):
        c = live_cell(g, wp.vec3i(MARGIN + line // rows, MARGIN + line % rows, k))
        flags = item(g.flags, c)
        is_inside = flags & INSIDE != 0 or (is_inside and c != 0 and (flags >> BEFORE) & 1 == 0)
        if is_inside:
            set_item(g.flags, c, (flags | INSIDE) & ~SOLVED)


MARK_WALLS, MARK_SWEPT = each(mark_walls), each(mark_swept)
NOTE_FLAGS, FILL_INSIDES = each(note_flags), each(fill_insides)
