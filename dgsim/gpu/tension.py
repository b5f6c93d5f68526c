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
    set_number,
    set_row,
    within,
)


@wp.kernel(enable_backward=False)
def lay_pulls(
    firsts: Ints,  # of each path's entries, which are:
    places: Ints,  # four times a triangle's corner, plus the column of `laid`
    shares: Floats,
    loads: Floats,  # which times a share give a force times a length
    triangles: Ints,
    laid: Floats,  # [points * 4] zeros, to become the sums of those along warp, weft and each bias
) -> None:
    for path in range(loads.shape[0]):
        load = number(loads, path)
        if load != 0.0:
            for entry in range(item(firsts, path), item(firsts, path + 1)):
                place = item(places, entry)
                at = 4 * item(triangles, place >> 2) + (place & 3)
                set_number(laid, at, number(laid, at) + load * number(shares, entry))


@wp.func
def rolled(v: wp.vec4) -> wp.vec4:
    return wp.vec4(v[1], v[2], v[0], v[3])


@wp.kernel(enable_backward=False)
def gather_tensions(
    triangles: Ints,
    areas: Floats,
    yarns: Rows,  # [triangles * 2] the directions of warp and weft at the start
    carried: Floats,  # [warp, weft and shear * triangles] tension times area
    laid: Rows,  # from `lay_pulls`; it is overwritten
    point_areas: Floats,
    scales: wp.array[wp.vec2],  # for each point, of its warp's and its weft's tension
    sums: Rows,  # [points * 3] zeros
    tensors: wp.array[wp.mat33],
) -> None:
    """A point's sums are the weights of its triangles' loads, its tensor's diagonal, and the rest of it."""
    count = areas.shape[0]
    for corner in range(3 * count):
        at = 3 * item(triangles, corner)
        set_row(sums, at, row(sums, at) + wp.vec4(number(areas, corner // 3)))
    for i in range(tensors.shape[0]):
        scale, own = scales[i], row(laid, i) * (1.0 / number(point_areas, i))
        weights = wp.vec4(scale[0], scale[1], wp.sqrt(scale[0] * scale[1]), 0.0)
        weights *= 1.0 / wp.max(row(sums, 3 * i)[0], 1e-30)
        shared, slant = 0.5 * (own[2] + own[3]), 0.5 * (own[2] - own[3])
        set_row(laid, i, wp.vec4(own[0] + shared, own[1] + shared, slant, 0.0))
        set_row(sums, 3 * i, weights)
    for t in range(count):
        warp, weft = row(yarns, 2 * t), row(yarns, 2 * t + 1)
        load = wp.vec4(number(carried, t), number(carried, count + t), number(carried, 2 * count + t), 0.0)
        for k in range(3):
            i = item(triangles, 3 * t + k)
            own = wp.cw_mul(load + row(laid, i) * number(areas, t), row(sums, 3 * i))
            on_warp, on_weft = warp * own[0] + weft * own[2], warp * own[2] + weft * own[1]
            diagonal = wp.cw_mul(warp, on_warp) + wp.cw_mul(weft, on_weft)
            rest = wp.cw_mul(rolled(warp), on_warp) + wp.cw_mul(rolled(weft), on_weft)
            set_row(sums, 3 * i + 1, row(sums, 3 * i + 1) + diagonal)
            set_row(sums, 3 * i + 2, row(sums, 3 * i + 2) + rest)
    for i in range(tensors.shape[0]):
        a, b = row(sums, 3 * i + 1), row(sums, 3 * i + 2)
        tensors[i] = wp.mat33(a[0], b[0], b[2], b[0], a[1], b[1], b[2], b[1], a[2])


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
