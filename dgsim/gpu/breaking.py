"""Breaking strands by their tension, substep by substep, so that a jerk snaps one before it stops its load.

A broken segment stays in its chain, with no length and no stiffness.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, most, row, set_row
from dgsim.gpu.launch.chains import first
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tables import LANES
from dgsim.gpu.rod_columns import BEND, KEPT_COLUMNS, LENGTH, STRETCH, TABLE_COLUMNS, TENSION, TWIST

# Of `Breaking.limits`: 1 / the segment's strength in N; the least tension that it counts as having; 1 if its
# first point is held; and in a strand's first row, the seconds that the strand takes to go slack.
WEAKNESS, FORCED, IS_HELD, UNLOADING = (wp.constant(k) for k in range(4))
# Of `Breaking.wear`: the smoothed tension over the strength; the seconds for which that has been above 1;
# 1 once it has broken; and in a strand's first row, what is left of its time to go slack.
LOAD, OVERLOADED, IS_BROKEN, RESPITE = (wp.constant(k) for k in range(4))
SMOOTHING = wp.constant(0.005)  # s, so that the short substeps of a higher quality find no higher peaks


@wp.struct
class Breaking:
    table: Floats  # as in `Rods`
    kept: Floats
    strands: Ints  # for each: its first row here, its count of rows, and its first slot in those tables
    limits: Rows  # row by row, strand after strand
    wear: Rows
    delay: Floats
    rate: Floats


@wp.func
def cell(strand: wp.vec3i, k: int, column: int, columns: int) -> int:
    """`k` counts round the strand."""
    slot = strand[2]
    return ((slot // LANES + (k + strand[1]) % strand[1]) * columns + column) * LANES + slot % LANES


@wp.func
def is_there(p: Breaking, strand: wp.vec3i, k: int) -> bool:
    return p.table[cell(strand, k, LENGTH, TABLE_COLUMNS)] > 0.0


@wp.func
def is_held(p: Breaking, strand: wp.vec3i, k: int) -> bool:
    return row(p.limits, strand[0] + k % strand[1])[IS_HELD] > 0.0


@wp.func
def is_gap(p: Breaking, strand: wp.vec3i, k: int) -> bool:
    """A clamp is not there either, but never had a strength."""
    return (
        not is_there(p, strand, k) and row(p.limits, strand[0] + (k + strand[1]) % strand[1])[WEAKNESS] > 0.0
    )


@wp.func
def breaks_for(p: Breaking, strand: wp.vec3i, k: int) -> int:
    """The segment that gives way when this one is overloaded, or -1.

    A lone point is no curve, so a segment at an end passes its load on to the next. One beside a break
    does not, or a weak spot would shed crumbs.
    """
    if is_gap(p, strand, k - 1) or is_gap(p, strand, k + 1):
        return -1
    chosen = k
    if not is_there(p, strand, k - 1):
        chosen = wp.where(is_held(p, strand, k + 1), -1, (k + 1) % strand[1])
    elif not is_there(p, strand, k + 1):
        chosen = wp.where(is_held(p, strand, k), -1, (k + strand[1] - 1) % strand[1])
    if chosen < 0:
        return -1
    is_inner = is_there(p, strand, chosen - 1) and is_there(p, strand, chosen + 1)
    return wp.where(is_inner and is_there(p, strand, chosen), chosen, -1)


@wp.func
def snap(p: Breaking, strand: wp.vec3i, k: int) -> None:
    p.kept[cell(strand, k, TENSION, KEPT_COLUMNS)] = 0.0
    p.table[cell(strand, k, LENGTH, TABLE_COLUMNS)] = 0.0
    p.table[cell(strand, k, STRETCH, TABLE_COLUMNS)] = 0.0
    for joint in range(k, k + 2):
        p.table[cell(strand, joint, BEND, TABLE_COLUMNS)] = 0.0
        p.table[cell(strand, joint, TWIST, TABLE_COLUMNS)] = 0.0
    for j in range(strand[1]):
        limits, wear = row(p.limits, strand[0] + j), row(p.wear, strand[0] + j)
        limits[FORCED] = 0.0
        wear[LOAD] = least(wear[LOAD], 1.0)
        wear[RESPITE] = limits[UNLOADING]
        if j == k:
            wear = wp.vec4(0.0, 0.0, 1.0, wear[RESPITE])
        set_row(p.limits, strand[0] + j, limits)
        set_row(p.wear, strand[0] + j, wear)


@wp.func
def break_strand(p: Breaking, worker: int, number: int) -> None:
    """Only its most loaded segment breaks. The rest then have time to feel the relief."""
    at, dt = 3 * number, 1.0 / first(p.rate)
    strand = wp.vec3i(item(p.strands, at), item(p.strands, at + 1), item(p.strands, at + 2))
    share, is_relieved = 1.0 - wp.exp(-dt / SMOOTHING), row(p.wear, strand[0])[RESPITE] > 0.0
    tensions, worst, chosen = cell(strand, 0, TENSION, KEPT_COLUMNS), float(0.0), int(-1)
    for k in range(strand[1]):
        limits, wear = row(p.limits, strand[0] + k), row(p.wear, strand[0] + k)
        tension = most(p.kept[tensions + k * KEPT_COLUMNS * LANES], limits[FORCED])
        load = wear[LOAD] + share * (tension * limits[WEAKNESS] - wear[LOAD])
        seconds = wp.where(load > 1.0, wear[OVERLOADED] + dt, 0.0)
        set_row(p.wear, strand[0] + k, wp.vec4(load, seconds, wear[IS_BROKEN], most(wear[RESPITE] - dt, 0.0)))
        if seconds > first(p.delay) and load > worst and not is_relieved:
            found = breaks_for(p, strand, k)
            if found >= 0:
                worst = load
                chosen = found
    if chosen >= 0:
        snap(p, strand, chosen)


BREAK_STRANDS = each(break_strand)
