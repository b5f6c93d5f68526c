"""Cloth that a constraint holds moves after a teleport as it would have without."""

import pytest

from dgsim import cmds


def hung(holder, input_jumps, jump):
    cmds.file(new=True, force=True)
    root = cmds.createNode("transform", name="root")
    cloth = cmds.nCloth(cmds.polyPlane(width=0.4, height=0.4, subdivisionsX=3, subdivisionsY=3, name="a")[0])
    cmds.polyCube(width=0.5, height=0.05, depth=0.05, subdivisionsX=4, name="beam")
    cmds.setAttr("beam.translateZ", 0.26)
    cmds.parent("beam", *["a"] * input_jumps, root)
    if holder == "transform":
        cmds.constrain("transform", "a.vtx[0:3]", root)
    else:
        if holder == "reduced collider":
            cmds.setAttr(f"{cmds.nRigid('beam')}.colliderResolution", 1)
        cmds.constrain("attach", "a.vtx[0:3]", "beam")
    cmds.setAttr(f"{cloth}.teleportDistance", 2)
    for frame, x in (1, 0), (3, jump):
        cmds.setKeyframe("root.translateX", time=frame, value=x, outTangentType="step")
    cmds.currentTime(4)
    return cmds.points("a") - (jump, 0, 0)


@pytest.mark.parametrize(
    ("holder", "input_jumps"),
    [("transform", True), ("transform", False), ("mesh", False), ("reduced collider", True)],
)
def test_what_holds_a_cloth_jumps_with_it(holder, input_jumps):
    assert hung(holder, input_jumps, 10) == pytest.approx(hung(holder, input_jumps, 0), abs=1e-4)
