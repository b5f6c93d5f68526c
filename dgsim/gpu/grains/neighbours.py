"""Listing each grain's nearest neighbours, through a hashed grid.

Each of a pair lists the other or neither does, and lists are in rising order. So pushes are equal and
opposite, and their sums do not depend on the order in which the grid was filled.
"""

import warp as wp

from dgsim.gpu.grains.swarm import RARELY, SKIN, Swarm, grain_count, horizon, is_born_in_time
from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, least, number, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.counted import each_counted, take_number
from dgsim.gpu.launch.passes import each, once
from dgsim.gpu.launch.scalars import set_item
from dgsim.gpu.launch.slots import Slots, balls_near, bit_count, extended, lower_than, slots_at
from dgsim.gpu.launch.tables import LANES

MOST_NEIGHBOURS = LANES
BLOCK = wp.constant(256)  # cells, whose counts one thread sums
CELL_RADII = 2 + SKIN
_LISTED = wp.constant((CELL_RADII / 2) ** 2)
# Cells that follow each other along x do so in the table, so 27 of them are 9 runs. In a table of 2048
# cells or any doubling of that, no two of those runs overlap.
_ROW, _SLAB = wp.constant(1_640_531_525), wp.constant(506_952_209)
_FURTHEST = wp.constant(1e9)  # cells
Springs = wp.types.matrix((MOST_NEIGHBOURS, 4), float)


@wp.struct
class Lists:
    lengths: Ints
    others: Ints  # [grains, MOST_NEIGHBOURS]
    # For each of those, how far the two have slipped while sticking, and the overlap that is let be. That is
    # above 0 exactly while they touch.
    springs: Rows


@wp.struct
class Grid:
    swarm: Swarm
    lists: Lists
    scale: Floats  # cells in a metre
    cells: int  # a power of two
    counts: Ints  # of each cell
    starts: Ints  # [cells + 1] in `sorted`
    block_starts: Ints
    homes: Ints  # [grains, 2] its cell, or -1, and its turn there
    sorted: Rows  # where each grain is halfway to the next search, and its radius
    owners: Ints  # of those
    found: Ints  # as `Lists.others`, in no order and not yet mutual
    found_counts: Ints
    nearness: Floats  # of each of those: the squared distance over that at which they touch
    cutoffs: Floats  # the least nearness for which a grain had no room


@wp.func
def gridded_count(p: Grid) -> int:
    return grain_count(p.swarm)


@wp.func
def halfway(p: Swarm, i: int) -> wp.vec4:
    x = row(p.x, i)
    return with_w(xyz(x) + xyz(row(p.s, i)) * (0.5 * horizon(p, RARELY)), x[3])


@wp.func
def shifted_cell(p: Grid, cell: int, x: int, y: int, z: int) -> int:
    mixed = wp.uint32(cell) + wp.uint32(x) + wp.uint32(y) * wp.uint32(_ROW) + wp.uint32(z) * wp.uint32(_SLAB)
    return int(mixed & wp.uint32(p.cells - 1))


@wp.func
def whole_cells(p: Grid, length: float) -> int:
    return int(wp.floor(within(length * p.scale[0], -_FURTHEST, _FURTHEST)))


@wp.func
def find_home(p: Grid, worker: int, i: int) -> None:
    place, cell = halfway(p.swarm, i), int(-1)
    if is_born_in_time(p.swarm, i, RARELY):
        cell = shifted_cell(
            p, 0, whole_cells(p, place[0]), whole_cells(p, place[1]), whole_cells(p, place[2])
        )
        set_item(p.homes, 2 * i + 1, take_number(p.counts, cell))
    set_item(p.homes, 2 * i, cell)


@wp.func
def sum_block(p: Grid, worker: int, block: int) -> None:
    total = int(0)
    for cell in range(block * BLOCK, block * BLOCK + BLOCK):
        total += item(p.counts, cell)
    set_item(p.block_starts, block, total)


