"""What the count of substeps makes of yarns that are past their strength."""

import numpy as np
import pytest
from solver import scenes

from dgsim.solver.cloth_gauge import Strained
from dgsim.solver.layout import Layout
from dgsim.solver.state import State
from dgsim.solver.substeps import Distress, Pacer, Tautness


@pytest.mark.parametrize(("rescues", "is_good"), [(0, True), (100, False)])
def test_they_may_pass_their_limit_unless_contact_may_have_burst_them(rescues, is_good):
    inputs = scenes.inputs(scenes.cloth(scenes.grid(1.0, 20)))
    layout = Layout(inputs.bodies)
    pacer, positions = Pacer(layout), layout.start[: layout.cloth_count].copy()
    pacer.set_materials(inputs.bodies)
    pacer.set_qualities(inputs)
    is_tip = np.arange(len(positions)) == 200
    positions[is_tip, 1] += 0.2
    distress = Distress(rescues)
    pacer.note_strains({0: Strained(np.zeros(len(positions)), is_tip)}, Tautness(), distress)
    ended = State(positions, np.zeros(positions.shape, np.float32), substeps=20)
    assert pacer.review(ended, inputs.world, distress, [], {})[1] == is_good
