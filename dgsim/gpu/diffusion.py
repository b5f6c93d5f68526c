"""Spreading the tensions at a torn cloth's points along its edges, on the host."""

import warp as wp

from dgsim.gpu.launch.arrays import (
    Doubles,
    Floats,
    Ints,
    Longs,
    Rows,
    item,
    least,
    most,
    number,
    row,
    set_row,
    within,
)
from dgsim.gpu.launch.scalars import set_item, set_number
from dgsim.gpu.launch.vector import VECTORISE


@wp.struct
class Diffusion:
    ends: Ints  # the polygons' corners at those of the edges
    steps: int
    # Of the whole cloth's points:
    cells: Floats  # the deviation that a value is spread by, over the spacing
    moduli: Floats
    strengths: Floats
    # Of the torn cloth's:
    point_at: Ints  # each corner
    origins: Longs
    areas: Doubles
    strains: Floats
    loads: Floats  # the result: the tension over the strength
    # Room to work in:
    degrees: Ints
    facts: Rows  # each point's area over its degree, inverse area and `cells`
    neighbours: Ints  # the first four of each point, which are read at once
    shares: Floats
    further: wp.array[wp.vec2i]  # for each end of an edge; it lists a point and a further neighbour
    further_shares: Floats
    values: Floats  # twice the points


@wp.func
def point_of(p: Diffusion, end: int) -> int:
    return item(p.point_at, item(p.ends, end))


@wp.func
def link_points(p: Diffusion) -> int:
    """Returns how many further neighbours there are."""
    count, listed, per_step = p.origins.shape[0], int(0), 2.0 / float(p.steps)
    for i in range(count):
        set_item(p.degrees, i, 0)
    for end in range(p.ends.shape[0]):
        set_item(p.degrees, point_of(p, end), item(p.degrees, point_of(p, end)) + 1)
    for i in range(count):
        area, cells = float(p.areas[i]), number(p.cells, int(p.origins[i]))
        set_row(p.facts, i, wp.vec4(area / most(float(item(p.degrees, i)), 1.0), 1.0 / area, cells, 0.0))
        for k in range(4):
            set_item(p.neighbours, 4 * i + k, i)
            set_number(p.shares, 4 * i + k, 0.0)
    for end in range(p.ends.shape[0]):
        own, other = point_of(p, end), point_of(p, end ^ 1)
        here, there, slot = row(p.facts, own), row(p.facts, other), item(p.degrees, own) - 1
        # The mean over a point's faces has spread it by a third of a cell already.
        wanted = within((here[2] * there[2] - 1.0 / 3.0) * per_step, 0.0, 0.8)
        share = wanted * least(here[0], there[0]) * here[1]
        set_item(p.degrees, own, slot)
        if slot < 4:
            set_item(p.neighbours, 4 * own + slot, other)
            set_number(p.shares, 4 * own + slot, share)
        else:
            p.further[listed] = wp.vec2i(own, other)
            p.further_shares[listed] = share
            listed += 1
    return listed


@wp.func_native(f"""
const float* __restrict old = values.data + first;
float* __restrict result = values.data + count - first;
{VECTORISE}
for (int i = 0; i < count; ++i) {{
    float change = 0.0f;
    for (int k = 0; k < 4; ++k) change += shares.data[4 * i + k] * (old[neighbours.data[4 * i + k]] - old[i]);
    result[i] = old[i] + change;
}}
""")
def mix(values: Floats, neighbours: Ints, shares: Floats, first: int, count: int) -> None: ...


@wp.func
def take_step(p: Diffusion, listed: int, old: int, new: int) -> None:
    values = p.values
    mix(values, p.neighbours, p.shares, old, p.origins.shape[0])
    for n in range(listed):
        pair = p.further[n]
        rise = number(values, old + pair[1]) - number(values, old + pair[0])
        set_number(values, new + pair[0], number(values, new + pair[0]) + number(p.further_shares, n) * rise)


@wp.kernel(enable_backward=False)
def diffuse(p: Diffusion) -> None:
    """It keeps the sum of the tensions times the areas, and makes no new peak."""
    count, listed = p.origins.shape[0], link_points(p)
    for i in range(count):
        set_number(p.values, i, number(p.strains, i) * number(p.moduli, int(p.origins[i])))
    for step in range(p.steps):
        take_step(p, listed, step % 2 * count, (1 - step % 2) * count)
    for i in range(count):
        tension = number(p.values, p.steps % 2 * count + i)
        set_number(p.loads, i, tension / number(p.strengths, int(p.origins[i])))
