import numpy as np
import pytest

from dgsim.geometry.primitives import cube, cylinder, plane, sphere
from dgsim.geometry.triangulate import triangulate

PRISM = 10 * np.sin(np.pi / 10)  # the area of a regular 20-gon of radius 1
SOLIDS = [
    (cube(), 1.0, 1e-6),
    (cube(1, 2, 3, 2, 3, 4), 6.0, 1e-6),
    (cube(1, 2, 3, 3, 1, 2, axis=(1, -2, 3)), 6.0, 1e-6),
    (sphere(2, 60, 60), 32 / 3 * np.pi, 5e-3),
    (sphere(2, 60, 60, create_uvs=1, axis=(0, -1, 0)), 32 / 3 * np.pi, 5e-3),
    (cylinder(), 2 * PRISM, 1e-6),
    (cylinder(1, 2, 20, 3, 1), 2 * PRISM, 1e-6),
    (cylinder(1, 2, 20, 3, 4), 2 * PRISM, 1e-6),
    (cylinder(1, 2, 60, 2, 30, round_cap=True), 10 / 3 * np.pi, 5e-3),
]


@pytest.mark.parametrize(("mesh", "volume", "tolerance"), SOLIDS)
def test_solids_are_closed_and_face_outwards(mesh, volume, tolerance):
    triangles = mesh.topology.indices[triangulate(mesh)[0]]
    sides = np.stack([triangles, np.roll(triangles, -1, 1)], -1).reshape(-1, 2).tolist()
    assert sorted(sides) == sorted(side[::-1] for side in sides)
    assert len(mesh.points) - len(sides) // 2 + len(triangles) == 2
    assert np.linalg.det(mesh.points[triangles].astype(float)).sum() / 6 == pytest.approx(volume, tolerance)


@pytest.mark.parametrize("mesh", [plane(), *(solid[0] for solid in SOLIDS)])
def test_uvs_lie_in_the_unit_square_and_are_not_mirrored(mesh):
    uvs = mesh.topology.uvs[mesh.topology.uv_indices[triangulate(mesh)[0]]]
    assert uvs.min() >= 0
    assert uvs.max() <= 1
    assert (np.linalg.det(uvs[:, 1:] - uvs[:, :1]) > 0).all()


def test_plane_has_mayas_vertex_order():
    mesh = plane(2, 4, 4, 8, create_uvs=2)
    np.testing.assert_allclose(mesh.points[3 * 5 + 1], [-1 + 1 / 2, 0, 2 - 3 / 2])
    assert mesh.topology.indices[:4].tolist() == [0, 1, 6, 5]
    assert mesh.topology.uvs.max(0).tolist() == [0.5, 1]
    assert plane(create_uvs=0).topology.uvs is None


def test_axis_stands_a_plane_up():
    np.testing.assert_allclose(plane(axis=(0, 0, 2)).points[0], [-0.5, -0.5, 0], atol=1e-7)


def test_round_primitives_have_mayas_vertex_order():
    first = [np.cos(np.pi / 10), -1, -np.sin(np.pi / 10)]
    np.testing.assert_allclose(cylinder().points[0], first, 1e-6)
    assert cylinder().topology.counts.tolist() == [4] * 20 + [20, 20]
    assert cylinder(subdivisions_caps=1).points[40:].tolist() == [[0, -1, 0], [0, 1, 0]]
    assert sphere().points[380:].tolist() == [[0, -1, 0], [0, 1, 0]]
