"""Multigrid for a cloth's bending.

One pass over the hinges can carry only a share of a stiff cloth's bending, and is given just that. What it
has moved the points by is averaged over ever larger patches, and each level adds a multiple of its mean. A
fold that is wider than the patches then feels the whole stiffness.
"""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, row, set_row
from dgsim.gpu.launch.passes import each


@wp.struct
class Weighing:
    """A sparse matrix between two arrays."""

    starts: Ints
    ends: Ints
    weights: Floats
    source: Rows
    target: Rows
    scale: Floats  # of what the target holds already


@wp.struct
class Moves:
    s: Rows
    moves: Rows


@wp.func
def weighed(p: Weighing, i: int) -> wp.vec4:
    total = wp.vec4()
    for link in range(item(p.starts, i), item(p.starts, i + 1)):
        total += row(p.source, item(p.ends, link)) * p.weights[link]
    return total


@wp.func
def average_moves(p: Weighing, worker: int, i: int) -> None:
    set_row(p.target, i, weighed(p, i))


@wp.func
def add_moves(p: Weighing, worker: int, i: int) -> None:
    set_row(p.target, i, row(p.target, i) * p.scale[0] + weighed(p, i))


@wp.func
def note_start(p: Moves, worker: int, i: int) -> None:
    set_row(p.moves, i, row(p.s, i))


@wp.func
def note_end(p: Moves, worker: int, i: int) -> None:
    set_row(p.moves, i, row(p.s, i) - row(p.moves, i))


AVERAGE = each(average_moves)
ADD = each(add_moves)
NOTE_START = each(note_start)
NOTE_END = each(note_end)
