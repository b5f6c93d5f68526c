import numpy as np
import pytest

from dgsim import DgsimWarning, cmds


@pytest.fixture(autouse=True)
def family(scene):
    cmds.polyCube()
    cmds.polyPlane(sx=2, sy=2)
    cmds.createNode("transform", name="group")
    cmds.parent("pCube1", "group")


def test_create_node_names_selects_and_gives_a_shape_a_transform():
    assert [cmds.createNode("transform"), cmds.createNode("mesh")] == ["transform1", "polySurfaceShape1"]
    assert cmds.listRelatives(parent=True) == ["polySurface1"]
    assert cmds.createNode("transform", n="pPlane1", p="group", ss=True) == "group|pPlane1"
    assert cmds.createNode("transform", n="group", shared=True) is None
    with pytest.raises(ValueError, match="More than one object"):
        cmds.nodeType("pPlane1")


def test_primitives_return_and_take_what_mayas_do():
    assert cmds.polySphere(r=2, sx=8, sy=4) == ["pSphere1", "polySphere1"]
    assert np.linalg.norm(cmds.points("pSphere1"), axis=1) == pytest.approx([2] * 26)
    assert cmds.polyCylinder(name="tube", ch=False, sa=5) == ["tube"]
    assert (cmds.ls(type="polyCylinder"), len(cmds.points("tubeShape"))) == ([], 10)
    cmds.polyCube("pCube1", e=True, width=4)
    assert (cmds.polyCube("pCube1", q=True, w=True), cmds.points("pCube1")[:, 0].max()) == (4, 2)


def test_delete_takes_children_and_history_with_it():
    cmds.setKeyframe("pCube1.tx")
    cmds.delete("group")
    assert cmds.ls() == ["time1", "polyPlane1", "pPlane1", "pPlaneShape1"]
    cmds.delete("pPlane1", ch=True)
    assert (cmds.objExists("polyPlane1"), len(cmds.points("pPlane1"))) == (False, 9)


def test_rename_takes_the_shape_along():
    assert cmds.rename("pPlane1", "flag2") == "flag2"
    assert cmds.rename("crate") == "crate"
    assert sorted(cmds.ls(shapes=True)) == ["crateShape", "flagShape2"]


def test_obj_exists_and_node_type():
    names = ["pCube1", "|group|pCube1", "pC*", "pCube1.tx", "pCube1.inMesh", "pCube1.vtx[7]"]
    assert all(map(cmds.objExists, names))
    assert not any(map(cmds.objExists, ["|pCube1", "pCube1.nope", "pCube1.vtx[8]", "", None]))
    assert cmds.nodeType("pCube1.inMesh") == "mesh"
    assert cmds.nodeType("pCubeShape1", inherited=True) == ["dagNode", "shape", "mesh"]


@pytest.mark.parametrize(
    ("names", "flags", "expected"),
    [
        (["p*Shape?"], {}, ["pPlaneShape1", "pCubeShape1"]),
        (["nothing"], {}, []),
        ([[]], {}, []),
        ([], {"type": ["polyCube", "time"]}, ["time1", "polyCube1"]),
        ([], {"exactType": "shape"}, []),
        ([], {"tr": True, "long": True}, ["|pPlane1", "|group", "|group|pCube1"]),
        ([], {"assemblies": True}, ["pPlane1", "group"]),
        (["group"], {"dag": True, "leaf": True, "showType": True}, ["pCubeShape1", "mesh"]),
        (["group|*"], {}, ["pCube1"]),
        ([], {"sl": True, "dag": True, "type": "mesh", "ni": True}, ["pCubeShape1"]),
        (["pCube1.tx"], {}, ["pCube1.translateX"]),
        (["pCube1.vtx[*]"], {"fl": True, "tail": 2}, ["pCube1.vtx[6]", "pCube1.vtx[7]"]),
    ],
)
def test_ls(names, flags, expected):
    assert cmds.ls(*names, **flags) == expected


def test_hiding_a_node_hides_all_below_it():
    cmds.setAttr("group.visibility", False)
    cmds.setAttr("pPlaneShape1.intermediateObject", True)
    assert (cmds.ls(visible=True), cmds.ls(io=True)) == (["pPlane1"], ["pPlaneShape1"])


