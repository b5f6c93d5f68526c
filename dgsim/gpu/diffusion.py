"""Spreading values at a torn cloth's points along its edges, on the host."""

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
    set_row,
    within,
)
from dgsim.gpu.launch.scalars import set_number


@wp.kernel(enable_backward=False)
def diffuse(
    point_at: Ints,  # each corner of a polygon
    ends: Ints,  # the corners at those of the edges
    areas: Floats,
    cells: Floats,  # the deviation that a value is spread by, over each point's spacing
    steps: int,
    degrees: Floats,  # room, as are the next four
    neighbours: wp.array[wp.vec4i],  # each point's first four, which are read at once
    shares: Rows,
    further: wp.array[wp.vec2i],  # for each end of an edge; it lists a point and a further neighbour
    further_shares: Floats,
    values: Floats,  # twice the points: the first half is given, and the result is in half `steps % 2`
) -> None:
    """It keeps the sum of the values times the areas, and makes no new peak."""
    count, listed, per_step = areas.shape[0], int(0), 2.0 / float(steps)
    for i in range(count):
        set_number(degrees, i, 0.0)
        set_row(shares, i, wp.vec4())
        neighbours[i] = wp.vec4i(i)
    for end in range(ends.shape[0]):
        own = item(point_at, item(ends, end))
        set_number(degrees, own, number(degrees, own) + 1.0)
    for i in range(count):
        set_number(values, count + i, number(areas, i) / most(number(degrees, i), 1.0))
    for end in range(ends.shape[0]):
        own, other = item(point_at, item(ends, end)), item(point_at, item(ends, end ^ 1))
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
