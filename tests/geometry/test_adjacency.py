import numpy as np

from dgsim.geometry.adjacency import distinct_triangles, edges_of, meeting_sides, parities, sides_of


def meetings(faces):
    return sorted(zip(*(column.tolist() for column in meeting_sides(np.array(faces))), strict=True))


def test_sides_run_round_each_face():
    assert sides_of(np.array([[4, 5, 6, 7]])).tolist() == [[4, 5], [5, 6], [6, 7], [7, 4]]


def test_edges_come_once_and_join_different_points():
    pairs = np.array([[2, 1], [1, 2], [3, 3], [2_000_000_000, 0]], np.int32)
    assert edges_of(pairs).tolist() == [[0, 2_000_000_000], [1, 2]]


def test_sides_meet_whichever_way_they_are_wound():
    assert meetings([[0, 1, 2], [3, 2, 1]]) == meetings([[0, 1, 2], [3, 1, 2]]) == [(1, 4, True)]


def test_three_faces_on_an_edge_form_a_chain():
    assert meetings([[0, 1, 2], [0, 1, 3], [1, 0, 4]]) == [(0, 3, False), (3, 6, False)]


def test_repeated_and_collapsed_triangles_are_left_out():
    triangles = np.array([[3, 4, 5], [0, 1, 2], [2, 1, 0], [1, 1, 2], [4, 5, 3], [0, 1, 3]])
    assert distinct_triangles(triangles).tolist() == [0, 1, 5]


def test_parity_counts_flips_from_the_first_of_each_island():
    links = np.array([[0, 1], [2, 1], [1, 2], [2, 3], [5, 6]])
    flips = np.array([True, False, False, True, True])
    assert parities(7, links, flips).tolist() == [False, True, True, False, False, False, True]


def test_no_faces():
    none = np.zeros((0, 3), int)
    assert edges_of(sides_of(none)).shape == (0, 2)
    assert meetings(none) == []
    assert not len(distinct_triangles(none))
    assert not len(parities(0, none[:, :2], np.zeros(0, bool)))
