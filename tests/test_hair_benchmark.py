import numpy as np
import pytest

from benchmarks.hair import in_dgsim, scene
from dgsim.nodes.nucleus.strand_presets import STRAND_PRESETS


def test_the_peers_get_the_hair_preset():
    given = scene.RADIUS, scene.DENSITY, scene.STRETCH, scene.BEND, scene.TWIST, scene.DAMPING, scene.FRICTION
    assert STRAND_PRESETS["Hair"][: len(given)] == given


def test_hair_turns_with_the_head_and_stays_outside_it():
    points = np.reshape(in_dgsim.set_up(20, 10)(10)[0], (20, scene.POINTS, 3))
    assert points[:, 0] == pytest.approx(scene.turned(scene.groom(20), 10)[:, 0], abs=1e-6)
    assert scene.stretch(points) < 0.02
    assert scene.depth(points) < 0.001
