"""Pushes and flows, which are smooth and so are looked at only every few substeps.

A look sums all loads on a point into one law, acceleration = push - drag * velocity, with a 3 x 3 drag, and
keeps the implicit step of that law. Each substep then costs one product, however many loads there are.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.noise import drawn, eased, lattice
from dgsim.gpu.points import DONE, SUBSTEPS
from dgsim.gpu.regions import is_within
from dgsim.gpu.tangents import facing_normal

IS_DUE, PERIOD = wp.constant(0), wp.constant(1)  # in `Loads.beat`
# The rows of one load.
(
    CENTRE,  # as the frame begins, and the reach or -1
    TRAVEL,  # of the centre in this frame, and the power of the fade
    VECTOR,  # and the unit of the fade
    CARRIED,  # a velocity, and the weight of the whole load
    AXIS,  # and the strength of the swirl
    SHAPE,  # the core of the swirl, the inward pull and its core, and the cosine of the cone
    LATTICE,  # the origin's place within its cell, and cells per metre
    NOISE,  # amplitude, ratio, and the share of a turn that has passed, and that the frame adds
    GUST,
    RATES,  # everywhere, normal, along, and the side
    ALONG,
    BOX,  # three rows, which take a place to the grid's cells
) = (wp.constant(k) for k in range(12))
# A region's sweep, section and 1 if it is excluded; then three rows, which take a place to its own space.
REGION, LOAD_ROWS = wp.constant(14), wp.constant(18)
# Its whole numbers. Those that point into `Loads.pool` are -1 for none.
(LAW, IS_EVEN, MASK, CURVE, GRID, NOISE_KIND, OCTAVES, SEED, TURN) = (wp.constant(k) for k in range(9))
CELL, GRID_SIZE, REGION_SHAPE, LOAD_ITEMS = (wp.constant(k) for k in (9, 12, 15, 16))
PUSH, FLOW, WIND = (wp.constant(k) for k in range(3))
GUSTY, LINEAR, SMOOTH, CURL = (wp.constant(k) for k in range(4))
NO_CONE = wp.constant(-2.0)
CURVE_STEPS = wp.constant(256)

_HARDEST = wp.constant(100.0)  # a rate times the substep; more would only lose precision


@wp.struct
class LoadTable:
    rows: Rows
    items: Ints
    pool: Floats
    even: Rows  # at this look, the field of each load that is the same everywhere


@wp.struct
class Loads:
    x: Rows
    s: Rows
    rate: Floats
    clock: Ints
    beat: Ints
    areas: Rows
    rest_areas: Floats
    bodies: Ints  # of each point
    firsts: Ints  # each body's first load, and last their number
    table: LoadTable
    steps: Rows  # three for each point: the rows of the map from its displacement to the new one
    felt: Floats  # m/s^2


@wp.func
def fade_at(p: LoadTable, load: int, distance: float) -> float:
    at = LOAD_ROWS * load
    reach, power, share = row(p.rows, at + CENTRE)[3], row(p.rows, at + TRAVEL)[3], float(1.0)
    if reach < 0.0:
        if power > 0.0:
            share = wp.pow(most(distance / row(p.rows, at + VECTOR)[3], 1.0), -power)
        return share
    if distance >= reach:
        return 0.0
    if power == 1.0:
        share = 1.0 - distance / reach
    elif power > 0.0:
        share = wp.pow(1.0 - distance / reach, power)
    curve = item(p.items, LOAD_ITEMS * load + CURVE)
    if curve >= 0:
        place = distance / reach * float(CURVE_STEPS)
        k = wp.min(int(place), CURVE_STEPS - 1)
        share *= wp.lerp(p.pool[curve + k], p.pool[curve + k + 1], place - float(k))
    return share


@wp.func
def noise_at(p: LoadTable, load: int, x: wp.vec3, time: float) -> wp.vec3:
    at, items = LOAD_ROWS * load, LOAD_ITEMS * load
    terms, kind, seed = (
        row(p.rows, at + NOISE),
        item(p.items, items + NOISE_KIND),
        item(p.items, items + SEED),
    )
    phase = terms[2] + terms[3] * time
    turn, blend = item(p.items, items + TURN) + int(phase), eased(phase - wp.floor(phase))
    if kind == GUSTY:
        return xyz(row(p.rows, at + GUST)) * wp.lerp(drawn(seed, turn), drawn(seed, turn + 1), blend)
    origin, cell = row(p.rows, at + LATTICE), items + CELL
    whole = wp.vec3i(item(p.items, cell), item(p.items, cell + 1), item(p.items, cell + 2))
    place, amplitude, found = xyz(origin) + x * origin[3], terms[0], wp.vec3()
    for octave in range(item(p.items, items + OCTAVES)):
        found += lattice(seed + octave, whole, place, turn, blend, kind != LINEAR, kind == CURL) * amplitude
        whole, place, amplitude = whole * 2, place * 2.0, amplitude * terms[1]
    return found


@wp.func
def grid_at(p: LoadTable, load: int, x: wp.vec3) -> wp.vec4:
    """With 1 inside the grid, and 0 outside."""
    at, items, here = LOAD_ROWS * load + BOX, LOAD_ITEMS * load, with_w(x, 1.0)
    size, low, t = wp.vec3i(), wp.vec3i(), wp.vec3()
    for axis in range(3):
        across = wp.dot(row(p.rows, at + axis), here)
        size[axis] = item(p.items, items + GRID_SIZE + axis)
        if not (across >= 0.0 and across <= 1.0):
            return wp.vec4()
        low[axis] = int(across * float(size[axis] - 1))
        t[axis] = across * float(size[axis] - 1) - float(low[axis])
    found = wp.vec3()
    for corner in range(8):
        node, share = int(0), float(1.0)
        for axis in range(3):
            up = (corner >> axis) & 1
            node = node * size[axis] + wp.min(low[axis] + up, size[axis] - 1)
            share *= wp.where(up == 1, t[axis], 1.0 - t[axis])
        first = item(p.items, items + GRID) + 3 * node
        found += wp.vec3(p.pool[first], p.pool[first + 1], p.pool[first + 2]) * share
    return with_w(found, 1.0)


@wp.func
def is_in_region(p: LoadTable, load: int, out: wp.vec3) -> bool:
    at, here = LOAD_ROWS * load + REGION, with_w(out, 1.0)
    terms, place = row(p.rows, at), wp.vec3()
    for axis in range(3):
        place[axis] = wp.dot(row(p.rows, at + 1 + axis), here)
    shape = item(p.items, LOAD_ITEMS * load + REGION_SHAPE)
    return is_within(shape, place, terms[0], terms[1]) != (terms[2] > 0.0)


@wp.func
def field_at(p: LoadTable, load: int, x: wp.vec3, time: float) -> wp.vec4:
    """The load's vector, and how much it counts here. `time` is a share of the frame."""
    at, items = LOAD_ROWS * load, LOAD_ITEMS * load
    out = x - xyz(row(p.rows, at + CENTRE)) - xyz(row(p.rows, at + TRAVEL)) * time
    distance, carried = wp.sqrt(wp.dot(out, out) + 1e-24), row(p.rows, at + CARRIED)
    share = carried[3] * fade_at(p, load, distance)
    if share == 0.0:
        return wp.vec4()
    if item(p.items, items + REGION_SHAPE) >= 0 and not is_in_region(p, load, out):
        return wp.vec4()
    vector, shape, axis = xyz(row(p.rows, at + VECTOR)), row(p.rows, at + SHAPE), row(p.rows, at + AXIS)
    if shape[3] != NO_CONE:
        size = wp.length(vector)
        if wp.dot(out, vector) < shape[3] * distance * size:
            return wp.vec4()
        vector = out * (size / distance)
    vector += xyz(carried)
    if shape[1] != 0.0:
        vector -= out * (shape[1] / most(distance, shape[2]))
    if axis[3] != 0.0:
        around = wp.cross(xyz(axis), out)
        radius = most(wp.length(around), most(shape[0], 1e-6))
        vector += around * (axis[3] / radius * wp.where(shape[0] > 0.0, shape[0] / radius, 1.0))
    if item(p.items, items + NOISE_KIND) >= 0:
        vector += noise_at(p, load, x, time)
    if item(p.items, items + GRID) >= 0:
        sample = grid_at(p, load, x)
        vector += xyz(sample)
        share *= sample[3]
    return with_w(vector, share)


