"""Random sheets on random moving colliders never cross. DGSIM_DROPS=500 runs that many cases."""

import os

import numpy as np
import pytest
from solver.contact_scenes import capsule, crossing_frames, turned
from solver.scenes import Run, Y, box, cloth, collider, grid, inputs, irregular, moved, sphere

from dgsim.solver.inputs import Ground, Surface

pytestmark = pytest.mark.usefixtures("device")


def random_sheet(random, level):
    size, cells = random.uniform(0.2, 0.7, 2), random.integers(5, 22, 2)
    points, faces = (grid, irregular)[random.integers(2)](size, cells)
    points = turned(points - points.mean(0), random.normal(0, 0.6, 3))
    points += Y * (level - points[:, 1].min())
    surface = Surface(
        thickness=random.uniform(0.03, 0.2) * (size / cells).min(), friction=random.uniform(0, 1)
    )
    stretch, bend, density = np.exp(random.uniform(np.log((50, 1e-6, 0.05)), np.log((1e4, 2e-4, 0.8))))
    material = {"stretch_warp": stretch, "stretch_weft": stretch, "bend": bend, "density": density}
    return cloth((points, faces), surface=surface, stretch_damping=1e-3, **material)


def random_collider(random):
    """A function of the frame. It stays clear of the ground, so that cloth always has a place to be."""
    shapes = sphere(random.uniform(0.03, 0.2)), box(random.uniform(0.01, 0.25, 3)), capsule(0.02, 0.35)
    body = collider(shapes[random.integers(3)], surface=Surface(thickness=random.uniform(0, 0.004)))
    tilt, spin = random.normal(0, 1, 3), random.normal(0, 0.25, 3)
    swing, pace = random.uniform(-0.2, 0.2, 3), random.uniform(0.1, 0.7, 3)

    def at(frame):
        swollen = body.points * (1 + 0.15 * np.sin(pace * frame))
        return moved(body, turned(turned(swollen, tilt), spin * frame) + swing * np.sin(pace * frame))

    return at


def random_drop(seed):
    random = np.random.default_rng(seed)
    sheets, obstacle = [random_sheet(random, 0.3)], random_collider(random)
    for _ in range(random.integers(3)):
        sheets.append(random_sheet(random, sheets[-1].points[:, 1].max() + 0.02))
    ground = Ground(origin=(0, -0.55, 0))
    played = Run(lambda frame: inputs(*sheets, obstacle(frame), ground=ground))
    return played.disturb(velocity=-Y * random.uniform(0, 6)).play(20)


# In 279, a zone reaches from the collider to the ground.
@pytest.mark.parametrize("seed", sorted({*range(int(os.environ.get("DGSIM_DROPS", "6"))), 279}))
def test_nothing_crosses(seed):
    played = random_drop(seed)
    assert crossing_frames(played) == []
    assert not any(state.crossings for state in played.states)