@wp.func
def sum_blocks(p: Grid) -> None:
    total = int(0)
    for block in range(p.cells // BLOCK):
        own = item(p.block_starts, block)
        set_item(p.block_starts, block, total)
        total += own
    set_item(p.starts, p.cells, total)


@wp.func
def start_cells(p: Grid, worker: int, block: int) -> None:
    total = item(p.block_starts, block)
    for cell in range(block * BLOCK, block * BLOCK + BLOCK):
        set_item(p.starts, cell, total)
        total += item(p.counts, cell)
        set_item(p.counts, cell, 0)


@wp.func
def sorted_place(p: Grid, i: int) -> int:
    return item(p.starts, item(p.homes, 2 * i)) + item(p.homes, 2 * i + 1)


@wp.func
def move_in(p: Grid, worker: int, i: int) -> None:
    if item(p.homes, 2 * i) >= 0:
        set_row(p.sorted, sorted_place(p, i), halfway(p.swarm, i))
        set_item(p.owners, sorted_place(p, i), i)


@wp.func
def list_some(p: Grid, i: int, own: wp.vec4, near: Slots, many: int) -> None:
    """Adds those of these places in `sorted` that it meets. A full list drops its furthest."""
    swarm, first, count = p.swarm, i * MOST_NEIGHBOURS, int(item(p.found_counts, i))
    rules = int(row(swarm.traits, i)[2]) * swarm.stride
    for turn in range(many):
        other, j = row(p.sorted, near[turn]), item(p.owners, near[turn])
        touching = own[3] + other[3]
        nearness, slot = wp.length_sq(xyz(own - other)) / (touching * touching), first + count
        if item(swarm.meets, rules + int(row(swarm.traits, j)[2])) != 0:
            if count == MOST_NEIGHBOURS:
                slot = first
                for k in range(first, first + count):
                    slot = wp.where(number(p.nearness, k) > number(p.nearness, slot), k, slot)
                furthest = number(p.nearness, slot)
                p.cutoffs[i] = least(number(p.cutoffs, i), wp.max(furthest, nearness))
                slot = wp.where(nearness < furthest, slot, -1)
            if slot >= 0:
                count = wp.min(count + 1, MOST_NEIGHBOURS)
                set_item(p.found, slot, j)
                p.nearness[slot] = nearness
    set_item(p.found_counts, i, count)


@wp.func
def find_neighbours(p: Grid, worker: int, i: int) -> None:
    home, total = item(p.homes, 2 * i), item(p.starts, p.cells)
    set_item(p.found_counts, i, 0)
    p.cutoffs[i] = _LISTED
    if home < 0 or total < 2:
        return
    place = sorted_place(p, i)
    own, near, many = row(p.sorted, place), Slots(), int(0)
    for run in range(9):
        low = shifted_cell(p, home, -1, run % 3 - 1, run // 3 - 1)
        high = shifted_cell(p, low, 3, 0, 0)
        at = int(item(p.starts, low))
        left = int(item(p.starts, high) + wp.where(high < low, total, 0) - at)
        while left > 0:
            at = wp.where(at < total, at, 0)
            count = wp.min(wp.min(left, total - at), LANES)
            itself = wp.where(wp.uint32(place - at) < wp.uint32(LANES), 1 << ((place - at) & (LANES - 1)), 0)
            chosen = balls_near(p.sorted, at, count, own, _LISTED) & ~itself
            if many + bit_count(chosen) > LANES:
                list_some(p, i, own, near, many)
                many = 0
            near = extended(near, many, at, chosen)
            many += bit_count(chosen)
            at += count
            left -= count
    list_some(p, i, own, near, many)


@wp.func
def renew_list(p: Grid, worker: int, i: int) -> None:
    """A pair that was listed before keeps its spring."""
    lists, first, kept, count = p.lists, i * MOST_NEIGHBOURS, Slots(), int(0)
    for slot in range(first, first + item(p.found_counts, i)):
        j = item(p.found, slot)
        kept[count] = j
        count += int(number(p.nearness, slot) < least(number(p.cutoffs, i), number(p.cutoffs, j)))
    old, old_count, springs = slots_at(lists.others, i), item(lists.lengths, i), Springs()
    for k in range(MOST_NEIGHBOURS):
        springs[k] = row(lists.springs, first + k)
    for turn in range(count):
        other = kept[turn]
        was, goes = (
            bit_count(lower_than(old, old_count, other)),
            first + bit_count(lower_than(kept, count, other)),
        )
        is_old = bit_count(lower_than(old, old_count, other + 1)) - was
        set_item(lists.others, goes, other)
        set_row(lists.springs, goes, springs[wp.min(was, MOST_NEIGHBOURS - 1)] * float(is_old))
    set_item(lists.lengths, i, count)


FIND_HOMES = each_counted(find_home, gridded_count)
SUM_BLOCK = each(sum_block)
SUM_BLOCKS = once(sum_blocks)
START_CELLS = each(start_cells)
MOVE_IN = each_counted(move_in, gridded_count)
FIND_NEIGHBOURS = each_counted(find_neighbours, gridded_count)
RENEW_LISTS = each_counted(renew_list, gridded_count)
