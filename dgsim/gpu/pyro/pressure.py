"""The pressure: conjugate gradients, preconditioned by a V-cycle (SOLVER.md §11).

Each level has the same tiles, with half as many cells a side as the last, down to one. Its equations are half
the sums of those below, so walls and open sides carry over. A pass takes one row of a tile at a time.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, marks_at, number, row, set_row
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.scalars import set_number
from dgsim.gpu.pyro.cells import TILES

# Places in `Level.figures`.
TOLERANCE, FIRST, LAST, AGREEMENT, TURN, STRIDE = (wp.constant(k) for k in range(6))
# And in `Level.control`.
GOING, DONE, MOST = (wp.constant(k) for k in range(3))
Around = wp.types.vector(7, int)


@wp.struct
class Level:
    bits: int  # of a cell's place along a tile's side
    colour: int  # of the cells that this pass relaxes
    counts: Ints
    firsts: wp.array[wp.vec4i]
    neighbours: Ints  # six for each tile
    # How freely gas passes each low face, between two unknown pressures; and all faces to known ones.
    links: Rows
    inverses: Floats  # of the diagonal, or 0 where the pressure is known
    wanted: Floats
    found: Floats
    coarse_links: Rows
    coarse_wanted: Floats
    coarse_found: Floats
    # The rest serve the finest level, where `wanted` is the residual.
    pressures: Floats
    direction: Floats
    image: Floats
    row_sums: Floats
    tile_sums: Floats
    figures: Floats
    control: Ints


@wp.func
def is_used(p: Level, line: int) -> bool:
    return line >> (2 * p.bits) <= item(p.counts, TILES)


@wp.func
def around(p: Level, line: int) -> Around:
    """Where a row begins; the same for the four beside it; and the cells before and after it."""
    bits = p.bits
    last, tile, first = (1 << bits) - 1, line >> (2 * bits), line << bits
    x, y, within = (line >> bits) & last, line & last, first - (tile << (3 * bits))
    found, layer = Around(), 1 << (2 * bits)
    for k in range(6):
        found[k + 1] = (item(p.neighbours, 6 * tile + k) << (3 * bits)) + within
    found[0] = first
    found[1] = wp.where(x > 0, first - layer, found[1] + last * layer)
    found[2] = wp.where(x < last, first + layer, found[2] - last * layer)
    found[3] = wp.where(y > 0, first - last - 1, found[3] + (last << bits))
    found[4] = wp.where(y < last, first + last + 1, found[4] - (last << bits))
    found[5] = found[5] + last
    return found


@wp.func
def pull(p: Level, values: Floats, rows: Around, z: int) -> float:
    """The neighbours' values, each times its link."""
    c = rows[0] + z
    before, after = wp.where(z > 0, c - 1, rows[5]), wp.where(z + 1 < 1 << p.bits, c + 1, rows[6])
    own = row(p.links, c)
    low = own[0] * number(values, rows[1] + z) + own[1] * number(values, rows[3] + z)
    high = row(p.links, rows[2] + z)[0] * number(values, rows[2] + z)
    high += row(p.links, rows[4] + z)[1] * number(values, rows[4] + z)
    return low + high + own[2] * number(values, before) + row(p.links, after)[2] * number(values, after)


@wp.func
def applied(p: Level, values: Floats, rows: Around, z: int) -> float:
    """By differences, which keep their precision where a closed chamber's pressure is high."""
    c = rows[0] + z
    before, after = wp.where(z > 0, c - 1, rows[5]), wp.where(z + 1 < 1 << p.bits, c + 1, rows[6])
    own, here = row(p.links, c), number(values, c)
    low = own[0] * (here - number(values, rows[1] + z)) + own[1] * (here - number(values, rows[3] + z))
    high = row(p.links, rows[2] + z)[0] * (here - number(values, rows[2] + z))
    high += row(p.links, rows[4] + z)[1] * (here - number(values, rows[4] + z))
    ends = own[2] * (here - number(values, before)) + row(p.links, after)[2] * (here - number(values, after))
    return low + high + ends + own[3] * here


