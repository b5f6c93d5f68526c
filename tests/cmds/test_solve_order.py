import numpy as np
import pytest

import dgsim
from dgsim import cmds


def sources(array):
    return [str(plug.source.node) for plug in array]


def sheet(name, height=0):
    cmds.polyPlane(name=name, subdivisionsX=1, subdivisionsY=1)
    cmds.setAttr(f"{name}.translateY", height)
    return name


def test_the_later_of_two_rigid_holds_wins_after_a_reorder(scene):
    cmds.nCloth(sheet("flag"))
    for name, end in (("up", 1.1), ("down", -1.1)):
        cmds.setKeyframe(sheet(name, np.sign(end)), attribute="translateY", time=1)
        cmds.setKeyframe(name, attribute="translateY", time=2, value=end)
        cmds.constrain("attach", "flag", name, name=f"to_{name}")
    cmds.currentTime(2)
    assert cmds.points("flag")[:, 1] == pytest.approx(-0.1, abs=0.02)
    cmds.solveOrder("nucleus1", ["to_down", "to_up"])
    assert sources(scene.node("nucleus1")["inputStart"]) == ["to_down", "to_up"]
    assert cmds.points("flag")[:, 1] == pytest.approx(0.1, abs=0.02)


def test_reordered_cloths_keep_their_own_results(scene):
    bodies = [cmds.nCloth(sheet(name, height)) for height, name in enumerate("abc")]
    cmds.solveOrder("nucleus1", [bodies[2], bodies[0]])
    assert sources(scene.node("nucleus1")["inputActive"]) == bodies[::-1]
    assert [cmds.points(name)[0, 1] for name in "abc"] == [0, 1, 2]
    cmds.undo()
    assert sources(scene.node("nucleus1")["inputActiveStart"]) == bodies


def test_forces_are_reordered_on_one_cloth_and_kinds_do_not_mix(scene):
    body = scene.node(cmds.nCloth(sheet("flag")))
    forces = [cmds.force(kind, "flag") for kind in ("syWind", "syDamp")]
    cmds.solveOrder("flag", forces[::-1])
    assert sources(body["forces"]) == forces[::-1]
    with pytest.raises(dgsim.DgsimError, match="one kind"):
        cmds.solveOrder("flag", [forces[0], cmds.pin("flag", [0])])


def test_a_pin_that_is_switched_off_lets_go(scene):
    cmds.nCloth(sheet("flag"))
    pin = cmds.pin("flag", [0, 1, 2, 3])
    cmds.currentTime(3)
    assert not cmds.points("flag")[:, 1].any()
    cmds.setAttr(f"{pin}.active", False)
    assert (cmds.points("flag")[:, 1] < -0.005).all()
