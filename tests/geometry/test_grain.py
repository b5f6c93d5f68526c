import numpy as np
import pytest

from dgsim.geometry.grain import grain_layout, quad_warps, uv_warps
from dgsim.geometry.primitives import plane

X, Y, Z = np.eye(3)


def directions(vectors):
    return np.abs(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("to_uvs", [[[1, 0], [0, 1]], [[-3, 0], [0, 0.01]], [[1, 0], [0.7, 1]]])
def test_the_warp_is_where_only_u_changes(to_uvs):
    flat = np.random.default_rng(0).random((20, 3, 2))
    warps = uv_warps(flat @ [0.6 * X + 0.8 * Y, Z], flat @ to_uvs)
    assert directions(warps) == pytest.approx(np.tile([0.6, 0.8, 0], (20, 1)))


def test_uvs_with_no_area_give_no_warp():
    uvs = np.array([[[0, 0], [1, 1], [2, 2]], [[1, 1], [1, 1], [1, 1]]], float)
    assert not uv_warps(np.array([np.eye(3)] * 2), uvs).any()


@pytest.mark.parametrize(("first_turn", "warp"), [(0, X), (1, Z)])
def test_all_quads_follow_the_first_edge_of_the_first(first_turn, warp):
    mesh, random = plane(1, 1, 6, 5), np.random.default_rng(0)
    turns, windings = random.integers(0, 4, (30, 1)), random.choice([1, -1], (30, 1))
    turns[0], windings[0] = first_turn, 1
    quads = np.take_along_axis(mesh.topology.indices.reshape(-1, 4), (turns + windings * np.arange(4)) % 4, 1)
    assert directions(quad_warps(mesh.points, quads)) == pytest.approx(np.tile(warp, (30, 1)))


def test_a_layout_keeps_lengths_and_angles_and_has_x_along_the_warp():
    random = np.random.default_rng(0)
    corners, mix = random.random((20, 3, 3)), random.normal(size=(20, 1, 2))
    edges = corners[:, 1:] - corners[:, :1]
    warps = (mix @ edges)[:, 0]
    layouts = grain_layout(corners, warps)
    assert layouts @ layouts.mT == pytest.approx(edges @ edges.mT)
    assert (mix @ layouts)[:, 0] == pytest.approx(np.linalg.norm(warps, axis=1)[:, None] * [1, 0])


@pytest.mark.parametrize(
    ("edges", "given", "warp"),
    [([X, Y], 0 * X, Y), ([X, Y], Z, Y), ([Z, X], 0 * X, X), ([Z, X + Y], 0 * X, (X + Y) / 2**0.5)],
    ids=["upright", "warp off the face", "level", "sloping"],
)
def test_with_no_direction_the_warp_runs_uphill_or_along_x(edges, given, warp):
    layouts = grain_layout(np.array([[0 * X, *edges]]), given[None])
    assert layouts[0, :, 0] == pytest.approx(np.array(edges) @ warp)
