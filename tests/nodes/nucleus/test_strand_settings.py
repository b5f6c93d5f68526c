"""The attributes by which strands take a preset and an attachment."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import key, set_all
from nodes.nucleus.test_strands import at, row, scalp, strands

import dgsim
from dgsim import DgsimError, DgsimWarning, cmds

pytestmark = pytest.mark.usefixtures("scene")


def preset(body):
    return cmds.getAttr(f"{body}.materialPreset", asString=True)


def reopen(tmp_path):
    cmds.file(cmds.file(tmp_path / "hair.dgs", save=True), open=True, force=True)


@pytest.mark.parametrize("unit", ["m", "cm"])
@pytest.mark.parametrize("name", ["Hair", "Cable", "String"])
def test_choosing_a_preset_is_applying_it_and_is_one_undo_step(name, unit):
    cmds.currentUnit(linear=unit)
    applied, chosen = strands(row(1), name), strands(row(1))
    assert (preset(applied), preset(chosen)) == (name, "Rope")
    cmds.setAttr(f"{chosen}.materialPreset", name)
    for attribute in ("materialPreset", "radius", "twistStiffness", "friction", "pinPoints", "clampEnds"):
        assert cmds.getAttr(f"{chosen}.{attribute}") == pytest.approx(cmds.getAttr(f"{applied}.{attribute}"))
    cmds.undo()
    assert preset(chosen) == "Rope" and cmds.getAttr(f"{chosen}.density") == 700


def test_custom_keeps_the_values_and_tuning_makes_it_custom(tmp_path):
    body = strands(row(1), "Hair", pinPoints="Tips")
    set_all(body, materialPreset="Custom")
    reopen(tmp_path)
    assert preset(body) == "Custom" and cmds.getAttr(f"{body}.density") == 300
    assert cmds.getAttr(f"{body}.pinPoints", asString=True) == "Tips"
    cmds.applyPreset(body, "Cable")
    assert preset(body) == "Cable"
    set_all(body, damping=0.3)
    assert preset(body) == "Custom"
    dgsim.current_scene().node(body)["materialPreset"] = "String"
    assert preset(body) == "String"
    with pytest.raises(DgsimError, match=r"materialPreset cannot be 'Wire'.*Cable"):
        set_all(body, materialPreset="Wire")


def test_a_preset_leaves_keyed_values_alone():
    body = strands(row(1))
    key(f"{body}.density", {1: 50, 5: 60})
    with pytest.warns(DgsimWarning, match="density alone"):
        set_all(body, materialPreset="Cable")
    assert [cmds.getAttr(f"{body}.{name}") for name in ("density", "radius")] == [50, 0.004]


def moving_scalp():
    wall = scalp()
    key("scalp.rotateY", {1: 0, 5: 30})
    return wall


@pytest.mark.parametrize(
    ("own", "group", "nodes"),
    [
        ({}, "roots", {}),
        ({"attachPoints": "Tips", "keepOffset": False}, "tips", {"keepOffset": False}),
        ({"attachPoints": "Both Ends", "attachmentStrength": 0.1}, "ends", {"strength": 0.1}),
        ({"attachPoints": "Attribute", "attachAttribute": "rootToTip"}, "rootToTip", {}),
        ({"attachmentMode": "Slide", "slideFriction": 0.5}, "roots", {"mode": "Slide", "slideFriction": 0.5}),
    ],
)
def test_their_own_attachment_acts_as_an_attach_node_does(own, group, nodes, tmp_path):
    body = strands(row(3), "Hair")
    free = at(5)
    attach = cmds.constrain("attach", f"strands.group[{group}]", moving_scalp(), **nodes)
    expected = at(5)
    assert np.abs(expected - free).max() > 1e-3
    cmds.delete(attach)
    cmds.connectAttr("scalpShape.worldMesh", f"{body}.attachTo")
    set_all(body, **own)
    assert np.array_equal(at(5), expected)
    reopen(tmp_path)
    assert np.array_equal(at(5), expected)
    cmds.delete("scalp")
    assert np.array_equal(at(5), free)


def test_the_command_connects_the_target_which_may_become_cloth():
    body = cmds.nStrands(cmds.createCurves(row(3), name="strands"), "Hair", attachTo=scalp())
    assert cmds.listConnections(f"{body}.attachTo") == ["scalp"] and at(4)[0, 1] == 1
    cmds.nCloth("scalp")
    assert at(4)[0, 1] < 0.97


def test_a_keyed_strength_lets_go():
    body = cmds.nStrands(cmds.createCurves(row(3), name="strands"), "Hair", attachTo=scalp())
    key(f"{body}.attachmentStrength", {1: 1, 4: 0}, "step")
    assert at(3)[0, 1] == pytest.approx(1, abs=1e-3) and at(9)[0, 1] < 0.9


def test_shared_settings_keep_an_attachment_rigid():
    leader = cmds.nStrands(cmds.createCurves(row(3) + np.array([0, 0.2, 0]), name="leader"), "Hair")
    body = cmds.nStrands(cmds.createCurves(row(3), name="strands"), "Hair", attachTo=moving_scalp())
    cmds.shareSettings(leader, body)
    assert cmds.getAttr(f"{body}.currentState").links["carried"].tolist() == [0, 13, 26]


@pytest.mark.parametrize(("name", "words"), [("", " is empty"), ("rots", ".*'rots'")])
def test_a_missing_attribute_is_named(name, words):
    body = cmds.nStrands(cmds.createCurves(row(1), name="strands"), attachTo=scalp())
    set_all(body, attachPoints="Attribute", attachAttribute=name)
    with pytest.raises(DgsimError, match=f"{body}.attachAttribute{words}"):
        at(2)


def test_a_target_needs_faces():
    with pytest.raises(DgsimError, match=r"attachTo is otherShape, which has no faces"):
        cmds.nStrands(
            cmds.createCurves(row(1), name="strands"), attachTo=cmds.createCurves(row(1), name="other")
        )
        at(2)
