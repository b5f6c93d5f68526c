"""Against the results that Maya computed, and the start within a thick collider that one of them has."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key, set_all, sheet

from benchmarks import maya
from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")


def test_the_shirt_folds_as_in_maya(shared_data):
    """Until the pointer pinches it against the table."""
    pair = maya.shirt(shared_data / "maya", frames=27)
    distances, still = pair.distances(pair.ours), pair.distances(pair.mayas[0])
    assert distances.mean() < maya.SHIRT_AIM / 2  # a shirt that lay still would meet the aim itself
    assert distances[:, still[-1] > 0.05].mean() < maya.SHIRT_AIM < still[:, still[-1] > 0.05].mean() / 2


def test_the_sleeve_stays_on_the_table_when_the_pointer_that_pierced_it_rises(shared_data):
    pair = maya.shirt(shared_data / "maya", frames=70)
    under_pointer = np.linalg.norm(pair.ours[-1][:, [0, 2]], axis=1) < 0.3
    assert pair.ours[-1, under_pointer, 1].max() < pair.mayas[-1, :, 1].max()


def test_the_pillow_swells_as_in_maya(shared_data):
    pair = maya.pillow(shared_data / "maya")
    assert np.ptp(pair.mayas[0], axis=0) == pytest.approx((7.95, 4.25, 12.82), abs=0.01)
    assert np.ptp(pair.ours[0], axis=0) == pytest.approx((7.95, 4.25, 12.82), rel=0.05)


@pytest.mark.parametrize(
    ("size", "relation", "share"), [(2, "Link", 1), (8, "Link", 0.25), (8, "World Space", 1)]
)
def test_huge_cloth_falls_as_an_enlarged_garment(size, relation, share):
    set_all(sheet(size=size), scalingRelation=relation, lift=0, selfCollide=False)
    terminal = (2 * 0.2 * 9.8 / (1.2 * share)) ** 0.5
    assert 24 * (at(47) - at(48))[:, 1].mean() == pytest.approx(terminal, rel=0.02)


@pytest.mark.parametrize("start", [1, 3])
@pytest.mark.parametrize(("push", "rise"), [(1, 0.025), (0, 0.004)])
def test_cloth_that_starts_deep_in_a_colliders_thickness_slides_freely_and_stays_level(push, rise, start):
    """With no push, only its own 5 mm of thickness come back."""
    cloth = sheet(side=9, size=0.8, height=0.001)
    set_all(cloth, friction=0, drag=0, lift=0, initialVelocityZ=-0.2)
    set_all(cmds.nRigid(cmds.polyPlane(width=6, height=6, sx=20, sy=20)[0]), thickness=0.08, friction=0)
    set_all("nRigidShape1", crossoverPush=push)
    if start > 1:
        cmds.setStartFrame(cloth, start)
    assert at(start + 12) - at(start) == pytest.approx(np.tile((0, rise, -0.1), (81, 1)), abs=0.003)


def test_a_thick_collider_that_comes_in_under_cloth_lifts_it_slowly():
    set_all(sheet(side=9, size=0.8, height=0.005), drag=0, lift=0)
    set_all("nucleus1", usePlane=True)
    set_all(cmds.nRigid(cmds.polyPlane(width=6, height=6, sx=20, sy=20)[0]), thickness=0.08)
    key("nRigidShape1.isDynamic", {2: 0, 3: 1})
    rises = [(at(frame) - at(3))[:, 1].mean() for frame in range(4, 16)]
    assert rises == pytest.approx(0.05 * np.arange(1, 13) / 24, abs=0.003)