@wp.func
def invert_diagonals(p: Level, worker: int, line: int) -> None:
    if is_used(p, line):
        rows, side = around(p, line), 1 << p.bits
        for z in range(side):
            own, after = row(p.links, rows[0] + z), wp.where(z + 1 < side, rows[0] + z + 1, rows[6])
            diagonal = own[0] + own[1] + own[2] + own[3] + row(p.links, after)[2]
            diagonal += row(p.links, rows[2] + z)[0] + row(p.links, rows[4] + z)[1]
            set_number(p.inverses, rows[0] + z, wp.where(diagonal > 0.0, 1.0 / (diagonal + 1e-30), 0.0))


@wp.func
def fine_line(p: Level, coarse: int, k: int) -> int:
    """One of the four rows under a row of the next level."""
    bits = p.bits - 1
    last = (1 << bits) - 1
    x, y = 2 * ((coarse >> bits) & last) + (k >> 1), 2 * (coarse & last) + (k & 1)
    return ((coarse >> (2 * bits)) << (2 * p.bits)) + (x << p.bits) + y


@wp.func
def coarsen_links(p: Level, worker: int, coarse: int) -> None:
    if is_used(p, fine_line(p, coarse, 0)):
        side = 1 << (p.bits - 1)
        for z in range(side):
            links = wp.vec4()
            for k in range(8):
                own = row(p.links, (fine_line(p, coarse, k >> 1) << p.bits) + 2 * z + (k & 1))
                links += wp.cw_mul(own, wp.vec4(float(k & 4 == 0), float(k & 2 == 0), float(k & 1 == 0), 1.0))
            set_row(p.coarse_links, coarse * side + z, links * 0.5)


@wp.func
def first_of_colour(p: Level, line: int) -> int:
    parity = p.colour + (line >> p.bits) + line
    if p.bits == 0:
        first = marks_at(p.firsts, line)
        parity = p.colour + ((first[0] + first[1] + first[2]) >> 3)
    return parity & 1


@wp.func
def begin_relaxing(p: Level, worker: int, line: int) -> None:
    """The first colour's turn, from nothing."""
    if is_used(p, line):
        start = first_of_colour(p, line)
        for z in range(1 << p.bits):
            c = (line << p.bits) + z
            set_number(p.found, c, number(p.wanted, c) * number(p.inverses, c) * float((z & 1) == start))


@wp.func
def relax(p: Level, worker: int, line: int) -> None:
    if is_used(p, line):
        rows, start = around(p, line), first_of_colour(p, line)
        for k in range(((1 << p.bits) + 1 - start) >> 1):
            z = start + 2 * k
            c = rows[0] + z
            set_number(p.found, c, (number(p.wanted, c) + pull(p, p.found, rows, z)) * number(p.inverses, c))


@wp.func
def restrict(p: Level, worker: int, coarse: int) -> None:
    """The second colour was relaxed last, so only the first has a residual."""
    if is_used(p, fine_line(p, coarse, 0)):
        side, sums = 1 << (p.bits - 1), wp.vec4()
        for k in range(4):
            line = fine_line(p, coarse, k)
            rows, start = around(p, line), first_of_colour(p, line)
            for z in range(side):
                fine = start + 2 * z
                sums[z] += number(p.wanted, rows[0] + fine) - applied(p, p.found, rows, fine)
        for z in range(side):
            set_number(p.coarse_wanted, coarse * side + z, sums[z])


@wp.func
def prolong(p: Level, worker: int, coarse: int) -> None:
    """The second colour is relaxed next, so only the first needs it."""
    if is_used(p, fine_line(p, coarse, 0)):
        side = 1 << (p.bits - 1)
        for k in range(4):
            line = fine_line(p, coarse, k)
            first = (line << p.bits) + first_of_colour(p, line)
            for z in range(side):
                c = first + 2 * z
                if number(p.inverses, c) > 0.0:
                    set_number(p.found, c, number(p.found, c) + number(p.coarse_found, coarse * side + z))


@wp.func
def dot_row(p: Level, a: Floats, b: Floats, line: int) -> None:
    product = float(0.0)
    for z in range(8):
        product += number(a, 8 * line + z) * number(b, 8 * line + z)
    set_number(p.row_sums, line, product)


