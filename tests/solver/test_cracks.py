"""How far a cloth's tension is spread before it is judged."""

import numpy as np
import pytest
from solver import scenes

from dgsim.solver.cracks import Cracks, strength_of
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
