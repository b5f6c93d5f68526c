"""How far a cloth's tension is spread before it is judged, and what a crack then sets free."""

import numpy as np
import pytest
from solver import scenes

from dgsim.geometry.adjacency import islands
from dgsim.geometry.vectors import unit_rows
from dgsim.solver.cracks import Cracks, Strength, strength_of
from dgsim.solver.layout import Layout
from dgsim.solver.material_inputs import Tearing
from dgsim.solver.tension import Tensions


@pytest.mark.parametrize("cells", [20, 60, 240])
def test_a_peak_becomes_a_bell_as_wide_on_any_mesh(cells):
    body = scenes.cloth(scenes.grid(1.0, cells))
    part = Layout([body], [8]).parts[0]
    cracks, areas = Cracks(part), part.sheet.point_areas
    cracks.set_strength(strength_of(part.whole.shape, body.fabric, Tearing(threshold=1.0)))
    squares = np.square(part.shape.points - (0.5, 0, 0.5)).sum(1)
    peak = (np.arange(len(areas)) == squares.argmin()) / areas
    assert cracks.start_spreading(part, Tensions(np.zeros((len(areas), 3, 3), np.float32), np.float32(peak)))
    shares = cracks.loads() * areas
    assert shares.sum() == pytest.approx(1, rel=1e-3)
    # The mean over a point's faces makes up the rest.
    assert shares @ squares / 2 == pytest.approx(0.06**2 - 1 / (3 * cells**2), rel=0.03)
    bell = np.exp(-squares / (shares @ squares)) * areas
    assert cells < 60 or np.abs(shares - bell / bell.sum()).max() < 0.1 * shares.max()


@pytest.mark.parametrize("cells", [30, 120])
def test_a_load_on_a_border_is_spread_over_about_as_much_cloth_as_one_within(cells):
    body = scenes.cloth(scenes.grid(1.0, cells))
    part = Layout([body], [8]).parts[0]
    cracks, areas, heights = Cracks(part), part.sheet.point_areas, []
    cracks.set_strength(strength_of(part.whole.shape, body.fabric, Tearing(threshold=1.0)))
    for place in ((0.5, 0, 0.5), (0.5, 0, 0)):
        peak = (np.arange(len(areas)) == np.square(part.shape.points - place).sum(1).argmin()) / areas
        cracks.start_spreading(part, Tensions(np.zeros((len(areas), 3, 3), np.float32), np.float32(peak)))
        heights.append(cracks.loads().max())
    assert heights[1] == pytest.approx(heights[0], rel=0.2)  # a mirror alone would double it


def test_tension_is_spread_further_round_a_point_that_is_held_and_only_while_it_is():
    body = scenes.cloth(scenes.grid(1.0, 60))
    part = Layout([body], [8]).parts[0]
    cracks, areas, heights = Cracks(part), part.sheet.point_areas, []
    cracks.set_strength(strength_of(part.whole.shape, body.fabric, Tearing(threshold=1.0)))
    middle = np.square(part.shape.points - (0.5, 0, 0.5)).sum(1).argmin(keepdims=True)
    peak = Tensions(
        np.zeros((len(areas), 3, 3), np.float32), np.float32((np.arange(len(areas)) == middle) / areas)
    )
    for held in (middle[:0], middle, middle[:0]):
        cracks.start_spreading(part, peak, held)
        heights.append(cracks.loads().max())
    assert 0.5 < heights[1] / heights[0] < 0.65 and heights[2] == heights[0]


def pieces_left(lines, most):
    """The faces in each, of 20 by 20 under an even tension. `lines` holds weak places, with their loads."""
    room = 64
    part = Layout([scenes.cloth(scenes.grid(1.0, 20))], [room]).parts[0]
    cracks, (x, _, z) = Cracks(part), np.rint(20 * part.whole.shape.points).T
    thresholds = np.float32(
        np.select([where(x, z) for where, _ in lines], [1 / own for _, own in lines], 100)
    )
    ones = np.ones_like(thresholds)
    cracks.set_strength(Strength(np.c_[ones, ones], ones, thresholds, thresholds, ones < 0))
    rows = len(part.shape.points)
    even = Tensions(np.tile(np.diag(np.float32([1, 0, 1])), (rows, 1, 1)), np.ones(rows, np.float32))
    for _ in range(40):
        cracks.start_spreading(part, even)
        if torn := cracks.after(part, Tearing(threshold=1.0, most=most), ones < 0):
            part = part.torn_as(torn, room)
    assert part.torn
    triangles = np.bincount(islands(rows, part.shape.edges)[part.shape.triangles[:, 0]])
    return sorted(triangles[triangles > 0] // 2)


def round_a_corner(cells):
    return lambda x, z: np.maximum(x, z) == cells


@pytest.mark.parametrize(("cells", "load", "faces"), [(2, 1.5, 400), (2, 4, 396), (3, 1.5, 391)])
def test_a_scrap_stays_on_as_a_flap_until_it_is_wrenched_off(cells, load, faces):
    assert pieces_left([(round_a_corner(cells), load)], most=64)[-1] == faces


def test_a_flap_holds_up_no_other_crack():
    assert pieces_left([(round_a_corner(2), 1.5), (lambda x, _: x == 15, 1.2)], most=1) == [100, 300]


@pytest.mark.parametrize("most", [1, 2, 4, 64])
def test_a_crack_does_not_double_back_however_slowly_it_runs(most):
    """The pull spreads from a spot beside its tip, as where cloth hangs by that, and would lead it round."""
    part = Layout([scenes.cloth(scenes.grid(1.0, 100))], [64]).parts[0]
    cracks, ones = Cracks(part), np.ones(101**2, np.float32)
    cracks.set_strength(Strength(np.c_[ones, ones], ones, ones, ones, ones < 0))
    x, _, z = np.rint(100 * part.whole.shape.points).T
    splitting, ends = part.splitting, part.splitting.edges
    is_cut = (z[ends] == 20).all(1) & (x[ends].max(1) <= 50)
    part = part.torn_as(splitting.split(splitting.whole, is_cut, ones < 0, 0 * ends[:, 0], 64), 128)
    before = len(part.torn.parents)
    for _ in range(max(8 // most, 1)):
        spokes = unit_rows(part.shape.points - (0.495, 0, 0.205)).astype(np.float32)
        pulls = spokes[:, :, None] * spokes[:, None]
        cracks.start_spreading(part, Tensions(pulls, np.full(len(pulls), 1.5, np.float32)))
        part = part.torn_as(cracks.after(part, Tearing(threshold=1.0, most=min(most, 8)), ones < 0), 128)
    run = part.torn.parents[before:]
    assert len(run) == 8
    assert (np.diff([x[run], z[run]]) >= 0).all()
