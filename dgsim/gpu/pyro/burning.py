"""What happens within each cell: sources fill it, fuel burns, and smoke and heat fade."""

import warp as wp

from dgsim.gpu.launch.arrays import Rows, item, least, most, number, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.scalars import take_marks
from dgsim.gpu.launch.tally import Tally, reset, total
from dgsim.gpu.pyro.cells import (
    BURNT,
    DENSITY_KEPT,
    FLAME_KEPT,
    HEAT_KEPT,
    HEAT_YIELD,
    IGNITION,
    INSIDE,
    MARGIN,
    SMOKE_YIELD,
    SOOT,
    SOURCES,
    Cells,
    centre_of,
    is_live,
    place_of,
    vector_at,
)

# A source's rows. The first three are its axes, each with half its length along that.
CENTRE = wp.constant(3)  # and 1 for a box
GIVEN = wp.constant(4)  # density, temperature and fuel; and the square of the distance that it reaches
PUSH = wp.constant(5)  # the velocity that the gas is drawn to, and by what share
COLOUR = wp.constant(6)
SOURCE_ROWS = wp.constant(7)


@wp.struct
class Burning:
    cells: Cells
    sources: Rows  # in the base grid's cells
    emitted: Tally
    gas: Rows  # density, temperature, fuel and flame
    tint: Rows  # the colour times the density
    flow: Rows
    has_tint: int
    has_flow: int


@wp.func
def cover_of(p: Burning, first: int, offset: wp.vec3) -> float:
    """About the share of a cell that lies in a source."""
    local, halves = wp.vec3(), wp.vec3()
    for a in range(3):
        axis = row(p.sources, first + a)
        local[a] = wp.abs(wp.dot(xyz(axis), offset))
        halves[a] = axis[3]
    fine, cover = p.cells.fineness, float(1.0)
    if row(p.sources, first + CENTRE)[3] > 0.0:
        for a in range(3):
            cover *= within((halves[a] - local[a]) * fine + 0.5, 0.0, least(2.0 * halves[a] * fine, 1.0))
        return cover
    scaled = wp.cw_div(local, halves) + wp.vec3(1e-6)
    size = wp.length(scaled)
    return within((1.0 - size) * size / wp.length(wp.cw_div(scaled, halves)) * fine + 0.5, 0.0, 1.0)


@wp.func
def burn(p: Burning, worker: int, c: int) -> None:
    g, at = p.cells, place_of(p.cells, c)
    if not is_live(g, at):
        return
    gas, tint = row(p.gas, c), wp.vec3()
    if p.has_tint != 0:
        tint = xyz(row(p.tint, c)) * number(g.values, DENSITY_KEPT)
    gas = wp.cw_mul(
        gas,
        wp.vec4(
            number(g.values, DENSITY_KEPT), number(g.values, HEAT_KEPT), 1.0, number(g.values, FLAME_KEPT)
        ),
    )
    place = (centre_of(at) - wp.vec3(float(MARGIN))) / g.fineness
    for source in range(item(g.counts, SOURCES)):
        first = source * SOURCE_ROWS
        offset, given = place - xyz(row(p.sources, first + CENTRE)), row(p.sources, first + GIVEN)
        if wp.length_sq(offset) > given[3]:
            continue
        cover = cover_of(p, first, offset)
        gas += wp.vec4(given[0] * cover, most(given[1] * cover - gas[1], 0.0), given[2] * cover, 0.0)
        tint += xyz(row(p.sources, first + COLOUR)) * (given[0] * cover)
        if p.has_flow != 0:
            push, flow = row(p.sources, first + PUSH), xyz(row(p.flow, c))
            set_row(p.flow, c, with_w(flow + (xyz(push) - flow) * (push[3] * cover), 0.0))
    soot = vector_at(g, SOOT)
    if take_marks(g.marks, c) != 0:
        amounts, colour = total(p.emitted, 2 * c), xyz(total(p.emitted, 2 * c + 1))
        reset(p.emitted, 2 * c)
        reset(p.emitted, 2 * c + 1)
        gas += wp.vec4(amounts[0], 0.0, amounts[1], 0.0)
        tint += soot * amounts[0]
        if amounts[2] > 0.0:
            tint += (colour * (gas[0] / amounts[2]) - tint) * (1.0 - wp.exp(-amounts[2]))
    if number(g.values, BURNT) == 0.0:
        gas[2] = gas[2] * float(number(g.values, FLAME_KEPT) > 0.0)  # with no fire, there is no fuel
    elif gas[1] > number(g.values, IGNITION):
        burnt = gas[2] * number(g.values, BURNT)
        smoke = burnt * number(g.values, SMOKE_YIELD)
        gas += wp.vec4(smoke, burnt * number(g.values, HEAT_YIELD), -burnt, most(gas[2] - gas[3], 0.0))
        tint += soot * smoke
    kept = float(item(g.flags, c) & INSIDE == 0)
    set_row(p.gas, c, gas * kept)
    if p.has_tint != 0:
        set_row(p.tint, c, with_w(tint * kept, 0.0))


BURN = each(burn)
