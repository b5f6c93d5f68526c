"""A grid whose cells are kept in tiles of 8 x 8 x 8, and finding a cell in it.

A dense grid has every tile. Any that a sparse one lacks reads as tile 0, which holds the air outside. So
does a margin of one tile all round, which is why the first cell is at (8, 8, 8).
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Longs, item, marks_at, number, within

MARGIN, PER_TILE = wp.constant(8), wp.constant(512)

# Marks, after one for each axis on whose low face a cell has a wall.
BEHIND = wp.constant(3)  # a wall of a closed body
BEFORE = wp.constant(4)  # such a wall
SWEPT = wp.constant(5)  # a surface has passed its centre
TOUCHED = wp.constant(6)  # a tally holds something for it
# Bits of `Cells.flags`, besides one for each mark.
WALLS = wp.constant(7)
INSIDE = wp.constant(256)  # a closed body
SOLVED = wp.constant(512)  # its pressure is unknown; any other cell's is that of the air outside

# Places in `Cells.counts`.
TILES, SOURCES = wp.constant(0), wp.constant(1)

# Places in `Cells.values`. A share is that of one step.
(
    REACH,  # the cells of the base grid that 1 m/s covers in a step
    LIFT,  # the seconds for which `UP` acts, for each unit of temperature
    WEIGHT,  # and against it, for each unit of density
    SWIRL,  # the share of vorticity confinement
    DENSITY_KEPT,
    HEAT_KEPT,
    FLAME_KEPT,
    IGNITION,
    BURNT,  # the share of the fuel that burns
    HEAT_YIELD,
    SMOKE_YIELD,
    DETAIL,  # the eddies of an upres, over the speeds that the vorticity has across a cell
    PHASE,  # of those eddies
) = (wp.constant(k) for k in range(13))
UP, SOOT = wp.constant(13), wp.constant(16)  # three numbers each; the first is the opposite of gravity
VALUES_SIZE = 19

Corners = wp.types.vector(8, int)  # of the cells round a place: x counts 4, y 2 and z 1
Weights = wp.types.vector(8, float)


@wp.struct
class Cells:
    table: Ints  # for each tile of the box and its margin, where its cells begin
    across: wp.vec2i  # the tiles in that along y and z
    firsts: wp.array[wp.vec4i]  # each tile's first cell
    stop: wp.vec3i  # the cell after the last. Tiles may reach beyond it.
    shut_low: wp.vec3i  # 1 for each side of the box that is closed
    shut_high: wp.vec3i
    fineness: float  # cells to one of the base grid
    counts: Ints
    values: Floats
    marks: Longs
    flags: Ints


@wp.func
def cell_at(g: Cells, at: wp.vec3i) -> int:
    tile = ((at[0] >> 3) * g.across[0] + (at[1] >> 3)) * g.across[1] + (at[2] >> 3)
    return item(g.table, tile) + ((at[0] & 7) << 6) + ((at[1] & 7) << 3) + (at[2] & 7)


@wp.func
def place_of(g: Cells, c: int) -> wp.vec3i:
    first = marks_at(g.firsts, c >> 9)
    return wp.vec3i(first[0] + ((c >> 6) & 7), first[1] + ((c >> 3) & 7), first[2] + (c & 7))


@wp.func
def is_live(g: Cells, at: wp.vec3i) -> bool:
    """Of a cell in a tile. Tiles that are not in use lie beyond the box."""
    return at[0] < g.stop[0] and at[1] < g.stop[1] and at[2] < g.stop[2]


@wp.func
def live_cell(g: Cells, at: wp.vec3i) -> int:
    """0 where there is none, however far away."""
    if wp.min(at) < MARGIN or not is_live(g, at):
        return 0
    c = cell_at(g, at)
    return wp.where(c < PER_TILE, 0, c)


@wp.func
def along(axis: int) -> wp.vec3i:
    return wp.vec3i(int(axis == 0), int(axis == 1), int(axis == 2))


@wp.func
def centre_of(at: wp.vec3i) -> wp.vec3:
    return wp.vec3(float(at[0]) + 0.5, float(at[1]) + 0.5, float(at[2]) + 0.5)


@wp.func
def on_grid(g: Cells, place: wp.vec4) -> wp.vec3:
    """From the base grid's cells, counted from the box's corner."""
    return wp.vec3(place[0], place[1], place[2]) * g.fineness + wp.vec3(float(MARGIN))


@wp.func
def vector_at(g: Cells, place: int) -> wp.vec3:
    return wp.vec3(number(g.values, place), number(g.values, place + 1), number(g.values, place + 2))


@wp.func
def confined(g: Cells, place: wp.vec3) -> wp.vec3:
    """Within a cell of the box; at a closed side, within its last centre."""
    found = wp.vec3()
    for a in range(3):
        low, high = float(MARGIN + g.shut_low[a]) - 0.5, float(g.stop[a] - g.shut_high[a]) + 0.5
        found[a] = within(place[a], low, high)
    return found


@wp.func
def lowest_corner(place: wp.vec3) -> wp.vec3i:
    return wp.vec3i(int(place[0] - 0.5), int(place[1] - 0.5), int(place[2] - 0.5))


@wp.func
def corners_from(g: Cells, low: wp.vec3i) -> Corners:
    found = Corners()
    if (low[0] & 7) < 7 and (low[1] & 7) < 7 and (low[2] & 7) < 7:
        c = cell_at(g, low)
        for k in range(8):
            found[k] = c + ((k & 4) << 4) + ((k & 2) << 2) + (k & 1)
    else:
        for k in range(8):
            found[k] = cell_at(g, low + wp.vec3i(k >> 2, (k >> 1) & 1, k & 1))
    return found


@wp.func
def weights_from(low: wp.vec3i, place: wp.vec3) -> Weights:
    t, found = place - centre_of(low), Weights()
    for k in range(8):
        x, y = wp.where(k & 4 != 0, t[0], 1.0 - t[0]), wp.where(k & 2 != 0, t[1], 1.0 - t[1])
        found[k] = x * y * wp.where(k & 1 != 0, t[2], 1.0 - t[2])
    return found
