"""One V-cycle over levels of nodes that each have three unknowns. All levels share one numbering."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each


@wp.struct
class Weights:
    """A sparse matrix of single numbers."""

    starts: Ints
    ends: Ints
    values: Floats


@wp.struct
class Levels:
    # A node's links to the others of its level, and three columns of a block for each. The blocks weigh
    # differences, since in float32 a stiff body's mass would be lost in their sum.
    starts: Ints
    ends: Ints
    blocks: Rows
    sums: Rows  # three for each node: the sum of its row of blocks
    smoothers: Rows  # three for each node: a share of the inverse of its own block
    from_coarser: Weights
    from_finer: Weights
    # The inverse of the coarsest level, by its rows. Nodes that nearly repeat each other make it large.
    last_first: int  # the first node there
    last_starts: Ints
    last_ends: Ints
    last_blocks: wp.array[wp.mat33d]

    loads: Rows
    rough: Rows  # the answer, until it has been smoothed again
    left: Rows  # of the load; and at last the answer


@wp.func
def block_times(columns: Rows, at: int, v: wp.vec4) -> wp.vec4:
    return row(columns, 3 * at) * v[0] + row(columns, 3 * at + 1) * v[1] + row(columns, 3 * at + 2) * v[2]


@wp.func
def weighed(weights: Weights, node: int, rows: Rows) -> wp.vec4:
    total = wp.vec4()
    for link in range(item(weights.starts, node), item(weights.starts, node + 1)):
        total += row(rows, item(weights.ends, link)) * weights.values[link]
    return total


@wp.func
def load_left(p: Levels, node: int) -> wp.vec4:
    own = row(p.rough, node)
    total = block_times(p.sums, node, own)
    for link in range(item(p.starts, node), item(p.starts, node + 1)):
        total += block_times(p.blocks, link, row(p.rough, item(p.ends, link)) - own)
    return row(p.loads, node) - total


@wp.func
def set_load(p: Levels, node: int, load: wp.vec4) -> None:
    set_row(p.loads, node, load)
    set_row(p.rough, node, block_times(p.smoothers, node, load))


@wp.func
def find_left(p: Levels, worker: int, node: int) -> None:
    set_row(p.left, node, load_left(p, node))


@wp.func
def restrict(p: Levels, worker: int, node: int) -> None:
    set_load(p, node, weighed(p.from_finer, node, p.left))


@wp.func
def solve_last(p: Levels, worker: int, node: int) -> None:
    total, k = wp.vec3d(), node - p.last_first
    for link in range(item(p.last_starts, k), item(p.last_starts, k + 1)):
        total += p.last_blocks[link] * wp.vec3d(xyz(row(p.loads, item(p.last_ends, link))))
    set_row(p.left, node, with_w(wp.vec3(total), 0.0))


@wp.func
def prolong(p: Levels, worker: int, node: int) -> None:
    set_row(p.rough, node, row(p.rough, node) + weighed(p.from_coarser, node, p.left))


@wp.func
def smooth(p: Levels, worker: int, node: int) -> None:
    set_row(p.left, node, row(p.rough, node) + block_times(p.smoothers, node, load_left(p, node)))


FIND_LEFT, RESTRICT, SOLVE_LAST, PROLONG, SMOOTH = map(
    each, (find_left, restrict, solve_last, prolong, smooth)
)