@wp.func
def look_at_even(p: Loads, worker: int, load: int) -> None:
    done, substeps = item(p.clock, DONE), item(p.clock, SUBSTEPS)
    time = (float(done) + 0.5 * float(wp.min(item(p.beat, PERIOD), substeps - done))) / float(substeps)
    if item(p.table.items, LOAD_ITEMS * load + IS_EVEN) == 1:
        set_row(p.table.even, load, field_at(p.table, load, wp.vec3(), time))


@wp.func
def look_at_loads(p: Loads, worker: int, i: int) -> None:
    x, s, area = row(p.x, i), xyz(row(p.s, i)), row(p.areas, i)
    set_row(p.areas, i, wp.vec4())
    rate, done, substeps = p.rate[0], item(p.clock, DONE), item(p.clock, SUBSTEPS)
    dt, held = 1.0 / rate, float(wp.min(item(p.beat, PERIOD), substeps - done))
    # Halfway through the time for which the law is held; any earlier, and swings would grow.
    here, time = xyz(x) + s * (0.5 * (held - 1.0)), (float(done) + 0.5 * held) / float(substeps)
    normal, velocity = facing_normal(area, wp.vec3()), s * rate
    push, drag, on_normal, everywhere = wp.vec3(), wp.mat33(), float(0.0), float(0.0)
    body = item(p.bodies, i)
    first, last = item(p.firsts, body), item(p.firsts, body + 1)
    for load in range(first, wp.where(x[3] > 0.0, last, first)):
        mask, law = (
            item(p.table.items, LOAD_ITEMS * load + MASK),
            item(p.table.items, LOAD_ITEMS * load + LAW),
        )
        if mask >= 0 and p.table.pool[mask + i] == 0.0:
            continue
        field = row(p.table.even, load)
        if item(p.table.items, LOAD_ITEMS * load + IS_EVEN) == 0:
            field = field_at(p.table, load, here, time)
        vector, share, rates = xyz(field), field[3], row(p.table.rows, LOAD_ROWS * load + RATES)
        if area[3] > 0.0 and law != PUSH:
            normal = facing_normal(area, vector - velocity)
        if law == PUSH:
            push += vector * share
        elif share > 0.0 and (area[3] > 0.0 or rates[3] * wp.dot(vector - velocity, normal) <= 0.0):
            if law == WIND:
                share *= wp.length(vector) * x[3] * p.rest_areas[i]
            whole, across = least(rates[0] * share, _HARDEST * rate), least(rates[1] * share, _HARDEST * rate)
            push += vector * whole + normal * (across * wp.dot(normal, vector))
            everywhere += whole
            if area[3] > 0.0:
                drag += wp.outer(normal * across, normal)
            else:
                on_normal += across
            if rates[2] > 0.0:
                given = row(p.table.rows, LOAD_ROWS * load + ALONG)
                way = wp.where(given[3] > 0.0, xyz(given), wp.normalize(vector))
                if given[3] > 0.0 or wp.dot(vector - velocity, way) > 0.0:
                    along = within(rates[2] * share, 0.0, _HARDEST * rate)
                    push += way * (along * wp.dot(way, vector))
                    drag += wp.outer(way * along, way)
    drag += wp.outer(normal * on_normal, normal) + wp.diag(wp.vec3(everywhere))
    p.felt[i] = wp.length(push - drag * velocity)
    m = wp.identity(3, float) + drag * dt
    a, b, c = wp.cross(m[1], m[2]), wp.cross(m[2], m[0]), wp.cross(m[0], m[1])
    scale, shift = 1.0 / wp.dot(m[0], a), push * (dt * dt)
    set_row(p.steps, 3 * i, with_w(a, wp.dot(a, shift)) * scale)
    set_row(p.steps, 3 * i + 1, with_w(b, wp.dot(b, shift)) * scale)
    set_row(p.steps, 3 * i + 2, with_w(c, wp.dot(c, shift)) * scale)


@wp.func
def bear_loads(p: Loads, worker: int, i: int) -> None:
    s = with_w(xyz(row(p.s, i)), 1.0)
    a, b, c = row(p.steps, 3 * i), row(p.steps, 3 * i + 1), row(p.steps, 3 * i + 2)
    set_row(p.s, i, wp.vec4(wp.dot(a, s), wp.dot(b, s), wp.dot(c, s), 0.0))


@wp.func
def plan_loads(p: Loads) -> None:
    p.beat[IS_DUE] = int(p.clock[DONE] % p.beat[PERIOD] == 0)


PLAN_LOADS = once(plan_loads)
LOOK_AT_EVEN = each(look_at_even)
LOOK_AT_LOADS = each(look_at_loads)
BEAR_LOADS = each(bear_loads)
