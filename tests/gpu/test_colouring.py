import itertools

import numpy as np
import pytest

from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.tables import LANES


def checked_colour_count(ids, free):
    slots, starts = colour(ids, free)
    assert sorted(slots[slots >= 0]) == np.flatnonzero(free[ids].any(1)).tolist()
    assert (starts[0], starts[-1]) == (0, len(slots))
    assert not (starts % LANES).any()
    for start, stop in itertools.pairwise(starts):
        elements = slots[start:stop]
        points = ids[elements[elements >= 0]].ravel()
        assert np.bincount(points[free[points]]).max() == 1
    return len(starts) - 1


@pytest.mark.parametrize("width", [2, 3, 4])
def test_no_colour_moves_a_point_twice(width):
    random = np.random.default_rng(width)
    ids = random.random((2000, 500)).argsort(1)[:, :width]
    assert checked_colour_count(ids, random.random(500) > 0.2) > 1


@pytest.mark.parametrize("spokes", [30, 31, 32, 62, 63, 100])
def test_a_hub_takes_one_colour_for_each_spoke(spokes):
    ids = np.column_stack([np.zeros(spokes, int), 1 + np.arange(spokes)])
    assert checked_colour_count(ids, np.ones(spokes + 1, bool)) == spokes


def test_a_pinned_hub_takes_one_colour():
    ids = np.column_stack([np.zeros(100, int), 1 + np.arange(100)])
    assert checked_colour_count(ids, np.arange(101) > 0) == 1


def test_nothing_to_move_takes_no_colour():
    assert checked_colour_count(np.zeros((0, 3), int), np.ones(3, bool)) == 0
    assert checked_colour_count(np.array([[0, 1, 2]]), np.zeros(3, bool)) == 0
