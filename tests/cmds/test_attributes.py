import numpy as np
import pytest
import sample_nodes  # noqa: F401  (registers its types)

import dgsim
from dgsim import cmds


@pytest.fixture(autouse=True)
def box(scene):
    cmds.polyCube(name="box")


@pytest.mark.parametrize("values", [(1, 2, 3), ([1, 2, 3],), ([(1, 2, 3)],), (np.arange(1, 4),)])
def test_a_compound_is_set_in_any_usual_form_and_read_in_mayas(values):
    cmds.setAttr("box.t", *values, type="double3")
    assert cmds.getAttr("box.translate") == [(1, 2, 3)]


def test_get_attr_gives_what_maya_gives():
    cmds.setAttr("box.rotateOrder", 2.0)
    assert (cmds.getAttr("box.ro"), cmds.getAttr("box.ro", asString=True)) == (2, "zxy")
    assert cmds.getAttr("box.worldMatrix[0]") == cmds.getAttr("box.wm") == np.eye(4).ravel().tolist()
    assert [cmds.getAttr(f"box.{n}", type=True) for n in ("t", "tx", "v")] == [
        "double3",
        "doubleLinear",
        "bool",
    ]
    cmds.setAttr("box.tx", lock=True, keyable=False)
    assert [cmds.getAttr("box.tx", **{flag: True}) for flag in ("l", "k", "se")] == [True, False, False]
    cmds.setAttr("polyCube1.sw", -4, clamp=True)
    assert cmds.getAttr("polyCube1.sw") == 1


def test_a_run_of_elements():
    curve = cmds.createNode("animCurveTU")
    assert cmds.getAttr(f"{curve}.ktv", multiIndices=True) is None
    cmds.setAttr(f"{curve}.ktv[2:3]", 1, 10, 5, 20, size=2)
    assert cmds.getAttr(f"{curve}.ktv[2:3]") == cmds.getAttr(f"{curve}.ktv") == [(1, 10), (5, 20)]
    assert (cmds.getAttr(f"{curve}.ktv", size=True), cmds.getAttr(f"{curve}.ktv", mi=True)) == (2, [2, 3])
    assert cmds.listAttr(f"{curve}.ktv", multi=True)[:2] == ["keyTimeValue[2]", "keyTimeValue[2].keyTime"]


def test_typed_arrays_take_lists_tensors_and_counted_values():
    import torch

    cmds.addAttr("box", ln="weights", dt="doubleArray")
    cmds.addAttr("box", ln="aims", dt="vectorArray")
    assert cmds.getAttr("box.weights") is None
    for values in ([[0.5, 2]], [torch.tensor([0.5, 2], requires_grad=True)], [2, 0.5, 2]):
        cmds.setAttr("box.weights", *values, type="doubleArray")
        assert cmds.getAttr("box.weights") == [0.5, 2]
    cmds.setAttr("box.aims", 2, (1, 2, 3), (4, 5, 6), type="vectorArray")
    assert cmds.getAttr("box.aims") == [(1, 2, 3), (4, 5, 6)]


def test_added_attributes_are_like_any_other():
    cmds.addAttr(ln="weight", sn="wt", dv=0.5, min=0, max=1, k=True)
    cmds.addAttr(ln="mood", at="enum", en="calm:wild=5:mad")
    cmds.addAttr(ln="aim", at="double2")
    for axis in "UV":
        cmds.addAttr(ln=f"aim{axis}", at="double", parent="aim", dv=1)
    assert cmds.listAttr("box", userDefined=True) == ["weight", "mood", "aim", "aimU", "aimV"]
    assert (cmds.getAttr("box.wt"), cmds.getAttr("box.aim")) == (0.5, [(1, 1)])
    assert cmds.attributeQuery("wt", node="box", range=True) == [0, 1]
    assert cmds.attributeQuery("mood", node="box", listEnum=True) == ["calm:wild=5:mad"]
    keyable = ["visibility", *(name + axis for name in ("translate", "rotate", "scale") for axis in "XYZ")]
    assert cmds.listAttr("box", keyable=True) == [*keyable, "weight"]
    assert cmds.listAttr("box", string="aim?", shortNames=True) == ["aimU", "aimV"]
    assert cmds.listAttr("box", locked=True) is None


@pytest.mark.parametrize(
    ("name", "flag", "expected"),
    [
        ("nope", "exists", False),
        ("tx", "ex", True),
        ("tx", "longName", "translateX"),
        ("tx", "listParent", ["translate"]),
        ("tx", "minExists", False),
        ("tx", "at", "doubleLinear"),
        ("scale", "listDefault", [1, 1, 1]),
        ("scale", "lc", ["scaleX", "scaleY", "scaleZ"]),
        ("worldMatrix", "multi", True),
        ("matrix", "writable", False),
    ],
)
def test_attribute_query_on_a_node_or_a_type(name, flag, expected):
    assert cmds.attributeQuery(name, node="box", **{flag: True}) == expected
    assert cmds.attributeQuery(name, type="transform", **{flag: True}) == expected


def test_connections_are_listed_as_in_maya():
    cmds.createNode("testSum", name="sum")
    for source in ("box.tx", "time1.outTime"):
        cmds.connectAttr(source, "sum.terms", nextAvailable=True)
    assert cmds.listConnections("polyCube1") == ["box"]
    assert cmds.listConnections("polyCube1", shapes=True) == ["boxShape"]
    assert cmds.listConnections("polyCube1", destination=False) is None
    assert cmds.listConnections("sum.terms", type="time", p=True, c=True) == ["sum.terms[1]", "time1.outTime"]
    cmds.disconnectAttr("time1.o", "sum.terms", na=True)
    cmds.currentTime(9)
    assert (cmds.listConnections("sum"), cmds.getAttr("sum.total")) == (["box"], 1)


def test_a_plug_in_node_is_dirtied_and_evaluated_by_commands():
    add = dgsim.node(cmds.createNode("testAdd", name="add"))
    cmds.connectAttr("add.total", "box.tx")
    cmds.setAttr("add.first", 2)
    assert (cmds.isDirty("box.tx"), add.computes) == (True, 0)
    assert (cmds.dgeval("add"), cmds.getAttr("box.tx"), cmds.isDirty("box.tx"), add.computes) == (
        1,
        2,
        False,
        1,
    )
    assert cmds.dgdirty("add.total") == 1
    assert (cmds.isDirty("box.tx"), cmds.getAttr("box.tx"), add.computes) == (True, 2, 2)
