import numpy as np
import pytest

from dgsim.geometry.ordering import spatial_order


@pytest.mark.parametrize("count", [0, 1, 15, 16, 17, 33, 1000])
def test_the_order_is_a_permutation(count):
    places = np.random.default_rng(0).random((count, 3))
    assert sorted(spatial_order(places, 16)) == list(range(count))


@pytest.mark.parametrize("origin", [0, 1e7])
@pytest.mark.parametrize("side", [4, 8, 16])
def test_aligned_runs_of_a_shuffled_grid_are_squares(side, origin):
    places = np.random.default_rng(0).permutation(np.indices((32, 1, 32)).reshape(3, -1).T) / 8 + origin
    runs = places[spatial_order(places, 16)].reshape(-1, side * side, 3)
    assert (np.ptp(runs, axis=1) * 8 == [side - 1, 0, side - 1]).all()


def test_runs_are_compact_when_the_count_is_no_power_of_two():
    places = np.random.default_rng(0).permutation(1000)[:, None] * np.array([0.0, -1, 0])
    heights = places[spatial_order(places, 16), 1]
    assert (np.ptp(heights[:992].reshape(-1, 16), axis=1) == 15).all()


def test_ties_keep_their_order():
    assert spatial_order(np.ones((100, 3)), 16).tolist() == list(range(100))
