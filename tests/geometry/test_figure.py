import numpy as np
import pytest

from dgsim.geometry.figure import dance, mannequin
from dgsim.geometry.isosurface import surface_net
from dgsim.geometry.sundress import sundress
from dgsim.geometry.triangulate import triangulate


@pytest.fixture(scope="module")
def body():
    return mannequin()


@pytest.fixture(scope="module")
def dress():
    return sundress()


@pytest.fixture(scope="module")
def ipctk():
    module = pytest.importorskip("ipctk")
    module.set_num_threads(1)
    return module


def sides_of(mesh):
    quads = mesh.topology.indices.reshape(-1, 4)
    return np.stack([quads, np.roll(quads, -1, 1)], -1).reshape(-1, 2)


def open_sides(mesh):
    sides = set(map(tuple, sides_of(mesh).tolist()))
    assert len(sides) == len(mesh.topology.indices), "faces disagree on their winding"
    return {side for side in sides if side[::-1] not in sides}


def triangles_of(mesh):
    return mesh.topology.indices[triangulate(mesh)[0]]


def collision_mesh(ipctk, points, triangles):
    return ipctk.CollisionMesh(points.astype(float), ipctk.edges(triangles), triangles)


def test_surface_net_of_a_ball():
    points, quads = surface_net(lambda at: np.linalg.norm(at, axis=-1) - 1, [-1.2] * 3, [1.2] * 3, 0.1)
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1, atol=1e-4)
    volume = (np.linalg.det(points[quads[:, :3]]) + np.linalg.det(points[quads[:, [0, 2, 3]]])).sum() / 6
    assert volume == pytest.approx(4 / 3 * np.pi, rel=0.01)


def test_the_mannequin_is_one_closed_surface_standing_on_the_ground(body):
    assert open_sides(body) == set()
    assert len(body.points) - len(body.topology.counts) == 2  # Euler's formula, for quads
    assert np.linalg.det(body.points[triangles_of(body)]).sum() / 6 == pytest.approx(0.055, abs=0.015)
    assert (body.points[:, 1].min(), body.points[:, 1].max()) == pytest.approx((0, 1.7), abs=0.01)


def test_the_dance_starts_and_ends_at_rest_and_never_jumps(body):
    frames = dance(body)
    assert frames.shape == (72, *body.points.shape)
    assert np.abs(frames[[0, 4, 61, 71]] - body.points).max() < 1e-6
    assert 24 * np.linalg.norm(np.diff(frames, axis=0), axis=2).max() < 7
    hand = frames[:, body.points[:, 0].argmax()]
    assert np.ptp(np.unwrap(np.arctan2(hand[:, 0], hand[:, 2]))) == pytest.approx(2 * np.pi, abs=0.1)


def test_the_mannequin_never_crosses_itself(body, ipctk):
    mesh = collision_mesh(ipctk, body.points, triangles_of(body))
    assert not any(ipctk.has_intersections(mesh, points.astype(float)) for points in dance(body)[::5])


def test_the_dress_has_even_quads_four_openings_and_sound_uvs(dress):
    sides, boundary = sides_of(dress), open_sides(dress)
    # A sphere with a hem, a neck and two armholes.
    assert len(dress.points) - (len(sides) + len(boundary)) // 2 + len(dress.topology.counts) == 2 - 4
    lengths = np.linalg.norm(dress.points[sides[:, 0]] - dress.points[sides[:, 1]], axis=1)
    assert 0.009 < lengths.min() < lengths.max() < 0.021
    assert 0.011 < np.percentile(lengths, 5) < np.percentile(lengths, 95) < 0.018
    uvs = dress.topology.uvs[dress.topology.uv_indices[triangulate(dress)[0]]]
    assert 0 <= uvs.min() < uvs.max() <= 1
    assert (np.linalg.det(uvs[:, 1:] - uvs[:, :1]) > 0).all()


def test_the_dress_starts_clear_of_itself_and_of_the_body(body, dress, ipctk):
    points = np.vstack([dress.points, body.points]).astype(float)
    mesh = collision_mesh(
        ipctk, points, np.vstack([triangles_of(dress), triangles_of(body) + len(dress.points)])
    )
    assert not ipctk.has_intersections(mesh, points)
    mesh.can_collide = ipctk.make_vertex_patches_filter(
        (np.arange(len(points)) < len(dress.points)).astype("i4")
    )
    collisions = ipctk.NormalCollisions()
    collisions.build(mesh, points, 0.01)
    assert 0.005 < collisions.compute_minimum_distance(mesh, points) ** 0.5 < 0.01