@wp.func
def sum_tile(p: Level, worker: int, tile: int) -> None:
    product = float(0.0)
    for line in range(64):
        product += number(p.row_sums, 64 * tile + line)
    set_number(p.tile_sums, tile, product)


@wp.func
def summed(p: Level) -> float:
    """In a fixed order, so that any number of threads gives the same bits."""
    product = wp.float64(0.0)
    for tile in range(item(p.counts, TILES)):
        product += wp.float64(number(p.tile_sums, tile + 1))
    return float(product)


@wp.func
def measure_residual(p: Level, worker: int, line: int) -> None:
    for z in range(8):
        c = 8 * line + z
        set_number(p.direction, c, 0.0)
        if number(p.inverses, c) == 0.0:
            set_number(p.wanted, c, 0.0)
    dot_row(p, p.wanted, p.wanted, line)


@wp.func
def begin_solving(p: Level) -> None:
    p.figures[FIRST] = summed(p)
    p.figures[LAST] = p.figures[FIRST]
    p.figures[AGREEMENT] = 0.0
    p.control[DONE] = 0
    p.control[GOING] = int(p.figures[FIRST] > 1e-20)


@wp.func
def compare_with_residual(p: Level, worker: int, line: int) -> None:
    if is_used(p, line):
        dot_row(p, p.wanted, p.found, line)


@wp.func
def choose_turn(p: Level) -> None:
    agreement = summed(p)
    p.figures[TURN] = wp.where(p.figures[AGREEMENT] > 0.0, agreement / (p.figures[AGREEMENT] + 1e-37), 0.0)
    p.figures[AGREEMENT] = agreement


@wp.func
def turn_direction(p: Level, worker: int, line: int) -> None:
    if is_used(p, line):
        for z in range(8):
            c = 8 * line + z
            set_number(p.direction, c, number(p.found, c) + number(p.figures, TURN) * number(p.direction, c))


@wp.func
def apply_to_direction(p: Level, worker: int, line: int) -> None:
    if is_used(p, line):
        rows = around(p, line)
        for z in range(8):
            set_number(p.image, rows[0] + z, applied(p, p.direction, rows, z))
        dot_row(p, p.direction, p.image, line)


@wp.func
def choose_stride(p: Level) -> None:
    curvature = summed(p)
    p.figures[STRIDE] = wp.where(curvature > 0.0, p.figures[AGREEMENT] / (curvature + 1e-37), 0.0)


@wp.func
def take_stride(p: Level, worker: int, line: int) -> None:
    if is_used(p, line):
        stride = number(p.figures, STRIDE)
        for z in range(8):
            c = 8 * line + z
            set_number(p.pressures, c, number(p.pressures, c) + stride * number(p.direction, c))
            set_number(p.wanted, c, number(p.wanted, c) - stride * number(p.image, c))
        dot_row(p, p.wanted, p.wanted, line)


@wp.func
def judge_residual(p: Level) -> None:
    p.figures[LAST] = summed(p)
    p.control[DONE] = p.control[DONE] + 1
    is_off = p.figures[LAST] > p.figures[FIRST] * p.figures[TOLERANCE] * p.figures[TOLERANCE]
    p.control[GOING] = int(is_off and p.control[DONE] < p.control[MOST] and p.figures[STRIDE] > 0.0)


INVERT_DIAGONALS, COARSEN_LINKS = each(invert_diagonals), each(coarsen_links)
BEGIN_RELAXING, RELAX, RESTRICT, PROLONG = each(begin_relaxing), each(relax), each(restrict), each(prolong)
SUM_TILE, MEASURE_RESIDUAL = each(sum_tile), each(measure_residual)
COMPARE_WITH_RESIDUAL, TURN_DIRECTION = each(compare_with_residual), each(turn_direction)
APPLY_TO_DIRECTION, TAKE_STRIDE = each(apply_to_direction), each(take_stride)
BEGIN_SOLVING, CHOOSE_TURN = once(begin_solving), once(choose_turn)
CHOOSE_STRIDE, JUDGE_RESIDUAL = once(choose_stride), once(judge_residual)
