import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dgsim.geometry.adjacency import sides_of
from dgsim.geometry.figure import mannequin
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.primitives import cube, plane, sphere
from dgsim.geometry.reduce import reduce_mesh
from dgsim.geometry.triangulate import triangulate


def triangles_of(mesh):
    return mesh.topology.indices[triangulate(mesh)[0]]


def mesh_of(points, triangles):
    return Mesh(points, Topology(np.full(len(triangles), 3), np.ravel(triangles)))


def reduced_triangles(reduction):
    """In the input's points."""
    return reduction.kept[reduction.topology.indices].reshape(-1, 3)


def normals(points, triangles):
    a, b, c = points.astype(float)[triangles.T]
    return np.cross(b - a, c - a)


def edges_used(triangles, times):
    edges, uses = np.unique(np.sort(sides_of(triangles), axis=1), axis=0, return_counts=True)
    return edges[uses == times].tolist()


@pytest.mark.parametrize("share", [0.5, 0.25, 0.1])
def test_a_ball_keeps_its_share_of_triangles_and_stays_closed_and_outward(share):
    ball = sphere(1, 48, 32)
    reduction = reduce_mesh(ball, share)
    triangles = reduced_triangles(reduction)
    assert len(triangles) == pytest.approx(share * len(triangles_of(ball)), abs=2)
    assert len(edges_used(triangles, 2)) == 1.5 * len(triangles)
    assert len(reduction.kept) == len(triangles) / 2 + 2
    assert ((normals(ball.points, triangles) * ball.points[triangles[:, 0]]).sum(1) > 0).all()


def test_a_sheet_keeps_its_border_its_area_and_points_to_bend_with():
    sheet = plane(1, 1, 40, 40)
    reduction = reduce_mesh(sheet, 0.25)
    triangles = reduced_triangles(reduction)
    assert len(triangles) == 800
    assert edges_used(triangles, 1) == edges_used(triangles_of(sheet), 1)
    areas = normals(sheet.points, triangles)[:, 1] / 2
    assert areas.sum() == pytest.approx(1)
    assert 0 < areas.min() < areas.max() < 5 * areas.mean()
    assert reduction.margins.max() < 1e-6


def test_a_box_keeps_its_corners_and_needs_no_margin():
    box = cube(1, 1, 1, 12, 12, 12)
    reduction = reduce_mesh(box, 0.1)
    assert np.linalg.det(box.points[reduced_triangles(reduction)]).sum() / 6 == pytest.approx(1)
    assert reduction.margins.max() < 1e-6


@pytest.mark.parametrize("winding", [[0, 1, 2], [2, 1, 0]])
def test_the_margins_cover_every_point_of_a_figure_and_are_small(winding):
    figure = mannequin()
    reduction = reduce_mesh(mesh_of(figure.points, triangles_of(figure)[:, winding]), 0.1)
    triangles = reduction.topology.indices.reshape(-1, 3)
    corners, margins = figure.points[reduction.kept][triangles], reduction.margins[triangles].min(1)
    assert np.median(reduction.margins) < 0.01

    from ipctk import point_triangle_distance

    for point in np.delete(figure.points, reduction.kept, axis=0)[::12].astype(float):
        a, b, c = rays = (corners - point).transpose(1, 0, 2)
        la, lb, lc = np.linalg.norm(rays, axis=2)
        below = la * lb * lc + (a * b).sum(1) * lc + (b * c).sum(1) * la + (c * a).sum(1) * lb
        is_inside = abs(np.arctan2((a * np.cross(b, c)).sum(1), below).sum()) > np.pi
        near = np.minimum(la, np.minimum(lb, lc)).argsort()[:40]
        gaps = [point_triangle_distance(point, *corners[i].astype(float)) ** 0.5 - margins[i] for i in near]
        assert is_inside or min(gaps) < 1e-6


def test_a_dent_adds_a_margin_only_to_an_open_surface():
    def margin(mesh, height):
        points = mesh.points.copy()
        points[np.linalg.norm(points - [0, height, 0], axis=1).argmin(), 1] -= 2e-4
        return reduce_mesh(mesh.with_points(points), 0.1).margins.max()

    assert margin(plane(1, 1, 40, 40), 0) == pytest.approx(2e-4, rel=0.01)
    assert margin(cube(1, 1, 1, 20, 20, 20), 0.5) < 1e-6


def test_small_meshes_and_loose_triangles_stay_as_they_are():
    ball = sphere(1, 16, 12)
    soup = ball.points[triangles_of(ball)].reshape(-1, 3)
    for mesh in (cube(), mesh_of(soup, np.arange(len(soup)).reshape(-1, 3))):
        reduction = reduce_mesh(mesh, 0.1)
        assert np.array_equal(reduced_triangles(reduction), triangles_of(mesh))
        assert not reduction.margins.any()


def test_the_result_is_the_same_each_time():
    ball = sphere(1, 24, 16)
    assert np.array_equal(*(reduced_triangles(reduce_mesh(ball, 0.25)) for _ in range(2)))


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.sampled_from([0, 10, 300]), st.sampled_from([0, 20, 1000]))
def test_fins_doubles_flips_and_heaped_points_are_survived(seed, fins, heaped):
    random, ball = np.random.default_rng(seed), sphere(1, 24, 16)
    points, triangles = ball.points.copy(), triangles_of(ball)
    points[random.permutation(len(points))[:heaped]] = points[0]
    extra = triangles[random.integers(len(triangles), size=fins)]
    extra[::2, 2] = random.integers(len(points), size=len(extra[::2]))
    triangles[random.integers(len(triangles), size=fins)] = triangles[:fins, ::-1]
    reduction = reduce_mesh(mesh_of(points, np.concatenate([triangles, extra])), 0.25)
    reduced = np.sort(reduced_triangles(reduction), axis=1)
    assert 100 <= len(np.unique(reduced, axis=0)) == len(reduced) <= len(triangles) + fins
    assert np.diff(reduced, axis=1).all()
    assert ((reduction.margins >= 0) & (reduction.margins <= 2)).all()
