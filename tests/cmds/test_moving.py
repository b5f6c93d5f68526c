import numpy as np
import pytest

from dgsim import DgsimError, cmds


def near(value):
    return pytest.approx(np.array(value, float), abs=1e-5)


def origin(name):
    return cmds.xform(name, q=True, ws=True, t=True)


@pytest.fixture(autouse=True)
def box(scene):
    """A unit cube at (1, 0, 0) in a group that is turned a quarter about Y and doubled."""
    cmds.group(em=True, n="rig")
    cmds.polyCube(n="box")
    cmds.parent("box", "rig")
    cmds.setAttr("box.tx", 1)
    cmds.xform("rig", ro=(0, 90, 0), s=(2, 2, 2))


@pytest.mark.parametrize(
    "call, place",
    [
        ("move(1, 2, 3)", (1, 2, 3)),
        ("move(1, 2, 3, ['box'], r=True)", (1, 2, 1)),
        ("move(5, 'box', y=True)", (0, 5, -2)),
        ("move(7, 5, 7, moveY=True)", (0, 5, -2)),
        ("move(3, 4, xz=True)", (3, 0, 4)),
        ("move('50cm', 0, 0, r=True)", (0.5, 0, -2)),
        ("move(1, 0, 0, r=True, ls=True)", (0, 0, -4)),
        ("move(1, 0, 0, r=True, os=True, wd=True)", (0, 0, -3)),
        ("move(3, 0, 0, ls=True)", (0, 0, -6)),
        ("move(0, 1, 0, 'rig', 'box', r=True)", (0, 1, -2)),
        ("move(0, 1, 0, 'rig', pcp=True)", (0, 0, -2)),
        ("rotate(90, 0, 0, r=True, p=(0, 0, 0))", (0, 2, 0)),
        ("scale(3, 3, 3, p=(0, 0, -1))", (0, 0, -4)),
    ],
)
def test_an_object_arrives_and_one_undo_brings_it_back(call, place):
    eval(f"cmds.{call}")
    assert origin("box") == near(place)
    if place != (0, 0, -2):
        cmds.undo()
        assert origin("box") == near((0, 0, -2))


def test_rotate_turns_about_the_worlds_axes_or_the_objects():
    before = cmds.points("box") - origin("box")
    cmds.rotate("90deg", 0, 0, r=True)
    assert cmds.points("box") - origin("box") == near(before[:, [0, 2, 1]] * (1, -1, 1))
    cmds.rotate(0, 100, 0)
    cmds.rotate(0, 100, 0, r=True, os=True)
    assert cmds.getAttr("box.r") == [(0, 200, 0)]
    cmds.rotate(0, 0, 0, ws=True)
    assert cmds.getAttr("box.r")[0] == near((0, -90, 0))


def test_pivots_move_alone_and_scaling_keeps_the_centre():
    before = cmds.points("box")
    cmds.move(0, -1, -2, "box.scalePivot", "box.rotatePivot")
    assert cmds.points("box") == near(before)
    cmds.scale(2, 2, 2, "box", centerPivot=True)
    assert cmds.exactWorldBoundingBox("box") == near((-2, -2, -4, 2, 2, 0))
    cmds.move(5, 5, 5, rpr=True)
    assert cmds.xform(q=True, ws=True, rp=True) == near((5, 5, 5))


@pytest.mark.parametrize("has_history", [True, False])
def test_components_move_once_each_and_the_rest_stay(has_history):
    if not has_history:
        cmds.delete("box", ch=True)
    wanted, top = cmds.points("box"), sorted(cmds.faces("box")[1])
    cmds.move(1, 0, 0, "box.f[1]", f"box.vtx[{top[0]}]", r=True)
    wanted[top] += (1, 0, 0)
    cmds.xform("box.vtx[0]", ws=True, t=(4, 5, 6))
    wanted[0] = 4, 5, 6
    cmds.move(9, "box.vtx[1]", y=True)
    wanted[1, 1] = 9
    cmds.scale(2, 2, 2, "box.f[1]", cp=True)
    wanted[top] = 2 * wanted[top] - wanted[top].mean(0)
    cmds.rotate(0, 180, 0, "box.vtx[7]", p=(0, 0, 0))
    wanted[7] *= -1, 1, -1
    assert cmds.points("box") == near(wanted)
    assert cmds.pointPosition("box.vtx[0]") == near((4, 5, 6))
    assert len(cmds.ls(type="polyTweak")) == has_history


def test_cloth_vertices_move_at_the_start_only():
    cmds.nClothCreate()
    cmds.move(4, 5, 6, "box.vtx[0]")
    assert cmds.pointPosition("box.vtx[0]") == near((4, 5, 6))
    cmds.currentTime(3)
    with pytest.raises(DgsimError, match="at frame 1"):
        cmds.xform("box.vtx[0]", r=True, t=(0, 1, 0))


