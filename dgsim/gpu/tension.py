"""The tension at a cloth's points, from the forces that its triangles, cords and braces have carried."""

import warp as wp

from dgsim.gpu.launch.arrays import (
    Floats,
    Ints,
    Rows,
    item,
    least,
    marks_at,
    most,
    number,
    row,
    within,
)
from dgsim.gpu.launch.scalars import set_number


@wp.struct
class Bearing:
    """What bears load at each point of the whole cloth. A corner is a triangle's, as 3 t + k."""

    first_corner: Ints  # of each point, among
    corners: Ints
    areas: Floats  # of the triangles
    yarns: Rows  # [triangles * 2] the directions of warp and weft at the start
    first_entry: Ints  # [points * 4] along warp, weft and each bias, among the entries, which are:
    paths: Ints  # a cord or a brace's arm that passes there,
    shares: Floats  # what makes a force times a length of its load,
    places: Ints  # and a corner that it passes
    # In this frame:
    triangles: Ints
    carried: Floats  # [warp, weft and shear * triangles] tension times area
    loads: Floats  # of the paths
    origins: Ints  # for each point of the torn cloth,
    point_areas: Floats
    scales: wp.array[wp.vec2]  # of its warp's and its weft's tension,
    tensors: wp.array[wp.mat33]  # and the result


@wp.func
def pulled(p: Bearing, i: int, slot: int, is_whole: bool) -> float:
    total = float(0.0)
    if is_whole:
        for entry in range(item(p.first_entry, slot), item(p.first_entry, slot + 1)):
            total += number(p.shares, entry) * number(p.loads, item(p.paths, entry))
    else:
        for entry in range(item(p.first_entry, slot), item(p.first_entry, slot + 1)):
            if item(p.triangles, item(p.places, entry)) == i:
                total += number(p.shares, entry) * number(p.loads, item(p.paths, entry))
    return total


@wp.func
def rolled(v: wp.vec4) -> wp.vec4:
    return wp.vec4(v[1], v[2], v[0], v[3])


@wp.kernel(enable_backward=False)
def gather_tensions(p: Bearing, skipped: int) -> None:
    i, count = skipped + wp.tid(), p.areas.shape[0]
    origin = item(p.origins, i)
    first, last, fan, is_whole = (
        item(p.first_corner, origin),
        item(p.first_corner, origin + 1),
        float(0.0),
        bool(True),
    )
    for k in range(first, last):
        is_own = item(p.triangles, item(p.corners, k)) == i
        fan += wp.where(is_own, number(p.areas, item(p.corners, k) // 3), 0.0)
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
            load = wp.vec3(
                number(p.carried, t), number(p.carried, count + t), number(p.carried, 2 * count + t)
            )
            own = wp.cw_mul(load + corded * number(p.areas, t), weights)
            on_warp, on_weft = warp * own[0] + weft * own[2], warp * own[2] + weft * own[1]
            a += wp.cw_mul(warp, on_warp) + wp.cw_mul(weft, on_weft)
            b += wp.cw_mul(rolled(warp), on_warp) + wp.cw_mul(rolled(weft), on_weft)
    p.tensors[i] = wp.mat33(a[0], b[0], b[2], b[0], a[1], b[1], b[2], b[1], a[2])


@wp.kernel(enable_backward=False)
def diffuse(
    ends: Ints,  # of the edges
    areas: Floats,
    cells: Floats,  # the deviation that a value is spread by, over each point's spacing
    steps: int,
    degrees: Floats,  # zeros
    neighbours: wp.array[wp.vec4i],  # zeros, to become each point's first four, which are read at once
    shares: Rows,  # zeros
    further: wp.array[wp.vec2i],  # for each end of an edge; it lists a point and a further neighbour
    further_shares: Floats,
    values: Floats,  # twice the points: the first half is given, and the result is in half `steps % 2`
) -> None:
    """It keeps the sum of the values times the areas, and makes no new peak."""
    count, listed, per_step = areas.shape[0], int(0), 2.0 / float(steps)
    for end in range(ends.shape[0]):
        set_number(degrees, item(ends, end), number(degrees, item(ends, end)) + 1.0)
    for i in range(count):
        set_number(values, count + i, number(areas, i) / most(number(degrees, i), 1.0))
    for end in range(ends.shape[0]):
        own, other = item(ends, end), item(ends, end ^ 1)
        # The mean over a point's faces has spread it by a third of a cell already.
        wanted = within((number(cells, own) * number(cells, other) - 1.0 / 3.0) * per_step, 0.0, 0.8)
        flow = wanted * least(number(values, count + own), number(values, count + other))
        slot = int(number(degrees, own)) - 1
        set_number(degrees, own, float(slot))
        if slot < 4:
            neighbours[own][slot] = other
            shares[own][slot] = flow / number(areas, own)
        else:
            further[listed] = wp.vec2i(own, other)
            further_shares[listed] = flow / number(areas, own)
            listed += 1
    for step in range(steps):
        old, new = step % 2 * count, (1 - step % 2) * count
        for i in range(count):
            near, share, here = marks_at(neighbours, i), row(shares, i), number(values, old + i)
            change = float(0.0)
            for k in range(4):
                change += share[k] * (number(values, old + near[k]) - here)
            set_number(values, new + i, here + change)
        for n in range(listed):
            pair = further[n]
            rise = number(values, old + pair[1]) - number(values, old + pair[0])
            set_number(
                values, new + pair[0], number(values, new + pair[0]) + number(further_shares, n) * rise
            )
