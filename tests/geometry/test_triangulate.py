import numpy as np
import pytest

from dgsim.geometry.build import build_mesh
from dgsim.geometry.triangulate import triangulate


def mesh_of(outlines):
    ends = np.cumsum([len(outline) for outline in outlines])
    points = np.pad(np.vstack(outlines), [(0, 0), (0, 1)])
    return build_mesh(points, np.split(np.arange(ends[-1]), ends[:-1]), source="test")


def shoelace(outline):
    x, y = np.asarray(outline, np.float32).astype(float).T
    return (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2


def assert_tiled(outlines):
    """Triangles that all turn as their polygon does, and add up to it, cover it exactly once."""
    mesh = mesh_of(outlines)
    corners, faces = triangulate(mesh)
    flat = mesh.points[mesh.topology.indices[corners], :2].astype(float)
    areas = np.linalg.det(flat[:, 1:] - flat[:, :1]) / 2
    expected = np.array([shoelace(outline) for outline in outlines])
    assert (areas * expected[faces] > 0).all()
    np.testing.assert_allclose(np.bincount(faces, areas), expected)


def test_convex_quads_split_from_the_first_corner():
    mesh = mesh_of([[(0, 0), (1, 0), (0, 1)], [(0, 0), (5, -1), (10, 0), (5, 1)]])
    corners, faces = triangulate(mesh)
    assert corners.tolist() == [[0, 1, 2], [3, 4, 5], [3, 5, 6]]
    assert faces.tolist() == [0, 1, 1]
    assert corners.dtype == faces.dtype == np.int32


@pytest.mark.parametrize(
    "outline",
    [
        [(0, 0), (2, 1), (4, 0), (2, 3)],
        [(0, 0), (1, 0), (2, 0), (1, 1)],
        [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)],
        [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)],
        [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
    ],
    ids=["dart", "straight corner", "divided square", "U", "bridged hole"],
)
def test_awkward_polygons_from_every_start_and_in_both_windings(outline):
    assert_tiled([np.roll(outline, shift, 0)[::way] for shift in range(len(outline)) for way in (1, -1)])


def test_random_stars():
    random = np.random.default_rng(0)
    stars = []
    for count in random.integers(4, 30, 200):
        angles = (np.arange(count) + random.uniform(0, 0.9, count)) * 2 * np.pi / count
        stars.append(np.stack([np.cos(angles), np.sin(angles)], 1) * random.uniform(0.1, 1, (count, 1)))
    assert_tiled(stars)


def test_degenerate_polygons_still_give_their_triangles():
    tangle = np.random.default_rng(0).normal(size=(12, 2))
    mesh = mesh_of([np.zeros((4, 2)), np.zeros((7, 2)), [(i, i) for i in range(6)], tangle, tangle * 1e37])
    corners, faces = triangulate(mesh)
    assert np.bincount(faces).tolist() == [2, 5, 4, 10, 10]
    assert np.unique(corners).tolist() == list(range(41))


def test_no_faces():
    corners, faces = triangulate(build_mesh([[0, 0, 0]], [], source="test"))
    assert (corners.shape, faces.shape) == ((0, 3), (0,))