@pytest.mark.parametrize(
    "flags", [{}, {"t": 1, "r": 1, "s": 1, "n": 0}, {"r": True}, {"s": True}, {"t": True}]
)
def test_freezing_moves_nothing(flags):
    cmds.xform("rig", t=(1, 2, 3), piv=(1, 0, 1))
    cmds.xform("box", ro=(10, 20, 30), s=(1, 2, 3))
    cmds.parent(cmds.spaceLocator(p=(1, 1, 1)), "box")
    before, pivot = cmds.points("box"), cmds.xform("rig", q=True, ws=True, rp=True)
    cmds.makeIdentity("rig", apply=True, **flags)
    assert cmds.points("box") == near(before) and cmds.pointPosition("locator1") == near((1, 1, 1))
    assert cmds.xform("rig", q=True, ws=True, rp=True) == near(pivot)
    for channel in "trs":
        is_reset = cmds.getAttr(f"rig.{channel}")[0] == near([channel == "s"] * 3)
        assert is_reset == (not flags or channel in flags)


def test_a_frozen_mirror_may_keep_its_outside():
    face = cmds.faces("box")[0]
    cmds.scale(-1, 1, 1)
    cmds.makeIdentity(apply=True, pn=True)
    assert cmds.faces("box")[0] == face[::-1]


def test_freezing_refuses_keys_and_without_apply_resets():
    cmds.makeIdentity("rig")
    assert cmds.exactWorldBoundingBox("rig") == near([-0.5] * 3 + [0.5] * 3)
    cmds.setKeyframe("box.ty", v=1)
    with pytest.raises(DgsimError, match=r"box\.translateY is driven"):
        cmds.makeIdentity("rig", apply=True)


def test_group_and_ungroup_keep_places():
    cmds.polySphere(n="ball")
    before = cmds.points("box")
    assert (cmds.group("box"), cmds.ls(sl=True, l=True)) == ("group1", ["|rig|group1"])
    assert cmds.xform("group1", q=True, ws=True, rp=True) == near((0, 0, -2))
    assert cmds.group("box", "ball", n="ball") == "|ball"
    assert cmds.ungroup("|ball") == ["box", "ball1"]
    assert cmds.points("box") == near(before) and cmds.group(em=True, p="rig") == "null1"


def test_a_duplicate_has_values_and_no_history():
    cmds.addAttr("box", ln="size", dv=2)
    cmds.setAttr("box.size", 3, lock=True)
    cmds.setKeyframe("box.ty", v=4)
    assert cmds.duplicate("box") == ["box1"] == cmds.ls(sl=True)
    assert cmds.listRelatives("box1") == ["boxShape1"] and cmds.listConnections("box1", "boxShape1") is None
    assert cmds.points("box1") == near(cmds.points("box"))
    assert (cmds.getAttr("box1.size"), cmds.getAttr("box1.size", lock=True)) == (3, True)
    assert cmds.duplicate("rig", n="other") == ["other", "other|box", "other|box1"]
    assert cmds.duplicate("rig|box", ic=True, rr=True) == ["box2"]
    assert cmds.listConnections("box2.ty") == ["box_translateY"]


def test_baking_replaces_drivers_by_keys():
    cmds.setKeyframe("rig.tx", t=1, v=0), cmds.setKeyframe("rig.tx", t=9, v=4)
    cmds.connectAttr("rig.t", "box.s")
    wanted = [cmds.getAttr("box.sx", t=frame) for frame in (1, 3, 5)]
    assert cmds.bakeResults("box", t=(1, 5), sb=2, at="sx", simulation=True) == 1
    assert cmds.keyframe("box.sx", q=True, vc=True) == wanted and cmds.listConnections("box.sy") == ["rig"]
    cmds.bakeResults("rig.tx", t="2:3", pok=True)
    assert cmds.keyframe("rig.tx", q=True) == [1, 2, 3, 9]
    assert cmds.bakeResults("rig", t=(1, 2)) == 10


@pytest.mark.parametrize(
    "call, message",
    [
        ("move('box')", "give three"),
        ("move(1, 2, 3, [])", "no object"),
        ("move(float('nan'), 0, 0)", "finite"),
        ("move(1e39, 0, 0, 'box.vtx[0]')", "too large"),
        ("move(1, 2, 3, 'box', 'polyCube1')", "cannot be placed"),
        ("rotate('1cm', 0, 0)", "deg, rad"),
        ("scale(1, 1, 1, p=(1, 2))", "3 numbers"),
        ("xform('box.vtx[0]', piv=(0, 0, 0))", "have no pivots"),
        ("ungroup('box')", "give a group"),
        ("group('rig', p='box')", "part of it"),
        ("bakeResults('box', t=(5, 1))", "rising"),
        ("bakeResults('box', t=(1, 2, 3))", "start, end"),
        ("bakeResults('box', sac=True)", "sparseAnimCurveBake"),
        ("setKeyframe('box', bd=True)", "breakdown"),
    ],
)
def test_a_bad_call_is_named_and_changes_nothing(call, message):
    before = cmds.ls(long=True), cmds.points("box").tobytes()
    with pytest.raises(DgsimError, match=message):
        eval(f"cmds.{call}")
    assert (cmds.ls(long=True), cmds.points("box").tobytes()) == before
