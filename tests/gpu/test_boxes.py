import numpy as np
import pytest
import warp as wp

from dgsim.gpu.launch.arrays import Ints
from dgsim.gpu.launch.boxes import BOX_COLUMNS, EMPTY, overlapping
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.passes import once
from dgsim.gpu.launch.program import Program
from dgsim.gpu.launch.tables import LANES, FixedTable, Table


@wp.struct
class Question:
    table: Table
    answer: Ints


@wp.func
def ask(p: Question):
    p.answer[0] = overlapping(p.table, 0, LANES)


ASK = once(ask)


def still_cube(low, high):
    return [*([low] * 3 + [-high] * 3) * 2, 0]


@pytest.mark.parametrize(
    ("low", "high", "lanes"),
    [(0.5, 2.5, 0b011), (1.2, 1.8, 0), (-1e35, 1e35, 0b111), (-np.inf, np.inf, 0b111), (np.nan, np.nan, 0)],
)
def test_a_box_meets_the_lanes_that_it_overlaps_and_never_an_empty_one(device, low, high, lanes):
    boxes = np.full((2 * LANES, BOX_COLUMNS), EMPTY)
    boxes[[0, 1, 2, LANES]] = still_cube(0, 1), still_cube(2, 3), still_cube(4, 5), still_cube(low, high)
    table = FixedTable(np.zeros((len(boxes), 3)), BOX_COLUMNS, np.array([0, len(boxes)]), device)
    table.write(boxes)
    answer = Buffer.zeros((1,), np.int32, device)
    Program(lambda do: do.once(ASK, bundle(Question, table=table.struct, answer=answer)), device, 1).run()
    assert answer.read()[0] == lanes
