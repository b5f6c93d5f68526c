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
    marks_at,
    most,
    number,
    row,
    set_row,
    within,
)
from dgsim.gpu.launch.scalars import set_number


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
    facts: Rows  # each point's degree, area over that, inverse area and `cells`
    neighbours: wp.array[wp.vec4i]  # each point's first four, which are read at once
    shares: Rows
    further: wp.array[wp.vec2i]  # for each end of an edge; it lists a point and a further neighbour
    further_shares: Floats
    values: Floats  # twice the points


@wp.func
def link_points(p: Diffusion) -> int:
    """Returns how many further neighbours there are."""
    count, listed, per_step = p.origins.shape[0], int(0), 2.0 / float(p.steps)
    for i in range(count):
        set_row(p.facts, i, wp.vec4())
        set_row(p.shares, i, wp.vec4())
        p.neighbours[i] = wp.vec4i(i)
    for end in range(p.ends.shape[0]):
        p.facts[item(p.point_at, item(p.ends, end))][0] += 1.0
    for i in range(count):
        area, degree = float(p.areas[i]), row(p.facts, i)[0]
        set_row(
            p.facts,
            i,
            wp.vec4(degree, area / most(degree, 1.0), 1.0 / area, number(p.cells, int(p.origins[i]))),
        )
    for end in range(p.ends.shape[0]):
        own, other = item(p.point_at, item(p.ends, end)), item(p.point_at, item(p.ends, end ^ 1))
        here, there = row(p.facts, own), row(p.facts, other)
        # The mean over a point's faces has spread it by a third of a cell already.
        wanted = within((here[3] * there[3] - 1.0 / 3.0) * per_step, 0.0, 0.8)
        share, slot = wanted * least(here[1], there[1]) * here[2], int(here[0]) - 1
        p.facts[own][0] = float(slot)
        if slot < 4:
            p.neighbours[own][slot] = other
            p.shares[own][slot] = share
        else:
            p.further[listed] = wp.vec2i(own, other)
            p.further_shares[listed] = share
            listed += 1
    return listed


@wp.func
def take_step(p: Diffusion, listed: int, old: int, new: int) -> None:
    values, neighbours, shares = p.values, p.neighbours, p.shares
    for i in range(p.origins.shape[0]):
        near, share, here = marks_at(neighbours, i), row(shares, i), number(values, old + i)
        change = float(0.0)
        for k in range(4):
            change += share[k] * (number(values, old + near[k]) - here)
        set_number(values, new + i, here + change)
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
