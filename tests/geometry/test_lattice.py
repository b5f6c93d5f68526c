"""The tetrahedra that fill a closed mesh."""

import functools

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from dgsim import DgsimError
from dgsim.geometry.adjacency import edge_keys, islands, sides_of
from dgsim.geometry.clashes import Triangles, clashes
from dgsim.geometry.isosurface import surface_net
from dgsim.geometry.lattice import Lattice
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.tets import neighbours, shape_gradients, volumes

TURN = Rotation.from_euler("xyz", (20, 35, 10), degrees=True).as_matrix()
_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def mesh(points, faces):
    return Mesh(points, Topology([len(face) for face in faces], np.concatenate(faces)))


def box(size=(1, 1, 1), at=(0, 0, 0)):
    return np.indices((2, 2, 2)).reshape(3, -1).T * np.array(size, float) + at, _QUADS


def joined(first, second):
    return np.vstack([first[0], second[0]]), [*first[1], *(second[1] + len(first[0]))]


def capsule(points, start, end, radius):
    along = np.subtract(end, start)
    shares = ((points - start) @ along / (along @ along)).clip(0, 1)
    return np.linalg.norm(points - start - shares[..., None] * along, axis=-1) - radius


@functools.cache
def ball():
    return surface_net(lambda points: np.linalg.norm(points, axis=-1) - 1, [-1.2] * 3, [1.2] * 3, 0.13)


@functools.cache
def creature():
    """A ball with two legs close together, and a slanting tail thinner than a cell."""

    def distance(points):
        legs = (capsule(points, (x, 0, 0), (x, -0.9, 0), 0.09) for x in (-0.16, 0.16))
        tail = capsule(points, (0, 0, 0), (0.7, 0.6, 0.3), 0.05)
        return np.minimum.reduce([np.linalg.norm(points, axis=-1) - 0.4, tail, *legs])

    return surface_net(distance, [-0.5, -1.1, -0.5], [0.9, 0.8, 0.5], 0.03)


@functools.cache
def lattice_of(shape, resolution):
    return Lattice(mesh(*shape()), resolution)


def rest(lattice):
    return lattice.mesh.points.astype(float)


def volume(lattice):
    return volumes(rest(lattice), lattice.tets).sum()


def pieces(tets):
    """Of tets that are joined by faces."""
    across = neighbours(tets)
    return islands(len(tets), np.column_stack([np.nonzero(across >= 0)[0], across[across >= 0]])).max() + 1


@pytest.mark.parametrize("turn", [np.eye(3), TURN, Rotation.from_euler("y", 0.1, degrees=True).as_matrix()])
@pytest.mark.parametrize(("size", "cells"), [((0.2, 0.04, 0.04), (10, 2, 2)), ((1, 0.01, 0.5), (10, 1, 5))])
def test_a_box_is_filled_exactly_however_it_is_turned(size, cells, turn):
    points, quads = box(size)
    lattice = Lattice(mesh(points @ turn.T, quads), 10)
    places = rest(lattice) @ turn / size * cells
    assert len(lattice.tets) == 5 * np.prod(cells)
    assert places == pytest.approx(places.round(), abs=1e-4)
    assert volume(lattice) == pytest.approx(np.prod(size), rel=1e-5)


@pytest.mark.parametrize(("shape", "resolution"), [(ball, 8), (creature, 12)])
def test_a_shape_is_filled_by_one_sound_solid_of_its_volume_and_reach(shape, resolution):
    lattice, (points, quads) = lattice_of(shape, resolution), shape()
    own, faces = rest(lattice), lattice.mesh.topology.indices.reshape(-1, 3)
    triangles = quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
    enclosed = np.linalg.det(points[triangles]).sum() / 6
    assert volume(lattice) == pytest.approx(enclosed, rel=0.04)
    assert volume(lattice) * lattice.fullness == pytest.approx(enclosed, rel=1e-3)
    assert np.linalg.det(own[faces]).sum() / 6 == pytest.approx(volume(lattice)), "wound outwards"
    assert set(np.unique(edge_keys(sides_of(faces)), return_counts=True)[1]) == {2}
    assert pieces(lattice.tets) == 1
    assert not len(clashes(Triangles(own, faces), Triangles(own, faces), 0)[0])
    heights = 1 / np.linalg.norm(shape_gradients(own, lattice.tets), axis=2)
    assert volumes(own, lattice.tets).min() > 0 and heights.min() > 0.2 * lattice.cell
    directions = Rotation.random(100, 1).apply((0, 1, 0)).T
    gaps = (own @ directions).max(0) - (points @ directions).max(0)
    assert np.abs(gaps).max() < 0.2 * lattice.cell and np.abs(gaps).mean() < 0.06 * lattice.cell


def test_legs_that_are_less_than_a_cell_apart_move_apart():
    lattice, points = lattice_of(creature, 12), creature()[0]
    own = rest(lattice)
    assert pieces(lattice.tets[own[lattice.tets, 1].max(1) < -0.5]) == 2
    moves = np.where((own[:, 1:2] < -0.5) & (own[:, :1] > 0), (0, 0, 1.0), 0)
    feet = points[:, 1] < -0.85
    assert (lattice.shown(own + moves) - points)[feet, 2] == pytest.approx(
        1.0 * (points[feet, 0] > 0), abs=1e-6
    )


