"""Strands that are pulled hard: by a load that is tied on, or by a collider that strikes them."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import set_all

from dgsim import cmds

pytestmark = pytest.mark.usefixtures("scene")


def segments(frame, count):
    points = cmds.getAttr("outputCurves1.worldMesh", time=frame).points.reshape(-1, count, 3)
    return np.linalg.norm(np.diff(points, axis=1), axis=2)


@pytest.mark.parametrize("kilograms", [0.1, 1.0])
def test_a_string_under_a_tied_load_stretches_evenly_as_its_stiffness_says(kilograms, measured):
    curves = cmds.createCurves([np.linspace((0, 1, 0), (0, 0.8, 0), 11)], name="string")
    set_all(cmds.nStrands(curves, "String"), pinPoints="Roots", collide=False, damping=0.05)
    cube = cmds.polyCube(width=0.1, height=0.1, depth=0.1, name="load")[0]
    cmds.setAttr("load.translateY", 0.75)
    body = cmds.nSoftBody(cube, volumeResolution=2)
    set_all(body, density=1000 * kilograms, shapeStiffness=100 * kilograms, volumeStiffness=200 * kilograms)
    cmds.constrain("attach", "string.group[tips]", cube)
    strains = segments(12, 11)[0] / 0.02 - 1
    assert np.median(strains) == pytest.approx(kilograms * 9.8 / 1000, rel=0.01)  # all the weight, no more
    assert measured(strains.max() - np.median(strains)) < 0.02


@pytest.mark.parametrize(
    ("kind", "flags"), [("attach", {"strength": 1e-4}), ("stitch", {"distance": 2.0})], ids=["weak", "slack"]
)
def test_a_tie_that_carries_nothing_does_not_weigh_a_cable_down(kind, flags):
    curves = cmds.createCurves([np.linspace((0, 0.3, 0), (0.2, 0.3, 0), 11)], name="cable")
    set_all(cmds.nStrands(curves, "Cable"), pinPoints="Roots")
    block = cmds.polyCube(width=0.3, height=0.3, depth=0.3, name="block")[0]
    set_all(block, translateX=0.6, translateY=0.152)
    cmds.nSoftBody(block, volumeResolution=2)
    cmds.setAttr("nucleus1.usePlane", True)
    alone = cmds.getAttr("outputCurves1.worldMesh", time=6).points
    cmds.constrain(kind, "cable.group[tips]", block, **flags)
    assert cmds.getAttr("outputCurves1.worldMesh", time=6).points == pytest.approx(alone, abs=1e-3)


def test_hair_that_wraps_a_thin_fast_bar_slips_free_and_does_not_cross_it():
    places = np.random.default_rng(31).uniform(-0.05, 0.05, (32, 2))
    hair = [np.linspace((x, 1, z), (x + 0.03, 0.6, z + x), 32) for x, z in places]
    cmds.nStrands(cmds.createCurves(hair), "Hair")
    bar = cmds.polyCube(width=0.01, height=0.01, depth=0.4, name="bar")[0]
    cmds.setAttr("bar.translateY", 0.8)
    for frame, x in ((1, -0.2), (9, 3.8)):  # 12 m/s
        cmds.setKeyframe("bar.translateX", time=frame, value=x, itt="linear", ott="linear")
    cmds.nRigid(bar)
    for frame in range(3, 9):
        assert segments(frame, 32).sum(1) == pytest.approx(segments(1, 32).sum(1), rel=0.02)
    assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(2, 9))


def test_strings_that_are_tied_end_to_end_do_not_pay_out_under_a_load():
    for name, top, pins in (("upper", 1, "Roots"), ("lower", 0.8, "None")):
        curves = cmds.createCurves([np.linspace((0, top, 0), (0, top - 0.2, 0), 11)], name=name)
        set_all(cmds.nStrands(curves, "String"), pinPoints=pins, collide=False)
    cube = cmds.polyCube(width=0.1, height=0.1, depth=0.1, name="load")[0]
    cmds.setAttr("load.translateY", 0.55)
    set_all(cmds.nSoftBody(cube, volumeResolution=2), density=300)
    cmds.constrain("stitch", "upper.group[tips]", "lower.group[roots]")
    cmds.constrain("attach", "lower.group[tips]", cube)
    cmds.currentTime(12)
    assert cmds.points(cube)[:, 1].max() > 0.5  # it began at 0.6, and falling freely would be at -0.4
