"""Meshes as artists make them simulate, and move as their clean versions do."""

import numpy as np
import pytest
from solver.scenes import G, Run, X, Y, Z, cloth, grid, inputs, run, topology

from dgsim.solver.inputs import Ground

pytestmark = pytest.mark.usefixtures("device")
POINTS, _CLEAN = grid(0.4, 8)
QUADS = _CLEAN.indices.reshape(-1, 4)
COUNT = len(POINTS)


def hung(points, faces):
    """Where a level sheet that is held along one edge ends up."""
    sheet = cloth((np.array(points, float), topology(list(faces))), pinned=np.arange(9), drag=1.5)
    played = run(inputs(sheet, air_density=1.2), 48)
    assert np.isfinite(played.path()).all()
    return played.points()


def assert_hangs_like_the_clean_sheet(points):
    assert points[:COUNT] == pytest.approx(POINTS[:, :1] * X - POINTS[:, 2:] * Y, abs=0.01)


def test_the_clean_sheet():
    assert_hangs_like_the_clean_sheet(hung(POINTS, QUADS))


def test_faces_with_no_area():
    middle = (POINTS[40] + POINTS[41]) / 2
    flat = [[30, 31, 32], [20, 20, 21], [50, 50, 50, 50], [40, COUNT, 41], [60, 61, 61, 60]]
    points = hung([*POINTS, middle], [*QUADS, *flat])
    assert_hangs_like_the_clean_sheet(points)
    assert points[-1] == pytest.approx((points[40] + points[41]) / 2, abs=0.01)


def test_repeated_faces():
    assert_hangs_like_the_clean_sheet(hung(POINTS, [*QUADS, *QUADS[::3], *QUADS[::5, ::-1]]))


def test_a_loose_point_just_falls():
    points = hung([*POINTS, [3, 0, 3]], QUADS)
    assert_hangs_like_the_clean_sheet(points)
    speed = 0.2 * G / (1.2 * 1.5)
    assert points[-1] == pytest.approx([3, -speed * (2 - speed / G), 3], rel=0.01)


def test_doubled_points_hold_together():
    faces = np.where(np.arange(len(QUADS))[:, None] % 3 == 0, QUADS + COUNT, QUADS)
    points = hung([*POINTS, *POINTS + 1e-7], faces)
    assert_hangs_like_the_clean_sheet(points)
    assert (points[:COUNT] == points[COUNT:]).all()


def test_mixed_winding():
    faces = np.where(np.arange(len(QUADS))[:, None] % 3 == 1, QUADS[:, ::-1], QUADS)
    assert_hangs_like_the_clean_sheet(hung(POINTS, faces))


def test_triangles_quads_and_larger_polygons_together():
    halves = [*QUADS[20:40, :3], *QUADS[20:40, [0, 2, 3]]]
    assert_hangs_like_the_clean_sheet(
        hung(POINTS, [[0, 1, 2, 11, 10, 9], *QUADS[2:20], *halves, *QUADS[40:]])
    )


def test_a_fin_on_a_non_manifold_edge_stays_on():
    roots = np.arange(36, 45)
    tips = COUNT + np.arange(9)
    fin = np.stack([roots[:-1], roots[1:], tips[1:], tips[:-1]], axis=1)
    points = hung([*POINTS, *POINTS[roots] + 0.02 * Y], [*QUADS, *fin])
    assert points[:COUNT] == pytest.approx(POINTS[:, :1] * X - POINTS[:, 2:] * Y, abs=0.03)
    assert np.linalg.norm(points[tips] - points[roots], axis=1) == pytest.approx(0.02, rel=0.05)


def test_a_cloth_with_no_area_hangs_as_a_string():
    line = np.arange(5)[:, None] * 0.05 * X
    string = cloth((line, topology([[0, 1, 2], [2, 3, 4]])), pinned=[0], drag=2.0)
    points = Run(inputs(string, air_density=1.2)).settle(1e-3).points()
    assert points == pytest.approx(-line[:, :1] * Y, abs=0.002)


def test_a_cloth_that_is_all_in_one_place_falls():
    dot = cloth((np.ones((3, 3)), topology([[0, 1, 2]])))
    assert run(inputs(dot), 24).points() == pytest.approx(dot.points - G / 2 * Y, rel=0.005)


def test_one_triangle_lands_in_its_shape():
    triangle = cloth((0.2 * np.array([Y, X + 1.3 * Y, Z + Y]), topology([[0, 1, 2]])))
    points = run(inputs(triangle, ground=Ground()), 24).points()
    assert points[:, 1] == pytest.approx(triangle.surface.thickness, abs=1e-4)
    sides = [np.linalg.norm(at - np.roll(at, 1, axis=0), axis=1) for at in (points, triangle.points)]
    assert sides[0] == pytest.approx(sides[1], rel=0.01)
