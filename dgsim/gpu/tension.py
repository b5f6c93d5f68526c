"""The tension at a cloth's points, from the forces that its triangles, cords and braces have carried."""

import warp as wp

from dgsim.gpu.launch.arrays import (
    Floats,
    Ints,
    Rows,
    item,
    marks_at,
    most,
    number,
    row,
    set_row,
    within,
    xyz,
)
from dgsim.gpu.launch.lists import cell
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import set_number
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.team import LINE


@wp.struct
class Source:
    """The columns of a table in which one cloth's elements add up their loads."""

    table: Table
    column: int  # the first
    slots: Ints  # of the elements, or -1


@wp.struct
class Collecting:
    source: Source
    loads: Floats
    first: int  # among those


@wp.struct
class Carrying:
    source: Source  # the triangles'
    areas: Floats
    by_levels: Rows  # what multigrid has carried for them
    carried: Rows  # the tensions of warp, weft and shear times the area; and the area
    is_held: Ints  # 1 between two pins
    held: Ints
    peaks: Floats  # a line for each worker: the greatest tension of the others


@wp.struct
class Bearing:
    """What bears load at each point of the whole cloth. A corner is a triangle's, as 3 t + k."""

    first_corner: Ints  # of each point, among
    corners: Ints
    yarns: Rows  # [triangles * 2] the directions of warp and weft at the start
    first_entry: Ints  # [points * 4] along warp, weft and each bias, among the entries, which come in fours:
    paths: wp.array[wp.vec4i]  # a cord or a brace's arm that passes there,
    shares: Rows  # what makes a force times a length of its load,
    places: wp.array[wp.vec4i]  # and a corner that it passes
    # In this frame:
    triangles: Ints
    carried: Rows  # as in `Carrying`
    loads: Floats  # of the paths
    origins: Ints  # for each point of the torn cloth, or -1 if it is spare,
    point_areas: Floats
    scales: wp.array[wp.vec2]  # of its warp's and its weft's tension,
    tensors: wp.array[wp.mat33]  # and the result,
    greatest: Floats  # with its larger principal value, or 0 where that is no tension


@wp.func
def load_of(source: Source, element: int, column: int) -> float:
    slot = item(source.slots, element)
    if slot < 0:
        return 0.0
    return cell(source.table, slot, source.column + column)


@wp.func
def collect_load(p: Collecting, worker: int, element: int) -> None:
    set_number(p.loads, p.first + element, load_of(p.source, element, 0))


@wp.func
def carry_load(p: Carrying, worker: int, t: int) -> None:
    own = wp.vec4(
        load_of(p.source, t, 0), load_of(p.source, t, 1), load_of(p.source, t, 2), number(p.areas, t)
    )
    if p.by_levels.shape[0] > 0:
        own += row(p.by_levels, t)
    set_row(p.carried, t, own)
    largest = most(most(wp.abs(own[0]), wp.abs(own[1])), wp.abs(own[2])) / own[3]
    if largest > number(p.peaks, worker * LINE) and item(p.is_held, t) == 0:
        wp.atomic_max(p.peaks, worker * LINE, largest)


@wp.func
def bound_load(p: Carrying, worker: int, n: int) -> None:
    """A yarn that two pins force past its limit pulls without bound, on nothing that moves."""
    own, bound = row(p.carried, item(p.held, n)), float(0.0)
    for part in range(p.peaks.shape[0] // LINE):
        bound = most(bound, number(p.peaks, part * LINE) * own[3])
    for k in range(3):
        own[k] = within(own[k], -bound, bound)
    set_row(p.carried, item(p.held, n), own)


@wp.func
def pulled(p: Bearing, i: int, slot: int, is_whole: bool) -> float:
    total = wp.vec4()
    for entry in range(item(p.first_entry, slot), item(p.first_entry, slot + 1)):
        paths, shares, loads = marks_at(p.paths, entry), row(p.shares, entry), wp.vec4()
        for k in range(4):
            loads[k] = number(p.loads, paths[k])
        if not is_whole:
            for k in range(4):
                loads[k] = wp.where(item(p.triangles, p.places[entry][k]) == i, loads[k], 0.0)
        total += wp.cw_mul(shares, loads)
    return (total[0] + total[1]) + (total[2] + total[3])


@wp.func
def rolled(v: wp.vec4) -> wp.vec4:
    return wp.vec4(v[1], v[2], v[0], v[3])


@wp.func
def greatest_of(tensor: wp.mat33) -> float:
    """It lies in a plane."""
    trace = wp.trace(tensor)
    return 0.5 * most(trace + wp.sqrt(most(2.0 * wp.ddot(tensor, tensor) - trace * trace, 0.0)), 0.0)


@wp.func
def gather_tension(p: Bearing, worker: int, i: int) -> None:
    origin = item(p.origins, i)
    if origin < 0:
        p.tensors[i] = wp.mat33()
        p.greatest[i] = 0.0
        return
    first, last = item(p.first_corner, origin), item(p.first_corner, origin + 1)
    fan, is_whole = float(0.0), bool(True)
    for k in range(first, last):
        is_own = item(p.triangles, item(p.corners, k)) == i
        fan += wp.where(is_own, row(p.carried, item(p.corners, k) // 3)[3], 0.0)
        is_whole = is_whole and is_own
    pulls = wp.vec4()
    for way in range(4):
        pulls[way] = pulled(p, i, 4 * origin + way, is_whole)
    shared, slant = 0.5 * (pulls[2] + pulls[3]), 0.5 * (pulls[2] - pulls[3])
    corded = wp.vec3(pulls[0] + shared, pulls[1] + shared, slant) * (1.0 / number(p.point_areas, i))
    scale = p.scales[i]
    weights = wp.vec3(scale[0], scale[1], wp.sqrt(scale[0] * scale[1])) * (1.0 / most(fan, 1e-30))
    a, b = wp.vec4(), wp.vec4()  # the diagonal, and what lies beside it
    for k in range(first, last):
        if item(p.triangles, item(p.corners, k)) == i:
            t = item(p.corners, k) // 3
            warp, weft = row(p.yarns, 2 * t), row(p.yarns, 2 * t + 1)
            load = row(p.carried, t)
            own = wp.cw_mul(xyz(load) + corded * load[3], weights)
            on_warp, on_weft = warp * own[0] + weft * own[2], warp * own[2] + weft * own[1]
            a += wp.cw_mul(warp, on_warp) + wp.cw_mul(weft, on_weft)
            b += wp.cw_mul(rolled(warp), on_warp) + wp.cw_mul(rolled(weft), on_weft)
    tensor = wp.mat33(a[0], b[0], b[2], b[0], a[1], b[1], b[2], b[1], a[2])
    p.tensors[i] = tensor
    p.greatest[i] = greatest_of(tensor)


COLLECT_LOADS = each(collect_load)
CARRY_LOADS = each(carry_load)
BOUND_LOADS = each(bound_load)
GATHER_TENSIONS = each(gather_tension)
