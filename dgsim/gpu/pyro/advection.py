"""Carrying the gas and its velocity along: MacCormack's scheme, clamped (Selle et al. 2008; SOLVER.md §11).

Smoke is neither traced nor interpolated across a wall, so none gets through.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, item, least, most, number, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import set_item
from dgsim.gpu.noise import lattice
from dgsim.gpu.pyro.cells import (
    DETAIL,
    INSIDE,
    MARGIN,
    PHASE,
    REACH,
    SWEPT,
    WALLS,
    Cells,
    Corners,
    Weights,
    along,
    cell_at,
    centre_of,
    confined,
    corners_from,
    is_live,
    live_cell,
    lowest_corner,
    place_of,
    weights_from,
)

_EDDY = wp.constant(3.0)  # cells of the upres


@wp.struct
class Advection:
    cells: Cells
    base: Cells  # the grid of `centred` and `curls`
    centred: Rows
    curls: Rows
    paths: Rows  # from where the gas comes to each centre
    old: Rows
    ahead: Rows  # the first estimate
    ended: Rows
    has_walls: int


@wp.func
def interpolated(g: Cells, values: Rows, wanted: wp.vec3) -> wp.vec4:
    place = confined(g, wanted)
    low = lowest_corner(place)
    corners, weights, found = corners_from(g, low), weights_from(low, place), wp.vec4()
    for k in range(8):
        found += row(values, corners[k]) * weights[k]
    return found


@wp.func
def trace_back(p: Advection, worker: int, c: int) -> None:
    """By the midpoint rule. An upres adds eddies of its own, as strong as the vorticity."""
    g, at, path = p.cells, place_of(p.cells, c), wp.vec3()
    if is_live(g, at):
        margin, reach, eddy = wp.vec3(float(MARGIN)), number(g.values, REACH), wp.vec3()
        place = (centre_of(at) - margin) / g.fineness + margin
        if g.fineness == 1.0:
            here = xyz(row(p.centred, c))
        else:
            here = xyz(interpolated(p.base, p.centred, place))
            strength = number(g.values, DETAIL) * interpolated(p.base, p.curls, place)[3]
            if strength * reach > 1e-3:
                phase = number(g.values, PHASE)
                blend = phase - wp.floor(phase)
                eddy = lattice(1, wp.vec3i(), centre_of(at) / _EDDY, int(phase), blend, True, True) * strength
        path = (xyz(interpolated(p.base, p.centred, place - here * (0.5 * reach))) + eddy) * -reach
    set_row(p.paths, c, with_w(path * g.fineness, 0.0))


@wp.func
def short_of_walls(g: Cells, start: wp.vec3i, wanted: wp.vec3) -> tuple[wp.vec3i, wp.vec3]:
    """Walk from centre to centre towards a place. Gives the cell in which that ends, and the place in it."""
    at, place = wp.vec3i(start), wp.vec3(wanted)
    while True:
        left = place - centre_of(at)
        a = int(wp.argmax(wp.abs(left)))
        if wp.abs(left[a]) <= 0.5:
            break
        following = at + along(a) * wp.where(left[a] > 0.0, 1, -1)
        if (item(g.flags, cell_at(g, wp.max(at, following))) >> a) & 1 != 0:
            place[a] = float(at[a]) + 0.5
        else:
            at = following
    return at, place


@wp.func
def reached_from(g: Cells, corners: Corners, first: int) -> int:
    """A bit for each corner that no wall parts from this one."""
    x, y, z, reached = int(0xF0), int(0xCC), int(0xAA), 1 << first
    for k in range(1, 8):
        walls = item(g.flags, corners[k])
        x, y, z = x & ~((walls & 1) << k), y & ~(((walls >> 1) & 1) << k), z & ~(((walls >> 2) & 1) << k)
    if x + y + z == 0xF0 + 0xCC + 0xAA:
        return 255
    for _ in range(3):
        reached |= ((reached << 4) & x) | ((reached & x) >> 4)
        reached |= ((reached << 2) & y) | ((reached & y) >> 2)
        reached |= ((reached << 1) & z) | ((reached & z) >> 1)
    return reached


@wp.func
def stencil_at(p: Advection, start: wp.vec3i, path: wp.vec3) -> tuple[Corners, Weights]:
    """The weights are 0 for whatever lies beyond a wall."""
    g, at, place = p.cells, wp.vec3i(start), confined(p.cells, centre_of(start) + path)
    if p.has_walls != 0:
        at, place = short_of_walls(g, start, place)
    low = lowest_corner(place)
    corners, weights = corners_from(g, low), weights_from(low, place)
    if p.has_walls != 0:
        reached = reached_from(g, corners, wp.dot(at - low, wp.vec3i(4, 2, 1)))
        if reached != 255:
            whole = float(0.0)
            for k in range(8):
                weights[k] = weights[k] * float((reached >> k) & 1)
                whole += weights[k]
            weights = weights / whole
    return corners, weights


@wp.func
def blend_of(values: Rows, corners: Corners, weights: Weights) -> wp.vec4:
    found = wp.vec4()
    for k in range(8):
        found += row(values, corners[k]) * weights[k]
    return found


@wp.func
def carry_gas(p: Advection, worker: int, c: int) -> None:
    at, found = place_of(p.cells, c), wp.vec4()
    if is_live(p.cells, at):
        corners, weights = stencil_at(p, at, xyz(row(p.paths, c)))
        found = blend_of(p.old, corners, weights)
    set_row(p.ahead, c, found)


@wp.func
def has_left(g: Cells, wanted: wp.vec3) -> bool:
    """Through an open side. What has left cannot be traced back, so the first estimate must do."""
    place, beyond = confined(g, wanted), int(0)
    for a in range(3):
        beyond += int(place[a] < float(MARGIN) + 0.5 or place[a] > float(g.stop[a]) - 0.5)
    return beyond > 0


@wp.func
def correct_gas(p: Advection, worker: int, c: int) -> None:
    at, path, found = place_of(p.cells, c), xyz(row(p.paths, c)), row(p.ahead, c)
    if wp.max(found) > 0.0 and not has_left(p.cells, centre_of(at) - path):
        corners, weights = stencil_at(p, at, -path)
        found += (row(p.old, c) - blend_of(p.ahead, corners, weights)) * 0.5
        corners, weights = stencil_at(p, at, path)
        low, high = wp.vec4(1e30), wp.vec4()
        for k in range(8):
            if weights[k] > 0.0:
                low, high = wp.min(low, row(p.old, corners[k])), wp.max(high, row(p.old, corners[k]))
        found = wp.min(wp.max(found, low), high)
    set_row(p.ended, c, found)


@wp.func
def face_path(p: Advection, at: wp.vec3i, c: int, a: int) -> wp.vec3:
    lower = live_cell(p.cells, at - along(a))
    return xyz(row(p.paths, c) + row(p.paths, wp.where(lower == 0, c, lower))) * 0.5


@wp.func
def face_speeds(g: Cells, flow: Rows, a: int, wanted: wp.vec3) -> wp.vec3:
    """Interpolated, the least and the most. Places are those of the cells that hold the faces."""
    place = confined(g, wanted)
    if g.shut_high[a] != 0:  # the last face is held by the cell beyond
        place[a] = wp.max(place[a], wp.min(wanted[a], float(g.stop[a]) + 0.5))
    low = lowest_corner(place)
    corners, weights, found = corners_from(g, low), weights_from(low, place), wp.vec3(0.0, 1e30, -1e30)
    for k in range(8):
        speed = row(flow, corners[k])[a]
        found = wp.vec3(found[0] + speed * weights[k], least(found[1], speed), most(found[2], speed))
    return found


@wp.func
def carry_flow(p: Advection, worker: int, c: int) -> None:
    at, found = place_of(p.cells, c), row(p.old, c)
    if is_live(p.cells, at):
        for a in range(3):
            found[a] = face_speeds(p.cells, p.old, a, centre_of(at) + face_path(p, at, c, a))[0]
    set_row(p.ahead, c, found)


@wp.func
def correct_flow(p: Advection, worker: int, c: int) -> None:
    g, at, found = p.cells, place_of(p.cells, c), row(p.ahead, c)
    if is_live(g, at) and not has_left(g, centre_of(at) - xyz(row(p.paths, c))):
        for a in range(3):
            path = face_path(p, at, c, a)
            error = row(p.old, c)[a] - face_speeds(g, p.ahead, a, centre_of(at) - path)[0]
            bounds, corrected = face_speeds(g, p.old, a, centre_of(at) + path), found[a] + 0.5 * error
            if corrected >= bounds[1] and corrected <= bounds[2]:
                found[a] = corrected
    set_row(p.ended, c, found)


@wp.func
def is_stale(g: Cells, c: int) -> bool:
    return (item(g.flags, c) >> SWEPT) & 1 != 0


@wp.func
def refill(p: Advection, worker: int, c: int) -> None:
    """A cell that a surface has passed takes the gas of its new side. `paths` notes whether it found any."""
    g, flags = p.cells, item(p.cells.flags, c)
    if flags & INSIDE != 0:
        set_row(p.ended, c, wp.vec4())
    if not is_stale(g, c) or flags & INSIDE != 0:
        return
    at, gas, count = place_of(g, c), wp.vec4(), float(0.0)
    for k in range(6):
        a, way = k >> 1, 2 * (k & 1) - 1
        other = live_cell(g, at + along(a) * way)
        walls = item(g.flags, wp.where(way > 0, other, c)) & WALLS
        if other != 0 and (walls >> a) & 1 == 0 and not is_stale(g, other):
            gas += row(p.ended, other) * float(item(g.flags, other) & INSIDE == 0)
            count += 1.0
    set_row(p.ended, c, gas / wp.max(count, 1.0))
    set_row(p.paths, c, wp.vec4(count))


@wp.func
def note_refilled(p: Advection, worker: int, c: int) -> None:
    if is_stale(p.cells, c) and row(p.paths, c)[3] > 0.0:
        set_item(p.cells.flags, c, item(p.cells.flags, c) & ~(1 << SWEPT))


TRACE_BACK, CARRY_GAS, CORRECT_GAS = each(trace_back), each(carry_gas), each(correct_gas)
CARRY_FLOW, CORRECT_FLOW = each(carry_flow), each(correct_flow)
REFILL, NOTE_REFILLED = each(refill), each(note_refilled)
