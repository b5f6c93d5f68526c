import pytest

from dgsim import cmds


@pytest.fixture(autouse=True)
def box(scene):
    cmds.polyCube(name="box")


def test_a_new_scene_is_in_metres_at_24_frames_a_second_from_frame_1():
    assert [cmds.currentUnit(q=True, **{flag: True}) for flag in ("linear", "time")] == ["m", "film"]
    assert cmds.currentTime(q=True) == cmds.playbackOptions(q=True, min=True) == 1


def test_units_rescale_nothing():
    cmds.setKeyframe("box.tx", t=10, v=3)
    cmds.currentUnit(linear="centimeter", time="120fps")
    assert (cmds.currentUnit(q=True, l=True, f=True), cmds.currentUnit(q=True, t=True)) == (
        "centimeter",
        "120fps",
    )
    assert cmds.getAttr("box_translateX.ktv[0]") == [(10, 3)]


def test_the_ends_of_the_playback_range_make_way():
    cmds.playbackOptions(minTime=1001)
    cmds.playbackOptions(max=1120)
    flags = ("ast", "min", "max", "aet")
    assert [cmds.playbackOptions(q=True, **{flag: True}) for flag in flags] == [1, 1001, 1120, 1120]


def test_current_time_computes_nothing():
    cmds.setKeyframe("box.tx")
    assert cmds.currentTime(5) == 5
    assert cmds.isDirty("box.tx")


def test_keys_stay_in_order_with_their_tangents():
    cmds.setKeyframe("box.tx", t=11, v=10, itt="linear", ott="step")
    cmds.setKeyframe("box", at="tx", t=21, v=5)
    cmds.setKeyframe("box.tx", t=1, v=0, ott="linear")
    cmds.setKeyframe("box.tx", t=21, v=7)
    assert cmds.getAttr("box_translateX.ktv") == [(1, 0), (11, 10), (21, 7)]
    assert [cmds.getAttr("box.tx", time=time) for time in (3, 20, 21)] == pytest.approx([2, 10, 7])


def test_keying_a_node_makes_a_curve_of_the_right_kind_for_each_keyable_plug():
    cmds.setAttr("box.sz", lock=True)
    assert cmds.setKeyframe("box") == 9
    assert [len(cmds.ls(type=f"animCurveT{kind}")) for kind in "LAU"] == [3, 3, 3]
    cmds.setKeyframe("box.visibility", t=11, v=0)
    assert [cmds.getAttr("box.v", t=time) for time in (10, 11)] == [True, False]


def test_a_keyed_plug_may_be_set_until_the_time_changes_or_it_is_keyed():
    cmds.setKeyframe("box.ty")
    cmds.currentTime(5)
    cmds.setAttr("box.ty", 4)
    assert (cmds.points("box")[:, 1].max(), cmds.getAttr("box.ty", time=6)) == (4.5, 0)
    cmds.currentTime(9)
    assert cmds.getAttr("box.ty") == 0
    cmds.setAttr("box.ty", 8)
    cmds.setKeyframe("box.ty")
    assert [cmds.getAttr("box.ty", time=time) for time in (1, 5, 9)] == pytest.approx([0, 4, 8])
