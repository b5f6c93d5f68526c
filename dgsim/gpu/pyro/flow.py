"""The gas's velocity, which is kept on each cell's three low faces: the forces on it, and its projection."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Rows, item, number, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import set_number, take_marks
from dgsim.gpu.launch.tally import Tally, reset_number, total_number
from dgsim.gpu.pyro.cells import (
    LIFT,
    MARGIN,
    PER_TILE,
    SOLVED,
    SWIRL,
    UP,
    WALLS,
    WEIGHT,
    Cells,
    along,
    cell_at,
    is_live,
    place_of,
    vector_at,
    weights_from,
)
from dgsim.gpu.pyro.walls import TALLIED


@wp.struct
class Flow:
    cells: Cells
    flow: Rows
    gas: Rows
    centred: Rows  # the velocity at each cell's centre; later what the forces add there
    curls: Rows  # times the size of a cell; and the length of that
    burdens: Tally
    carried: Rows  # the mean velocity of the material on each face
    ease: Rows  # the air's share of each face's mass
    links: Rows  # as in `pressure`
    residuals: Floats
    pressures: Floats  # as the change of speed that they give to a face of air
    drift: Rows  # as in `far_field`, at the corners of the tiles


@wp.func
def beside(g: Cells, at: wp.vec3i, a: int, way: int) -> int:
    """At a closed side, the cell itself."""
    other = at + along(a) * way
    is_shut = (other[a] < MARGIN and g.shut_low[a] != 0) or (other[a] == g.stop[a] and g.shut_high[a] != 0)
    return cell_at(g, wp.where(is_shut, at, other))


@wp.func
def centre_flow(p: Flow, worker: int, c: int) -> None:
    at, flow = place_of(p.cells, c), xyz(row(p.flow, c))
    if is_live(p.cells, at):
        for a in range(3):
            flow[a] = 0.5 * (flow[a] + row(p.flow, cell_at(p.cells, at + along(a)))[a])
    set_row(p.centred, c, with_w(flow, 0.0))


@wp.func
def add_drift(p: Flow, worker: int, c: int) -> None:
    g, at = p.cells, place_of(p.cells, c)
    if is_live(g, at):
        tile, share, drift = wp.vec3i(), wp.vec3(), wp.vec4()
        for a in range(3):
            first = at[a] & ~7
            tile[a] = (first - MARGIN) >> 3
            share[a] = (float(at[a] - first) + 0.5) / float(wp.min(g.stop[a] - first, 8))
        weights = weights_from(wp.vec3i(), share + wp.vec3(0.5))
        for k in range(8):
            x, y, z = tile[0] + (k >> 2), tile[1] + ((k >> 1) & 1), tile[2] + (k & 1)
            drift += row(p.drift, (x * (g.across[0] - 1) + y) * (g.across[1] - 1) + z) * weights[k]
        set_row(p.centred, c, row(p.centred, c) + drift)


@wp.func
def find_curl(p: Flow, worker: int, c: int) -> None:
    g, at, curl = p.cells, place_of(p.cells, c), wp.vec3()
    if is_live(g, at):
        for a in range(3):
            change = row(p.centred, beside(g, at, a, 1)) - row(p.centred, beside(g, at, a, -1))
            curl += wp.cross(wp.vec3(along(a)), xyz(change)) * 0.5
    set_row(p.curls, c, with_w(curl, wp.length(curl)))


@wp.func
def find_force(p: Flow, worker: int, c: int) -> None:
    """Buoyancy, and the vorticity confinement of Fedkiw, Stam and Jensen 2001."""
    g, at, gas = p.cells, place_of(p.cells, c), row(p.gas, c)
    gain = vector_at(g, UP) * (number(g.values, LIFT) * gas[1] - number(g.values, WEIGHT) * gas[0])
    if is_live(g, at) and number(g.values, SWIRL) > 0.0:
        slope, curl = wp.vec3(), row(p.curls, c)
        for a in range(3):
            slope[a] = row(p.curls, beside(g, at, a, 1))[3] - row(p.curls, beside(g, at, a, -1))[3]
        # Where the vorticity is all but even, its slope has no direction to speak of.
        way = slope / (wp.length(slope) + 0.05 * curl[3] + 1e-12)
        gain += wp.cross(way, xyz(curl)) * number(g.values, SWIRL)
    set_row(p.centred, c, with_w(gain, 0.0))


@wp.func
def load_faces(p: Flow, worker: int, c: int) -> None:
    """Add the forces. Where material is on a face, both take the mean of their velocities by mass."""
    g, at = p.cells, place_of(p.cells, c)
    if not is_live(g, at):
        set_row(p.flow, c, row(p.flow, 0))
        set_row(p.ease, c, wp.vec4())
        return
    flow, ease, carried = row(p.flow, c), wp.vec4(1.0), wp.vec4()
    is_burdened = take_marks(g.marks, c) != 0 or item(g.flags, c) & WALLS != 0
    for a in range(3):
        lower = cell_at(g, at - along(a))
        flow[a] += 0.5 * (row(p.centred, c)[a] + row(p.centred, lower)[a] * float(lower >= PER_TILE))
        if is_burdened:
            mass = total_number(p.burdens, 6 * c + 2 * a) / TALLIED
            momentum = total_number(p.burdens, 6 * c + 2 * a + 1) / TALLIED
            reset_number(p.burdens, 6 * c + 2 * a)
            reset_number(p.burdens, 6 * c + 2 * a + 1)
            ease[a] = 1.0 / (1.0 + mass)
            carried[a] = momentum / (mass + 1e-20)
            flow[a] = (flow[a] + momentum) * ease[a]
        if at[a] == MARGIN and g.shut_low[a] != 0:
            flow[a] = 0.0
            ease[a] = 0.0
    set_row(p.flow, c, flow)
    set_row(p.ease, c, ease)
    if is_burdened:
        set_row(p.carried, c, carried)


@wp.func
def pose_pressure(p: Flow, worker: int, c: int) -> None:
    g, links, inflow = p.cells, wp.vec4(), float(0.0)
    if item(g.flags, c) & SOLVED != 0:
        at = place_of(g, c)
        for a in range(3):
            lower, upper = cell_at(g, at - along(a)), cell_at(g, at + along(a))
            inflow += row(p.flow, c)[a] - row(p.flow, upper)[a]
            if item(g.flags, lower) & SOLVED != 0:
                links[a] = row(p.ease, c)[a]
            else:
                links[3] += row(p.ease, c)[a]
            if item(g.flags, upper) & SOLVED == 0:
                links[3] += row(p.ease, upper)[a]
    set_row(p.links, c, links)
    set_number(p.residuals, c, inflow)
    set_number(p.pressures, c, 0.0)


@wp.func
def apply_pressure(p: Flow, worker: int, c: int) -> None:
    g, at, flow = p.cells, place_of(p.cells, c), row(p.flow, c)
    if is_live(g, at):
        for a in range(3):
            rise = number(p.pressures, c) - number(p.pressures, cell_at(g, at - along(a)))
            flow[a] -= row(p.ease, c)[a] * rise
        set_row(p.flow, c, flow)


CENTRE_FLOW, FIND_CURL, FIND_FORCE = each(centre_flow), each(find_curl), each(find_force)
ADD_DRIFT = each(add_drift)
LOAD_FACES, POSE_PRESSURE, APPLY_PRESSURE = each(load_faces), each(pose_pressure), each(apply_pressure)
