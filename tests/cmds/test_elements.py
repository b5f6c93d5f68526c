import pytest

from dgsim import DgsimError, cmds


def test_an_element_is_removed_and_a_connected_one_only_if_asked(scene):
    ramp = cmds.createNode("ramp")
    for index in range(3):
        cmds.setAttr(f"{ramp}.cel[{index}].position", index / 2)
    cmds.connectAttr("time1.outTime", f"{ramp}.cel[2].position")
    cmds.removeMultiInstance(f"{ramp}.cel[0]")
    with pytest.raises(DgsimError, match="b=True"):
        cmds.removeMultiInstance(f"{ramp}.cel[2]")
    cmds.removeMultiInstance(f"{ramp}.cel[2]", b=True)
    assert cmds.getAttr(f"{ramp}.cel", multiIndices=True) == [1]
    cmds.undo()
    assert cmds.listConnections(f"{ramp}.cel[2].position") == ["time1"]
    with pytest.raises(DgsimError, match="no element"):
        cmds.removeMultiInstance(f"{ramp}.cel")
