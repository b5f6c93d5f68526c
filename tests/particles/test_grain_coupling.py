"""Grains with dynamic colliders, events and smoke."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, nucleus, set_all, sheet, table
from particles.grain_scenes import RADIUS, SHAPE, block, grains, ground, pour, read, sand, whole_and_resumed
from pyro import smoke_scenes

from dgsim import DgsimError, cmds

pytestmark = pytest.mark.usefixtures("scene")


def slab(bottom, mass, cells=1, width=0.3):
    """5 cm high, and called slab. Returns its thickness."""
    cmds.polyCube(width=width, height=0.05, depth=width, sx=cells, sz=cells, name="slab")
    cmds.setAttr("slab.translateY", bottom + 0.025)
    return cmds.getAttr(f"{cmds.nDynamicCollider('slab', mass=mass)}.thickness")


@pytest.mark.parametrize(("mass", "cells", "creep"), [(10, 1, 0.01), (0.1, 1, 0.01), (0.1, 12, 0.1)])
def test_grains_rest_on_a_dynamic_collider(mass, cells, creep, device):
    """They weigh a kilogram. On a light one with small faces they creep, as the manual says."""
    thickness = slab(0.002, mass, cells)
    sand(block((7, 2, 7), 0.1, 2.2 * RADIUS), friction=0.6)
    ground()
    assert grains(24)[:, 1].min() == pytest.approx(0.05 + 2 * thickness + RADIUS, abs=0.05 * RADIUS)
    assert np.percentile(np.linalg.norm(grains(30) - grains(24), axis=1), 90) < creep * RADIUS
    assert np.abs(np.median(read("velocity", 30), axis=0)).max() < 1e-3
    assert np.abs(at(30, "slab") - at(1, "slab")).max() < 1e-3


@pytest.mark.parametrize("floor", ["ground", "collider"])
def test_a_layer_of_grains_bears_a_dynamic_collider_of_ten_times_its_weight(floor):
    thickness = slab(0.025, 5, width=0.2)
    sand(block((7, 1, 7), RADIUS))
    ground() if floor == "ground" else set_all(table(-0.002), thickness=0.002)
    assert at(24, "slab")[:, 1].min() == pytest.approx(2 * RADIUS + thickness, abs=0.1 * RADIUS)
    assert grains(24)[:, 1].min() > 0.95 * RADIUS


def test_a_grain_turns_a_dynamic_collider_as_an_impact_should(measured):
    """With no bounce and no friction, the impulse is v / (1/m + 1/M + a^2/I)."""
    mass, arm, inertia = 0.1, 0.1, (0.3**2 + 0.05**2) / 12
    slab(-0.05, 1)
    sand([(arm, 0.02, 0)], pointMass=mass, initialVelocity=(0, -0.3, 0), friction=0)
    set_all(cmds.ls(type="nDynamicCollider")[0], friction=0)
    set_all("nucleus1", gravity=0)
    impulse, side = 0.3 / (1 / mass + 1 + arm**2 / inertia), at(1, "slab")[:, 0]
    falling = 24 * (at(3, "slab") - at(4, "slab"))[:, 1]
    assert measured(falling.mean() / impulse - 1) == pytest.approx(0, abs=0.01)
    assert measured(np.polyfit(side, falling, 1)[0] / (impulse * arm / inertia) - 1) == pytest.approx(
        0, abs=0.01
    )


def sparks(**values):
    """Four corners land at once. Returns the event."""
    cloth = sheet(side=2, size=0.4, height=0.1)
    sand(selfCollide=False, collide=False, ignoreSolverGravity=True)
    ground()
    set_all(pour(type="direction", position=(5, 5, 5), dx=0, dy=1), burstCount=7, **values)
    cmds.trigger("emitter1", "contact", cloth)
    return cmds.events(cloth, end=12)[0]


@pytest.mark.parametrize("samples", [1, 3])
def test_an_emitter_bursts_once_where_an_event_was_in_the_frame_after(samples):
    landing = sparks()
    set_all("nucleus1", samplesPerFrame=samples)
    assert [len(grains(landing.frame + later)) for later in (0, 1, 6)] == [0, 28, 28]
    born = grains(12) - read("velocity", 12) * read("age", 12)[:, None]
    nearest = np.linalg.norm(born[:, None] - landing.places, axis=2)
    assert (nearest < 1e-3).sum(0).tolist() == [7] * 4
    assert read("velocity", 12) == pytest.approx(np.tile((0, 1, 0), (28, 1)), abs=1e-6)


def test_a_burst_keeps_to_the_spacing_and_the_limits():
    sparks(burstSpacing=1)
    assert grains(12)[:, ::2] == pytest.approx(np.zeros((7, 2)), abs=1e-3)
    set_all(SHAPE, maxCount=5)
    assert len(grains(12)) == 5
    set_all(SHAPE, maxCount=-1)
    set_all("emitter1", burstCount=4_000_000, burstSpacing=0.1)
    with pytest.raises(DgsimError, match=r"lower emitter1\.burstCount"):
        grains(12)


def all_kinds():
    cloth = smoke_scenes.sheet(size=0.6)
    cmds.pin(cloth, smoke_scenes.rim(9))
    smoke_scenes.plume()
    slab(0.55, 0.3, width=0.15)
    cmds.nParticle(block((8, 2, 8), 0.63), name="sand", pointMass=1e-3)
    cmds.trigger(pour(type="direction", dx=0, dy=1, spread=1), "contact", cloth)


def test_grains_cloth_a_dynamic_collider_and_smoke_scrub_to_the_same_bytes(device):
    all_kinds()

    def everything(frame):
        return [grains(frame), at(frame), at(frame, "slab"), smoke_scenes.volume(frame).dense("density")]

    played = everything(10)
    assert len(played[0]) > 128, "the slab's landing throws up more"
    assert played[0][:128, 1].min() > played[1][:, 1].min() and played[2][:, 1].min() > played[1][:, 1].min()
    assert played[3].sum() > 0
    timeline = nucleus().simulation.timeline
    for first in range(1, 6, 2):
        timeline.kept.drop_from(first)
        timeline._cast = None
        everything(2)
        assert all(map(np.array_equal, everything(10), played))


def test_grains_cloth_a_dynamic_collider_and_smoke_resume_to_the_same_bytes(tmp_path, monkeypatch):
    all_kinds()
    whole, resumed = whole_and_resumed(tmp_path, monkeypatch)
    assert whole == resumed and b"def Points" in whole
