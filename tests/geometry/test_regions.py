import numpy as np
import pytest

from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.primitives import cube, cylinder, plane
from dgsim.geometry.regions import Regions
from dgsim.geometry.sight import Sight
from dgsim.geometry.triangulate import triangulate


def only(mesh, *vertices):
    return np.isin(np.arange(len(mesh.points)), vertices)


def as_triangles(mesh):
    triangles = mesh.topology.indices[triangulate(mesh)[0]]
    return Mesh(mesh.points, Topology(np.full(len(triangles), 3), triangles.ravel()))


GRID = plane(6, 6, 6, 6)
X, _, Z = GRID.points.T


def test_growing_takes_whole_faces_and_shrinking_undoes_it():
    regions = Regions(GRID)
    grown = regions.grown(only(GRID, 24))
    assert np.array_equal(grown, np.maximum(abs(X), abs(Z)) < 1.5)
    assert np.array_equal(regions.shrunk(grown), only(GRID, 24))


@pytest.mark.parametrize("mesh", [GRID, as_triangles(GRID)], ids=["quads", "triangles"])
@pytest.mark.parametrize("edge", [(23, 24), (1, 2), (15, 22), (7, 14)])
def test_a_loop_runs_straight_across_a_sheet_and_stops_at_its_corners(mesh, edge):
    line = Z if edge[1] - edge[0] == 1 else X
    assert np.array_equal(Regions(mesh).loops(only(mesh, *edge)), line == line[edge[0]])


def test_a_loop_follows_quads_around_sharp_corners():
    box = cube(2, 2, 2, 2, 2, 2)
    x, y, z = box.points.T
    assert np.array_equal(Regions(box).loops((abs(y) < 0.1) & (z > 0.9) & (x > -0.1)), abs(y) < 0.1)


def test_borders_and_shells():
    can = cylinder()
    sheet = len(GRID.points)
    indices = np.concatenate([GRID.topology.indices, can.topology.indices + sheet])
    counts = np.concatenate([GRID.topology.counts, can.topology.counts])
    # Without the face between vertices 16, 17, 23 and 24, the sheet has a hole.
    both = Mesh(
        np.vstack([GRID.points, can.points]),
        Topology(np.delete(counts, 14), np.delete(indices, range(56, 60))),
    )
    regions, rim, hole = Regions(both), np.flatnonzero(np.maximum(abs(X), abs(Z)) > 2.5), (16, 17, 23, 24)
    assert np.array_equal(regions.borders(only(both, 3)), only(both, *rim))
    assert np.array_equal(regions.borders(only(both, 17)), only(both, *hole))
    assert np.array_equal(regions.borders(only(both, 40)), only(both, *rim, *hole))
    assert not regions.borders(only(both, sheet)).any()
    assert np.array_equal(regions.shells(only(both, 3)), np.arange(len(both.points)) < sheet)


def test_what_is_hidden_agrees_with_solving_for_every_ray_and_triangle():
    random = np.random.default_rng(1)
    corners = random.uniform([-3, -3, -1], [3, 3, 8], (60, 1, 3)) + random.normal(0, 0.7, (60, 3, 3))
    asked = random.uniform([-3, -3, 2], [3, 3, 9], (400, 3))
    assert (np.ptp(np.sign(corners[..., 2]), axis=1) > 0).any()  # some reach behind the eye, at the origin

    def project(points):
        return np.column_stack([300 * points[:, :2] / abs(points[:, 2:]), points[:, 2]])

    points = corners.reshape(-1, 3)
    sight = Sight(points, np.arange(180).reshape(-1, 3), project(points))
    weights = np.einsum("tij,pj->pti", np.linalg.inv(corners.transpose(0, 2, 1)), asked)
    expected = ((weights > 0).all(2) & (weights.sum(2) > 1)).any(1)
    assert 50 < expected.sum() < 350
    assert np.array_equal(sight.hides(asked, project(asked), -asked), expected)