def test_select_keeps_order_and_merges_vertices():
    cmds.select("pPlane1", "group")
    cmds.select("pCube1.vtx[0:4]", "pCube1.vtx[7]", add=True)
    cmds.select("pCubeShape1.vtx[2]", deselect=True)
    cmds.select("pPlane1", "time1", tgl=True)
    assert cmds.ls(sl=True) == ["group", "pCube1.vtx[0:1]", "pCube1.vtx[3:4]", "pCube1.vtx[7]", "time1"]
    assert cmds.ls(sl=True, objectsOnly=True) == ["group", "pCubeShape1", "time1"]
    cmds.select("group", hierarchy=True)
    assert cmds.ls(sl=True) == ["group", "pCube1", "pCubeShape1"]
    cmds.select(cl=True)
    assert cmds.ls(sl=True) == []


def test_list_relatives():
    assert cmds.listRelatives("group") == ["pCube1"]
    assert cmds.listRelatives("group", ad=True) == ["pCubeShape1", "pCube1"]
    assert cmds.listRelatives("group", ad=True, type="mesh", f=True) == ["|group|pCube1|pCubeShape1"]
    assert cmds.listRelatives("group", shapes=True) is cmds.listRelatives("group", p=True) is None


def test_parent_keeps_the_place_in_the_world_unless_relative():
    cmds.xform("group", t=(1, 2, 3), ro=(10, 20, 30), s=(1, -2, 3))
    cmds.xform("pPlane1", t=(4, 0, 0), ro=(0, 45, 5), piv=(1, 1, 0), roo="zxy", ra=(5, 0, 0))
    before = cmds.points("pPlane1")
    assert cmds.parent("pPlane1", "group") == ["pPlane1"]
    assert cmds.points("pPlane1") == pytest.approx(before, abs=1e-5)
    with pytest.warns(DgsimWarning, match="already a child"):
        assert cmds.parent("pPlane1", "group") is None
    cmds.parent("pCube1", world=True, relative=True)
    assert np.abs(cmds.points("pCube1")).max() == 0.5


def test_xform_sets_and_queries_in_either_space():
    cmds.xform("group", t=(10, 0, 0), ro=(0, 0, 90), s=(2, 2, 2))
    cmds.xform("pCube1", ws=True, t=(10, 4, 0), ro=(0, 0, 120))
    assert cmds.xform("pCube1", q=True, t=True) == pytest.approx([2, 0, 0])
    assert cmds.xform("pCube1", q=True, ro=True) == pytest.approx([0, 0, 30])
    assert cmds.xform("pCube1", q=True, ws=True, ro=True) == pytest.approx([0, 0, 120])
    assert cmds.xform("pCube1", q=True, ws=True, s=True) == pytest.approx([2, 2, 2])
    cmds.xform("pCube1", r=True, ws=True, t=(1, 0, 0), ro=(0, 0, -30))
    assert cmds.xform("pCube1", q=True, ws=True, bb=True) == pytest.approx([10, 3, -1, 12, 5, 1])
    assert cmds.xform("pCube1.vtx[0:1]", q=True, ws=True, t=True) == pytest.approx([12, 3, 1, 12, 5, 1])
    matrix = cmds.xform("pCube1", q=True, ws=True, m=True)
    cmds.xform("pPlane1", ws=True, m=matrix)
    assert cmds.getAttr("pPlane1.worldMatrix") == pytest.approx(matrix)


def test_moving_a_pivot_leaves_the_object_still():
    cmds.xform("pCube1", t=(1, 2, 3))
    cmds.xform("group", ro=(10, 20, 30), s=(1, 2, 3))
    before = cmds.points("pCube1")
    cmds.xform("group", ws=True, pivots=(5, 5, 5))
    assert cmds.xform("group", q=True, ws=True, piv=True) == pytest.approx([5] * 6)
    cmds.xform("group", centerPivots=True)
    assert cmds.xform("group", q=True, rp=True) == pytest.approx([1, 2, 3], abs=1e-5)
    assert cmds.points("pCube1") == pytest.approx(before, abs=1e-5)
