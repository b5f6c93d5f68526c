import numpy as np
import pytest

from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.cmds import mel, procedures


@pytest.fixture(autouse=True)
def sheet(scene):
    cmds.polyPlane(n="floor", w=20, h=20, sx=1, sy=1)
    cmds.polyPlane(n="sheet", sx=4, sy=4)
    cmds.move(0, 3, 0)


def at(frame, name="sheet"):
    cmds.currentTime(frame)
    return cmds.points(name)


def test_bodies_get_mayas_names_wiring_and_thickness():
    cmds.currentUnit(linear="cm")
    assert mel.eval("createNCloth 0") == ["nClothShape1"] == cmds.ls(sl=True)
    assert cmds.listRelatives("sheet", s=True) == ["sheetShape", "outputCloth1"]
    assert cmds.getAttr("sheetShape.io") and cmds.getAttr("nCloth1.localSpaceOutput")
    assert cmds.getAttr("nCloth1.thickness") == pytest.approx(0.005 * 2**0.5)
    assert (cmds.getAttr("nCloth1.selfCollisionFlag"), cmds.getAttr("nucleus1.spaceScale")) == (3, 1)
    assert cmds.ls(cmds.listHistory("sheet"), type="nCloth") == ["nClothShape1"]
    assert mel.eval("select -r floor; makeCollideNCloth") == ["nRigidShape1"]
    assert cmds.getAttr("nRigid1.thickness") == pytest.approx(0.0848528)  # as Maya gave such a table
    with pytest.warns(DgsimWarning, match="simulated already"):
        assert not mel.eval("select -r floor; makeCollideNCloth")
    cmds.polyPlane(sx=30, sy=30)
    procedures.doCreateNCloth(0)
    assert cmds.getAttr("nCloth2.thickness") == pytest.approx(0.13 * 2**0.5 / 30)
    assert cmds.getAttr("nCloth2.selfCollideWidthScale") == 3


def test_world_space_output_has_its_own_transform():
    procedures.createNCloth(1)
    assert cmds.listRelatives("outputCloth1", p=True) == ["polySurface1"]
    assert cmds.pointPosition("polySurface1.vtx[0]", l=True)[1] == 3
    assert at(5, "polySurface1")[:, 1].max() < 2.9
    mel.eval('select -r polySurface1; removeNCloth "selected"')
    assert cmds.ls(type="transform") == ["floor", "sheet", "nucleus1"]


def test_a_locator_carries_the_edges_that_a_set_names():
    procedures.createNCloth(0)
    cmds.select(cmds.sets("sheet.e[0]"), cmds.spaceLocator())
    assert mel.eval('createNConstraint("transform", "")') == ["dynamicConstraintShape1"]
    assert cmds.getAttr("nComponent1.componentType") == 3
    cmds.setKeyframe("locator1.ty", t=1, v=0), cmds.setKeyframe("locator1.ty", t=6, v=0.5)
    heights = at(10)[:, 1]
    assert heights[:2] == pytest.approx(3.5, abs=0.02) and heights[-1] < 3.2


def test_a_plain_mesh_becomes_a_collider_for_its_constraint():
    cmds.duplicate("sheet", n="goal")
    mel.eval("select -r sheet; createNCloth 0; select -r goal sheet")
    assert procedures.createNConstraint("match", 0) == ["nRigidShape1", "dynamicConstraintShape1"]
    assert not cmds.getAttr("nRigid1.collide") and at(6)[:, 1].min() > 2.99
    with pytest.raises(DgsimError, match="Did you mean 'pointToSurface'"):
        procedures.createNConstraint("pointOnSurface", 0)


def test_bodies_go_to_another_nucleus_with_their_constraints():
    mel.eval("createNCloth 0; select -r sheet.vtx[0]; createNConstraint transform 0")
    wanted, solver = at(4), procedures.createNSystem()
    mel.eval(f'select -r nCloth1; assignNSolver "{solver}"; delete nucleus1')
    assert np.array_equal(at(4), wanted) and procedures.getActiveNucleusNode() == solver


def test_a_map_by_vertex_starts_at_one():
    mel.eval('createNCloth 0; setNClothMapType("inputAttract", "", 1)')
    assert cmds.getAttr("nCloth1.inputAttractMapType") == 1
    assert cmds.getAttr("nCloth1.inputAttractPerVertex") == [1] * 25


@pytest.mark.parametrize("make", [cmds.nCloth, cmds.nClothCreate])
def test_a_result_is_kept_by_duplicating_baking_or_deleting_history(make):
    make()
    cmds.parent("nCloth1", "sheet")
    third, fifth = at(3), at(5)
    copy = cmds.duplicate("sheet", n="still")[0]
    assert at(1, copy) == pytest.approx(fifth, abs=1e-6)
    cmds.select(copy)
    assert procedures.createNCloth(0) and cmds.undo() is None
    cmds.bakeResults("sheet", t=(1, 5), sb=2, cp=True, s=True, sm=True)
    cmds.setAttr("nucleus1.gravity", 0)
    assert at(3) == pytest.approx(third, abs=1e-6) and at(5) == pytest.approx(fifth, abs=1e-6)
    cmds.undo(), cmds.undo()
    cmds.delete("sheet", ch=True)
    assert at(1) == pytest.approx(fifth, abs=1e-6) and cmds.listRelatives("sheet") == ["outputCloth1"]
