"""Trees of moving boxes, 16 to a node, over points, edges and triangles.

Their order is fixed at the start and only the boxes are refitted: what is joined in a mesh stays together.
Each box is kept for both ends of a motion, so cloth that flies as one costs no more than cloth at rest.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, item, least, most
from dgsim.gpu.launch.boxes import Box, adjoining, enclose, overlapping
from dgsim.gpu.launch.passes import Pass, argument_type, each
from dgsim.gpu.launch.tables import LANES, Table
from dgsim.gpu.launch.vector import each_block, lowest_bit, tabulation

Stack = wp.types.vector(96, int)  # 15 waiting siblings on each of six levels
_ALL_LANES = wp.constant((1 << LANES) - 1)


@wp.struct
class Trees:
    table: Table  # the leaves, where a point or an edge repeats its last point; then the nodes above them
    start: Rows  # where each point sets off, and how far around it to search
    end: Rows  # where it arrives, and 1 if its pairs are known already
    slot_above: Ints  # of each block
    first_below: Ints  # the block under each block's first lane
    last_leaf: Ints  # under each block
    body: Ints  # of all that is under each block; `bodies` where that differs
    leaves: int
    rules: Ints  # [bodies, bodies + 1] a bit for each kind of pair that the two can form; last, all of those
    bodies: int


@wp.struct
class Query:
    root: int  # of the tree to search
    rule: int  # the bit that a pair of bodies needs
    mutual: int  # 1 if the queries are that tree's own leaves, so that each pair would come twice


@wp.func
def fit_leaf(start: wp.mat44, end: wp.mat44, unused: wp.vec2) -> Box:
    reach = most(most(start[0, 3], start[1, 3]), start[2, 3])
    box = Box()
    for c in range(3):
        box[c] = least(least(start[0, c], start[1, c]), start[2, c]) - reach
        box[c + 3] = -most(most(start[0, c], start[1, c]), start[2, c]) - reach
        box[c + 6] = least(least(end[0, c], end[1, c]), end[2, c]) - reach
        box[c + 9] = -most(most(end[0, c], end[1, c]), end[2, c]) - reach
    box[12] = end[0, 3] * end[1, 3] * end[2, 3]
    return box


@wp.func
def fit_node(p: Trees, worker: int, block: int) -> None:
    enclose(p.table, block, item(p.slot_above, block))


def search(visit: wp.Function) -> Pass:
    """Call `visit(arguments, worker, slot, other)` for leaves' elements that may meet and share no point.

    The arguments hold `trees` and `query`.
    """

    def visit_each(p: argument_type(visit), worker: int, slot: int, block: int, lanes: int) -> None:
        left = lanes
        while left != 0:
            visit(p, worker, slot, block * LANES + lowest_bit(left))
            left &= left - 1

    return search_blocks(wp.func(visit_each, name=f"each_{visit.key}", module=visit.module), visit.key)


def search_blocks(visit: wp.Function, name: str = "") -> Pass:
    """The same, as `visit(arguments, worker, slot, block, lanes)` with any number of others, or none."""

    def walk(p: argument_type(visit), worker: int, leaf: int, lanes: int) -> None:
        table = p.trees.table
        own = wp.where(lanes == _ALL_LANES, item(p.trees.slot_above, leaf), leaf * LANES + lowest_bit(lanes))
        rules = item(p.trees.body, leaf) * (p.trees.bodies + 1)
        stack, size = Stack(), int(item(p.trees.rules, rules + p.trees.bodies) & p.query.rule != 0)
        stack[0] = p.query.root
        while size > 0:
            size -= 1
            node = stack[size]
            children = overlapping(table, node, own)
            while children != 0:
                lane = lowest_bit(children)
                children &= children - 1
                child = item(p.trees.first_below, node) + lane
                mine = int(0)
                rule = item(p.trees.rules, rules + item(p.trees.body, child)) & p.query.rule
                if rule != 0 and item(p.trees.last_leaf, child) >= leaf * p.query.mutual:
                    if child >= p.trees.leaves:
                        stack[size] = child
                        size += 1
                    else:
                        mine = overlapping(table, leaf, node * LANES + lane) & lanes
                # A leaf that lies across a tear spans the hole, and has nothing in most of its box.
                if mine == _ALL_LANES and overlapping(table, child, own) == 0:
                    mine = 0
                while mine != 0:
                    slot = leaf * LANES + lowest_bit(mine)
                    hits = overlapping(table, child, slot) & ~adjoining(table, child, slot)
                    if child == leaf:
                        hits &= -(mine & -mine)
                    mine &= mine - 1
                    visit(p, worker, slot, child, hits)

    return each_block(wp.func(walk, name=f"walk_to_{name or visit.key}", module=visit.module))


FIT_LEAVES = tabulation(fit_leaf, Trees, rows=("start", "end"), columns=13, width=3)
FIT_NODES = each(fit_node)
