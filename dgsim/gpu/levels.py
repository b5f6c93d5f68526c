"""What the coarse levels of a cloth share: weighted links between them, and picking their centres."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows, item, row, set_row
from dgsim.gpu.launch.sparse import paired_sums


@wp.struct
class Links:
    """Four sparse matrices with one pattern."""

    starts: Ints
    ends: Ints
    weights: Rows


@wp.func
def linked_sums(links: Links, i: int, rows: Rows) -> wp.mat44:
    """As `paired_sums`."""
    return paired_sums(links.ends, links.weights, item(links.starts, i), item(links.starts, i + 1), rows)


@wp.func
def block(rows: Rows, i: int) -> wp.mat44:
    return wp.matrix_from_rows(
        row(rows, 4 * i), row(rows, 4 * i + 1), row(rows, 4 * i + 2), row(rows, 4 * i + 3)
    )


@wp.func
def set_block(rows: Rows, i: int, value: wp.mat44) -> None:
    for k in range(4):
        set_row(rows, 4 * i + k, value[k])


@wp.kernel(enable_backward=False)
def pick_centres(order: Ints, starts: Ints, near: Ints, is_covered: Ints, is_centre: Ints) -> None:
    for k in range(order.shape[0]):
        i = order[k]
        if is_covered[i] == 0:
            is_centre[i] = 1
            for link in range(starts[i], starts[i + 1]):
                is_covered[near[link]] = 1
