import pytest

from dgsim import DgsimError, cmds


@pytest.fixture(autouse=True)
def keyed_box(scene):
    cmds.polyCube(name="box")
    for time, value in ((1, 0), (11, 10), (21, 5)):
        cmds.setKeyframe("box.tx", t=time, v=value, itt="linear", ott="linear")
    cmds.setKeyframe("box.ry", t=[5, 150], v=30)
    cmds.setKeyframe("polyCube1.width", v=1)


def keys():
    return cmds.getAttr("box_translateX.ktv")


@pytest.mark.parametrize(
    ("flags", "answer"),
    [
        ({}, [1, 11, 21]),
        ({"vc": True, "t": (2, 21)}, [10, 5]),
        ({"tc": True, "vc": True, "iv": True, "t": 11}, [1, 11, 10]),
        ({"t": "5:"}, [11, 21]),
        ({"t": [(1,), (21, 30)]}, [1, 21]),
        ({"index": (0, 1)}, [1, 11]),
        ({"t": (2, 3)}, None),
        ({"kc": True, "t": (2, 3)}, 0),
        ({"name": True}, ["box_translateX"]),
        ({"eval": True, "t": (16, 16)}, [7.5]),
    ],
)
def test_queries(flags, answer):
    assert cmds.keyframe("box.tx", q=True, **flags) == answer
    assert cmds.keyframe("box", at="translate", q=True, **flags) == answer
    assert cmds.keyframe("box_translateX", q=True, **flags) == answer


def test_a_key_moves_over_others_with_its_tangents_in_one_undo_step():
    cmds.keyTangent("box.tx", t=1, ott="step")
    assert cmds.keyframe("box.tx", e=True, t=(1, 1), tc=15, vc=2, option="over") == 1
    assert keys() == [(11, 10), (15, 2), (21, 5)]
    assert cmds.keyTangent("box.tx", q=True, ott=True) == ["linear", "step", "linear"]
    assert [cmds.getAttr("box.tx", t=time) for time in (13, 20)] == pytest.approx([6, 2])
    cmds.undo()
    assert keys() == [(1, 0), (11, 10), (21, 5)]


def test_keys_shift_together_and_replace_one_that_they_land_on():
    assert cmds.keyframe("box", relative=True, tc=10, vc=1) == 2
    assert keys() == [(11, 1), (21, 11), (31, 6)]
    cmds.keyframe("box.tx", t=11, tc=31, o="over")
    assert keys() == [(21, 11), (31, 1)]


def test_the_curve_goes_with_its_last_key_and_leaves_its_value():
    assert cmds.cutKey("box.tx", t=(11, 11)) == 1
    assert keys() == [(1, 0), (21, 5)]
    cmds.currentTime(5)
    assert cmds.cutKey("box", at="tx", clear=True) == 1
    assert not cmds.objExists("box_translateX")
    assert cmds.getAttr("box.tx", t=20) == pytest.approx(1)
    assert cmds.cutKey("box.tx") == 0


@pytest.mark.parametrize("plug", ["box.tx", "box.ry"])
def test_an_angle_is_a_slope_per_frame(plug):
    first = cmds.findKeyframe(plug, which="first")
    cmds.keyTangent(plug, index=0, outAngle=-45)
    rise = cmds.getAttr(plug, t=first + 1e-4) - cmds.getAttr(plug, t=first)
    assert rise == pytest.approx(-1e-4, rel=1e-3)
    assert cmds.keyTangent(plug, index=0, q=True, oa=True) == pytest.approx([-45])
    assert cmds.keyTangent(plug, index=0, q=True, ott=True) == ["fixed"]


def test_finding_keys_wraps_round():
    cmds.select("box")
    assert [cmds.findKeyframe(t=11, w=w) for w in ("next", "previous", "first", "last")] == [21, 5, 1, 150]
    assert [cmds.findKeyframe(t=21, timeSlider=on) for on in (False, True)] == [150, 1]
    assert cmds.findKeyframe("box.ry", curve=True) == ["box_rotateY"]
    cmds.select(clear=True)
    assert cmds.findKeyframe(t=7, ts=True) == 7


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("keyframe('box.tx', t=1, tc=11, vc=3)", "reach its neighbour"),
        ("keyframe('box.tx', tc=3, o='over')", "share a frame"),
        ("keyframe('box.tx')", "give timeChange"),
        ("keyframe('polyCube1.width', vc=-1)", "or more"),
        ("keyframe('box.tx', q=True, t='soon')", "give a number"),
        ("cutKey('box.tx', t=(1, 2, 3))", "a pair"),
        ("cutKey('box')", "rotateY is locked"),
        ("keyTangent('box.tx', itt='splin')", "Did you mean 'spline'"),
        ("keyTangent('box.tx', ia=90)", "between -90 and 90"),
        ("findKeyframe('box', which='best')", "give next"),
    ],
)
def test_an_error_changes_no_key(call, message):
    cmds.setAttr("box.ry", lock=True)
    with pytest.raises(DgsimError, match=message):
        eval(f"cmds.{call}")
    assert keys() == [(1, 0), (11, 10), (21, 5)]


def test_keying_a_whole_cloth_passes_over_what_takes_no_curve():
    cloth = cmds.nCloth("box")
    cmds.setKeyframe(cloth)
    assert [cmds.keyframe(cloth, at=name, q=True) for name in ("friction", "usePolygonShells")] == [[1], None]
