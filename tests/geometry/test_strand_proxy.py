import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from dgsim.cmds.examples.hair import groom
from dgsim.geometry.build import build_curves
from dgsim.geometry.curve_groups import segment_lengths
from dgsim.geometry.guide_choice import evenly_spread
from dgsim.geometry.strand_proxy import StrandProxy

TURN = Rotation.from_rotvec((0.3, 2.8, -0.9)).as_matrix()


def helix(count=61, turns=3):
    angles = np.linspace(0, 2 * np.pi * turns, count)
    return np.stack([0.05 * np.cos(angles), -0.01 * angles, 0.05 * np.sin(angles)], axis=1)


def mixed():
    """Long, short and closed curves, and one with a repeated point."""
    ring = helix(25, 1)[:-1] * (1, 0, 1)
    curves = [helix(), helix(2, 0.1), helix(7, 0.5)[[0, 1, 1, 2, 3, 6]], ring, 2 * ring, helix(30) + 0.02]
    return build_curves(curves, [False, False, False, True, True, False], source="mixed")


def lengths(mesh, points):
    return np.add.reduceat(segment_lengths(mesh.with_points(points)), mesh.topology.curve_starts)


@pytest.mark.parametrize("shares", [(0.5, 1), (0.25, 1), (1, 0.5), (1 / 3, 0.1)])
def test_the_rest_pose_comes_back_exactly_and_stays_finite_when_crushed(shares):
    rest = mixed()
    proxy = StrandProxy(rest, *shares)
    assert proxy.mesh.is_sound and len(proxy.mesh.points) < len(rest.points)
    assert np.array_equal(proxy.shown(proxy.mesh.points), rest.points)
    assert np.array_equal(proxy.stand_ins[proxy.nearest], np.arange(len(proxy.nearest)))
    assert np.isfinite(proxy.shown(0 * proxy.mesh.points)).all()


def test_a_coil_that_turns_as_a_whole_takes_its_detail_along():
    rest = build_curves([helix()], source="coil")
    proxy = StrandProxy(rest, 0.25, 1)
    assert len(proxy.mesh.points) == 16
    assert proxy.shown(proxy.mesh.points @ TURN + 1) == pytest.approx(rest.points @ TURN + 1, abs=1e-5)


def test_a_groom_that_turns_as_a_whole_keeps_its_shape():
    rest = build_curves(groom(400), source="groom")
    proxy = StrandProxy(rest, 0.5, 0.1)
    assert len(proxy.mesh.topology.curve_counts) == 40
    assert np.abs(proxy.shown(proxy.mesh.points @ TURN) - rest.points @ TURN).max() < 1e-6


def test_followers_keep_their_roots_and_lengths_and_bend_smoothly_with_their_guides():
    x, z, along = np.meshgrid(*[np.linspace(0, 0.1, 12)] * 2, np.linspace(0, 0.3, 16), indexing="ij")
    curvatures = 3 + 30 * x

    def places(*parts):
        return np.stack(parts, axis=-1).reshape(-1, 16, 3)

    rest = build_curves(places(x, along, z), source="lawn")
    bent = places(
        x + (1 - np.cos(curvatures * along)) / curvatures, np.sin(curvatures * along) / curvatures, z
    )
    proxy = StrandProxy(rest, 1 / 3, 0.25)
    shown = proxy.shown(proxy.driven(bent.reshape(-1, 3)))
    assert shown[::16] == pytest.approx(rest.points[::16], abs=1e-7)
    assert lengths(rest, shown) == pytest.approx(0.3, rel=0.01)
    assert np.abs(shown - bent.reshape(-1, 3)).max() < 0.015
    steps = np.diff(shown.reshape(-1, 16, 3), axis=1) / 0.02
    assert np.linalg.norm(np.diff(steps, axis=1), axis=2).max() < 1.8 * 6 * 0.02  # a polyline has 3 times


@pytest.mark.parametrize("count", [1, 7, 100, 500, 1000])
def test_guides_are_spread_evenly(count):
    places = np.random.default_rng(1).random((1000, 2))
    guides = evenly_spread(places, count)
    assert len(set(guides)) == count
    assert cKDTree(places[guides]).query(places)[0].max() < 1.3 / np.sqrt(count)


def test_identical_curves_still_give_as_many_guides():
    assert len(set(evenly_spread(np.zeros((50, 3)), 25))) == 25


@pytest.mark.parametrize("share", [0.5, 1 / 3, 0.25])
def test_each_strand_keeps_its_mass(share):
    rest = mixed()
    proxy, densities = StrandProxy(rest, share, 1), np.random.default_rng(2).random(len(rest.points)) ** 8

    def masses(mesh, per_length):
        first, second = mesh.topology.segments.T
        curves = np.searchsorted(mesh.topology.curve_starts, first, side="right")
        return np.bincount(
            curves, segment_lengths(mesh)[first] * (per_length[first] + per_length[second]) / 2
        )

    assert masses(proxy.mesh, proxy.per_length(densities)) == pytest.approx(masses(rest, densities))
