import numpy as np

from dgsim.geometry.weld import weld


def test_near_points_join_and_the_first_stands_for_them():
    points = np.array([[1, 0, 0], [0, 0, 0], [1, 1e-5, 0], [0, 0, 0], [1, 1e-3, 0]])
    first, cluster = weld(points, 1e-4)
    assert sorted(first) == [0, 1, 4]
    assert first[cluster].tolist() == [0, 1, 0, 1, 4]


def test_a_chain_of_near_points_is_one_cluster():
    first, cluster = weld(np.arange(10)[:, None] * [0.9, 0, 0], 1.0)
    assert (first.tolist(), cluster.tolist()) == ([0], [0] * 10)


def test_no_tolerance_joins_only_exact_copies():
    first, cluster = weld(np.array([[0.0, 0, 0], [1e-12, 0, 0], [-0.0, 0, 0]]), 0.0)
    assert first[cluster].tolist() == [0, 1, 0]


def test_very_many_points_in_one_place():
    first, cluster = weld(np.ones((200_000, 3)), 1e-4)
    assert first.tolist() == [0]
    assert not cluster.any()
