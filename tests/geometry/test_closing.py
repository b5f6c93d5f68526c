"""Drawing the lips of a torn mesh together."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from dgsim.geometry.closing import Closing
from dgsim.geometry.custom_proxy import CustomProxy
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.opening import Opening

CELLS, MIDDLE = 16, 8
NONE = np.zeros(0, int)


def grid(cells=CELLS, size=CELLS):
    at = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)
    quads = np.stack([at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]], 2).reshape(-1, 4)
    points = np.column_stack([*np.divmod(at.ravel(), cells + 1), 0 * at.ravel()]) * (size / cells)
    return points, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def cut(points, triangles, axis=0):
    """Sources and triangles, when all that lies beyond the middle has copies of the points there."""
    lip, is_beyond = np.flatnonzero(points[:, axis] == MIDDLE), points[triangles, axis].max(1) > MIDDLE
    copies = np.arange(len(points))
    copies[lip] = len(points) + np.arange(len(lip))
    return np.append(np.arange(len(points)), lip), np.where(is_beyond[:, None], copies[triangles], triangles)


def parted(points, sources, gap):
    is_beyond = (points[sources, 0] > MIDDLE) | (np.arange(len(sources)) >= len(points))
    return points[sources] + np.outer(is_beyond, gap)


def mesh(points, triangles):
    return Mesh(points.astype(np.float32), Topology(np.full(len(triangles), 3), triangles.ravel()))


def torn_grid(held=NONE):
    points, triangles = grid()
    sources, triangles = cut(points, triangles)
    return points, sources, Closing(sources, triangles, np.arange(len(points)), held)


def test_nothing_moves_while_there_is_no_gap_however_the_cloth_lies():
    points, sources, closing = torn_grid()
    crumpled = points + np.random.default_rng(0).normal(size=points.shape)
    assert np.abs(closing.shifts(crumpled[sources])).max() < 1e-12


def test_a_tear_that_adds_no_vertex_moves_nothing():
    """As along a seam that was modelled split."""
    points, triangles = grid()
    own = np.arange(len(points))
    assert not Closing(own, triangles, own, NONE).shifts(points).any()


def test_the_lips_meet_half_way_and_only_a_band_gives():
    points, sources, closing = torn_grid()
    opened = parted(points, sources, (20, 0, 0))
    shifts = closing.shifts(opened)
    closed = opened + shifts
    assert closed == pytest.approx(closed[sources])
    assert not shifts[np.abs(points[sources, 0] - MIDDLE) >= 4].any()
    row = closed[: len(points), 0].reshape(CELLS + 1, -1)[:, MIDDLE]
    assert row[MIDDLE] == pytest.approx(MIDDLE + 10, abs=0.01)
    assert 1 - 1e-9 < np.diff(row).min() < np.diff(row).max() < 6


def test_it_turns_and_travels_with_the_cloth():
    points, sources, closing = torn_grid()
    opened, turn = parted(points, sources, (3, 1, 2)), Rotation.from_rotvec((0.3, -1, 2))
    assert closing.shifts(turn.apply(opened) + 100) == pytest.approx(
        turn.apply(closing.shifts(opened)), abs=1e-9
    )


def test_held_points_stay_unless_they_have_split():
    beside, on_lip = (MIDDLE - 1) * (CELLS + 1), MIDDLE * (CELLS + 1) + 5
    points, sources, closing = torn_grid(np.array([beside, on_lip]))
    shifts = closing.shifts(parted(points, sources, (20, 0, 0)))
    assert not shifts[beside].any()
    assert min(shifts[beside + 1, 0], shifts[on_lip, 0]) > 1


def test_a_split_seam_across_the_crack_stays_shut():
    points, triangles = grid()
    welds, triangles = cut(points, triangles, axis=1)
    points = points[welds]
    sources, triangles = cut(points, triangles)
    opened = parted(points, sources, (5, 9, 2))
    closed = opened + Closing(sources, triangles, welds, NONE).shifts(opened)
    assert closed == pytest.approx(closed[welds[sources]])


@pytest.mark.parametrize("height", [0.1, 1.5], ids=["near", "blended"])
def test_a_button_keeps_its_shape_and_its_place_on_the_surface(height):
    (points, triangles), (fine, faces), (button, caps) = grid(), grid(32), grid(1, 0.3)
    under = np.linalg.norm(fine - (MIDDLE - 1.5, 5, 0), axis=1).argmin()
    lifted = np.vstack([fine, button - button.mean(0) + fine[under] + (0, 0, 0.05)]) + np.array(
        [0, 0, height]
    )
    proxy = CustomProxy(mesh(lifted, np.vstack([faces, caps + len(fine)])), mesh(points, triangles))
    sources, triangles = cut(points, triangles)
    seen = proxy.showing(Opening(sources, triangles.ravel()), NONE)(parted(points, sources, (4, 0, 0)))
    moves = seen - lifted
    assert moves[len(fine) :] == pytest.approx(np.tile(moves[len(fine)], (4, 1)), abs=1e-5)
    assert moves[len(fine)] == pytest.approx(moves[under], abs=0.1 * height)  # only the cloth blends
    assert moves[under, 0] > 0.5
    assert (np.diff(seen[: len(fine), 0].reshape(33, 33), axis=0) > 0.49).all()
