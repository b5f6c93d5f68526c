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

_MOST_SHARE = wp.constant(0.8)  # of a point's value, that one plain step exchanges
_LONGEST = wp.constant(1.2)  # plain steps; a stage is stable up to one over that share


@wp.struct
class Diffusion:
    ends: Ints  # the polygons' corners at those of the edges
    steps: int  # plain ones, that it would take
    # Of the whole cloth's points:
    cells: Floats  # the deviation that a value is spread by, over the spacing
    moduli: Floats
    strengths: Floats
    # Of the torn cloth's:
    point_at: Ints  # each corner
    origins: Longs
    areas: Doubles
    strains: Floats
    loads: Floats  # the result: the tension over the strength,
    near_loads: Floats  # and the same when it has been spread half as far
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
        wanted = within((here[2] * there[2] - 1.0 / 3.0) * per_step, 0.0, _MOST_SHARE)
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
float* __restrict older = values.data + count - first;
{VECTORISE}
for (int i = 0; i < count; ++i) {{
    float change = 0.0f;
    for (int k = 0; k < 4; ++k) change += shares.data[4 * i + k] * (old[neighbours.data[4 * i + k]] - old[i]);
    older[i] += momentum * (old[i] - older[i] + length * change);
}}
""")
def mix(
    values: Floats, neighbours: Ints, shares: Floats, first: int, count: int, momentum: float, length: float
) -> None: ...


@wp.func
def take_stage(p: Diffusion, listed: int, old: int, momentum: float, length: float) -> None:
    """The half of the values that begins at `old` is the last stage's, and the other the one before's."""
    values, new = p.values, p.origins.shape[0] - old
    mix(values, p.neighbours, p.shares, old, p.origins.shape[0], momentum, length)
    for n in range(listed):
        pair, share = p.further[n], momentum * length * number(p.further_shares, n)
        rise = number(values, old + pair[1]) - number(values, old + pair[0])
        set_number(values, new + pair[0], number(values, new + pair[0]) + share * rise)


@wp.func
def spread(p: Diffusion, listed: int, steps: float, rounds: int, loads: Floats) -> None:
    """A round of s stages goes as far as s (s + 1) / 2 plain steps: first-order Runge-Kutta-Legendre.

    The `rounds` are even. The more there are, the nearer a peak comes to a bell.
    """
    count, stages = p.origins.shape[0], int(1)
    while _LONGEST * float(rounds * stages * (stages + 1) // 2) < steps:
        stages += 1
    length = steps / float(rounds * stages * (stages + 1) // 2)
    for stage in range(rounds * stages):
        take_stage(p, listed, stage % 2 * count, 2.0 - 1.0 / float(stage % stages + 1), length)
    for i in range(count):
        set_number(loads, i, number(p.values, i) / number(p.strengths, int(p.origins[i])))


@wp.kernel(enable_backward=False)
def diffuse(p: Diffusion) -> None:
    """It keeps the sum of the tensions times the areas."""
    count, listed = p.origins.shape[0], link_points(p)
    for i in range(count):
        tension = number(p.strains, i) * number(p.moduli, int(p.origins[i]))
        set_number(p.values, i, tension)
        set_number(p.values, count + i, tension)
    spread(p, listed, 0.25 * float(p.steps), 2, p.near_loads)
    spread(p, listed, 0.75 * float(p.steps), 4, p.loads)