def test_rest_and_any_affine_motion_come_back_exactly_both_ways():
    lattice, points = lattice_of(creature, 12), creature()[0].astype(np.float32)
    assert np.array_equal(lattice.shown(lattice.mesh.points), points)
    assert np.array_equal(lattice.driven(points), lattice.mesh.points)
    skew = TURN * (1, 2, 0.5)
    assert lattice.shown(rest(lattice) @ skew + 3) == pytest.approx(points @ skew + 3, abs=1e-6)
    assert lattice.driven(2 * points @ TURN + 3) == pytest.approx(2 * rest(lattice) @ TURN + 3, abs=1e-6)


def test_a_bend_shows_no_facets():
    """Along a line on a bent bar, straight pieces would have a curvature of 10 at the cells' borders."""
    points, quads = box((1, 0.2, 0.2))
    line = np.linspace((0.2, 0.2, 0.07), (0.8, 0.2, 0.07), 61)
    lattice = Lattice(mesh(np.vstack([points, line]), quads), 10)
    own = rest(lattice)
    shown = lattice.shown(own + own[:, :1] ** 2 * (0, 0.5, 0))[8:]
    assert np.diff(shown[:, 1], 2) / 0.01**2 == pytest.approx(1, abs=2)


def test_values_carry_over_linearly_and_a_face_chooses_all_its_points():
    points, quads = box()
    lattice = Lattice(mesh(points, quads), 4)
    assert lattice.values(points[:, 1]) == pytest.approx(rest(lattice)[:, 1])
    assert (
        lattice.chosen(np.flatnonzero(points[:, 1])).tolist()
        == np.flatnonzero(rest(lattice)[:, 1] == 1).tolist()
    )


def test_pieces_that_touch_stay_apart_and_those_that_overlap_are_joined():
    touching = Lattice(mesh(*joined(box(), box(at=(1, 0, 0)))), 3)
    assert pieces(touching.tets) == 2
    moves = np.repeat([[0, 0, 0], [0, 1, 0]], 64, 0)
    assert (touching.shown(rest(touching) + moves) - touching.shown(rest(touching)))[:, 1] == pytest.approx(
        np.repeat([0, 1], 8)
    )
    overlapping = Lattice(mesh(*joined(box(), box(at=(0.5, 0.5, 0)))), 6)
    assert pieces(overlapping.tets) == 1
    assert volume(overlapping) == pytest.approx(1.75, rel=0.02)


@pytest.mark.parametrize(("way", "expected"), [(1, 1), (-1, 0.875)])
def test_an_inner_shell_is_a_hollow_only_if_it_is_wound_against_the_outer(way, expected):
    points, quads = box((0.5,) * 3, (0.25,) * 3)
    assert volume(Lattice(mesh(*joined(box(), (points, quads[:, ::way]))), 4)) == pytest.approx(
        expected, rel=0.01
    )


@pytest.mark.parametrize(
    "spoilt",
    [
        lambda points, quads: (points, quads[:, ::-1]),
        lambda points, quads: (points, [quad[:: (-1) ** index] for index, quad in enumerate(quads)]),
        lambda points, quads: (points[quads].reshape(-1, 3), np.arange(24).reshape(6, 4)),
        lambda points, quads: (points, [*quads, quads[0], [0, 0, 1]]),
        lambda points, quads: (points, quads[1:]),
    ],
    ids=["inside out", "mixed", "split", "repeated", "holed"],
)
def test_untidy_meshes_are_forgiven(spoilt):
    lattice = Lattice(mesh(*spoilt(*box((5, 1, 1)))), 5)
    assert len(lattice.tets) == 25 and volume(lattice) == pytest.approx(5)


def test_one_tet_is_the_same_in_both_windings():
    points, faces = np.eye(4, 3), np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    one, other = (Lattice(mesh(points, faces[:, ::way]), 3) for way in (1, -1))
    assert one.mesh.points == pytest.approx(other.mesh.points, abs=1e-6)
    assert volume(one) * one.fullness == pytest.approx(ConvexHull(points).volume)


def _two_holes_at_a_vertex():
    points, quads = ball()
    around = np.flatnonzero((np.bincount(quads.ravel()) == 4)[quads].all(1))[0]
    opposite = np.isin(quads, quads[around]).sum(1) == 1
    return points, np.delete(quads, [around, opposite.argmax()], 0)


@pytest.mark.parametrize(
    ("shape", "resolution", "message"),
    [
        (lambda: (box()[0], _QUADS[:1]), 4, r"it is flat, at vertex 0 \(0, 0, 0\).*nCloth"),
        (lambda: box((1, 1, 0)), 4, "it is flat"),
        (lambda: (box()[0], _QUADS[:-1]), 4, r"open at vertex 1 \(0, 0, 1\).*17%.*fill the hole"),
        (
            lambda: (box()[0], [*_QUADS, [0, 1, 7]]),
            4,
            "3 faces meet at the edge from vertex 0 .* to vertex 1",
        ),
        (_two_holes_at_a_vertex, 4, "branches at vertex"),
        (box, 1000, "too complex at a volumeResolution of 1000.*lower volumeResolution"),
    ],
)
def test_what_has_no_usable_volume_is_refused_with_the_place(shape, resolution, message):
    with pytest.raises(DgsimError, match=message):
        Lattice(mesh(*shape()), resolution)
