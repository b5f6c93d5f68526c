"""What the solver does differently for a cloth that stands for a finer one."""

import numpy as np
import pytest
from solver.scenes import cloth, grid, topology

from dgsim.solver.cords import spans_on, trace_cords
from dgsim.solver.shape import build_shape
from dgsim.solver.sheet import build_sheet


def built(points, faces, coarseness):
    body = cloth((points, faces))
    shape = build_shape(body)
    return shape.points, build_sheet(shape, body.topology, coarseness=coarseness)


def test_masses_are_evened_and_each_piece_keeps_its_own():
    points, faces = grid(0.6, 12)
    quads = faces.indices.reshape(-1, 4)
    columns = np.unique(points[:, 0])
    points[points[:, 0] == columns[5], 0] += 0.045
    points[points[:, 0] == columns[7], 0] -= 0.045
    both = np.vstack([points, points * 0.8 + [0, 1, 0]]), topology(np.vstack([quads, quads + len(points)]))
    (places, plain), (_, reduced) = built(*both, 1.0), built(*both, 2.0)
    is_large = places[:, 1] < 0.5
    for piece, area in ((is_large, 0.36), (~is_large, 0.36 * 0.8**2)):
        assert reduced.bulk[piece].sum() == pytest.approx(area)
    assert plain.bulk[is_large].min() < 0.11 * 0.05**2
    assert reduced.bulk[is_large].min() > 0.6 * 0.05**2


@pytest.mark.parametrize(("cells", "coarseness"), [(40, 1.0), (20, 2.0)])
def test_cords_are_as_long_as_at_full_resolution(cells, coarseness):
    places, sheet = built(*grid(0.4, cells), coarseness)
    long, short, _ = trace_cords(sheet, spans_on(sheet, None), places, np.zeros(len(places), bool))
    assert (np.median(long.lengths), np.median(short.lengths)) == pytest.approx((0.16, 0.04), rel=1e-3)
