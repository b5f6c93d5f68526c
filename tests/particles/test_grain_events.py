"""Grains that report their impacts."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, set_all, sheet, table
from particles.grain_scenes import RADIUS, SHAPE, block, grains, ground, sand

from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize("floor", ["ground", "collider", "cloth"])
def test_a_grain_reports_its_landing_once_and_not_its_sliding(floor, device):
    sand([(0, 0.3 + RADIUS, 0)], contactEvents=True, initialVelocity=(0.2, 0, 0), friction=0)
    ground(0)
    others = ()
    if floor != "ground":
        others = (table(0) if floor == "collider" else sheet(side=20, height=0.002),)
        set_all(others[0], thickness=0.002, friction=0)
    (landing,) = cmds.events("sand", kind="contact", end=20)
    assert landing.frame == 7 and set(landing.bodies) == {SHAPE, *others}
    assert landing.speeds == pytest.approx([np.sqrt(2 * 9.8 * 0.3)], rel=0.02)
    assert landing.places[0] == pytest.approx([0.2 * np.sqrt(0.6 / 9.8), 0, 0], abs=0.005)


def test_reporting_changes_no_motion_and_releases_a_burst():
    sand(block((2, 2, 2), 0.1))
    ground()
    cmds.nParticle(name="dust", collide=False)
    (spout,) = cmds.emitter(speed=1)
    cmds.connectDynamic("dust", emitters=spout)
    cmds.trigger(spout, "contact", "sand")
    assert len(at(4, "dust")) == 0 < len(at(7, "dust"))
    reported = grains(9)
    cmds.trigger(spout, "tear")
    set_all(SHAPE, contactEvents=False)
    assert np.array_equal(grains(9), reported)
