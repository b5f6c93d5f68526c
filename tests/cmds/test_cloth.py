import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, flag, grid, key, sheet, table

from dgsim import DgsimError, cmds
from dgsim.nodes.nucleus.fabric_presets import PRESETS


@pytest.fixture(autouse=True)
def new_scene():
    cmds.file(new=True, force=True)


def source(plug):
    return cmds.listConnections(plug, destination=False, plugs=True)[0]


def snapshot():
    return {node: cmds.listConnections(node, plugs=True, connections=True) for node in cmds.ls()}


def test_bodies_are_named_and_wired_as_in_maya():
    assert (sheet(), table()) == ("nClothShape1", "nRigidShape1")
    wiring = {
        "nucleus1.currentTime": "time1.outTime",
        "nClothShape1.currentTime": "time1.outTime",
        "nRigidShape1.startFrame": "nucleus1.startFrame",
        "nClothShape1.inputMesh": "sheetShape.worldMesh",
        "nucleus1.inputActive[0]": "nClothShape1.currentState",
        "nucleus1.inputActiveStart[0]": "nClothShape1.startState",
        "nucleus1.inputPassive[0]": "nRigidShape1.currentState",
        "nucleus1.inputPassiveStart[0]": "nRigidShape1.startState",
        "nClothShape1.nextState": "nucleus1.outputObjects[0]",
        "outputCloth1.inMesh": "nClothShape1.outputMesh",
    }
    assert {end: source(end).replace("worldMesh[0]", "worldMesh") for end in wiring} == wiring
    assert cmds.listRelatives("outputCloth1", parent=True) == ["sheet"]
    assert cmds.getAttr("sheetShape.intermediateObject")
    assert cmds.getAttr("nCloth1.translateX", lock=True)


@pytest.mark.parametrize("name", ["sheet", "sheetShape", "outputCloth1", "nCloth1", "nClothShape1"])
def test_any_node_of_a_cloth_names_it(name):
    sheet()
    assert (cmds.fabric(name), cmds.pin(name, [0])) == ("fabric1", "pin1")
    assert source("nClothShape1.fabric") == "fabric1.outFabric"
    assert source("nClothShape1.pins[0]") == "pin1.outPin"


@pytest.mark.parametrize(
    ("unit", "size", "cloth", "collider"),
    [("m", 0.05, 0.0015, 0.0015), ("m", 1, 0.005, 0.002), ("cm", 10, 0.3, 0.2), ("cm", 100, 0.5, 0.2)],
)
def test_thickness_comes_from_the_edges_in_world_space(unit, size, cloth, collider):
    cmds.currentUnit(linear=unit)
    for make, expected in ((cmds.nCloth, cloth), (cmds.nRigid, collider)):
        mesh = cmds.createMesh(*grid(size=size / 2))
        cmds.setAttr(f"{mesh}.scale", 2, 2, 2)
        assert cmds.getAttr(f"{make(mesh)}.thickness") == pytest.approx(expected)


def test_commands_act_on_the_selection():
    meshes = [cmds.createMesh(*grid(), name=name) for name in ("a", "b", "floor")]
    assert cmds.nRigid() == "nRigidShape1"
    cmds.select(meshes[:2])
    assert cmds.nCloth() == ["nClothShape1", "nClothShape2"]
    assert cmds.fabric(preset="silk") == ["fabric1", "fabric2"]
    cmds.select("b.vtx[0:2]", "b.vtx[7]")
    assert list(cmds.getAttr(f"{cmds.pin()}.vertices")) == [0, 1, 2, 7]
    assert source("nClothShape2.pins[0]") == "pin1.outPin"


def test_a_body_joins_the_selected_nucleus_or_else_the_last():
    sheet("a")
    cmds.createNode("nucleus")
    assert source(f"{sheet('b')}.startFrame") == "nucleus2.startFrame"
    assert at(3, "b")[:, 1].max() < 0
    cmds.select(cmds.createMesh(*grid()), "nucleus1")
    assert source(f"{cmds.nCloth()}.startFrame") == "nucleus1.startFrame"


@pytest.mark.parametrize(
    "arguments",
    [
        ("sheet", [2, 1, 1]),
        ("sheet", np.array([1, 2])),
        ("sheet", np.isin(np.arange(36), [1, 2])),
        ("sheet", "sheet.vtx[1:2]"),
        ("sheet.vtx[1:2]",),
        (["sheet.vtx[1]", "outputCloth1.vtx[2]"],),
    ],
)
def test_ways_to_give_pinned_vertices(arguments):
    sheet()
    assert list(cmds.getAttr(f"{cmds.pin(*arguments)}.vertices")) == [1, 2]


def test_pins_follow_points_that_are_animated_after_the_cloth_is_made():
    cloth = flag()
    frames = grid()[0] + np.arange(4)[:, None, None] * [0.05, 0, 0]
    cmds.animatePoints(cloth, frames)
    assert at(4)[:6] == pytest.approx(frames[3, :6], abs=1e-7)


def test_a_fabric_is_edited_by_attributes_and_replaced_by_a_preset():
    def values():
        return [cmds.getAttr(f"fabric1.{name}") for name in ("density", "bend", "stretchLimit")]

    cmds.fabric(sheet(), "T-shirt", density=0.3)
    assert values() == [0.3, PRESETS["tshirt"].bend, 0.4]
    cmds.fabric("sheet", bnd=1e-4)
    assert values() == [0.3, 1e-4, 0.4]
    cmds.fabric("sheet", "cotton")
    assert values() == [0.15, 2.4e-5, 1]
    assert cmds.ls(type="fabric") == ["fabric1"]


def test_editing_a_shared_fabric_changes_only_the_named_cloth():
    cmds.fabric(sheet("a"), "denim")
    cmds.connectAttr("fabric1.outFabric", f"{sheet('b')}.fabric")
    assert cmds.fabric("b", density=1) == "fabric2"
    assert [cmds.getAttr(f"fabric{i}.density") for i in (1, 2)] == [0.324, 1]
    assert cmds.getAttr("fabric2.shear") == 53


@pytest.mark.parametrize(
    "edit",
    [
        lambda: cmds.nCloth("plain"),
        lambda: cmds.nRigid("plain"),
        lambda: cmds.fabric("sheet", "silk", bend=1e-5),
        lambda: cmds.pin("sheet", [0], strength=0.5),
        lambda: cmds.removeNCloth("sheet"),
    ],
)
def test_each_command_is_one_undo_step(edit):
    sheet(), cmds.createMesh(*grid(), name="plain")
    before = snapshot()
    edit()
    after = snapshot()
    cmds.undo()
    assert snapshot() == before != after
    cmds.redo()
    assert snapshot() == after


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: cmds.nCloth(["plain", "sheet"]), "sheet is simulated already, as nClothShape1"),
        (lambda: cmds.nRigid("sheet"), "simulated already"),
        (lambda: cmds.nCloth("dots"), "dots has no faces"),
        (lambda: cmds.nCloth("nucleus1"), "has no mesh"),
        (lambda: cmds.nCloth("plane"), "Did you mean 'plain'"),
        (lambda: cmds.nCloth(), "no object is named or selected"),
        (lambda: cmds.fabric("sheet", "coton"), "Did you mean 'cotton'"),
        (lambda: cmds.fabric("sheet", densty=1), "Did you mean 'density'"),
        (lambda: cmds.fabric("sheet", density=0), r"fabric1\.density cannot be 0"),
        (lambda: cmds.fabric("sheet", bend=float("nan")), r"fabric1\.bend cannot be nan"),
        (lambda: cmds.fabric("plain"), "plain is not cloth; call nCloth"),
        (lambda: cmds.pin("table", [0]), "table is not cloth but nRigidShape1"),
        (lambda: cmds.pin("sheet", [36]), "no vertex 36"),
        (lambda: cmds.pin("sheet", []), "no vertices"),
        (lambda: cmds.pin("sheet"), "no vertices are given or selected"),
        (lambda: cmds.pin("sheet", [0], strength=2), r"pin1\.strength cannot be 2"),
        (lambda: cmds.removeNCloth("plain"), "plain is not simulated"),
    ],
)
def test_an_error_leaves_the_scene_as_it_was(edit, message):
    sheet(), table(), cmds.createMesh(*grid(), name="plain"), cmds.createMesh(np.eye(3), [], name="dots")
    cmds.select(clear=True)
    before = snapshot()
    with pytest.raises(DgsimError, match=message):
        edit()
    assert snapshot() == before


def test_removing_a_cloth_gives_back_the_animated_input():
    cmds.fabric(flag())
    key("sheet.translateY", {1: 0, 5: 1})
    at(5)
    cmds.removeNCloth("sheet")
    assert cmds.listRelatives("sheet", shapes=True) == ["sheetShape"]
    assert not cmds.getAttr("sheetShape.intermediateObject")
    assert cmds.points("sheet")[:, 1] == pytest.approx(1)
    assert cmds.ls(type=["nCloth", "fabric", "pin"]) == []


def test_deleting_a_body_keeps_its_shape_as_a_mesh_that_can_be_cloth_again():
    cmds.fabric(flag())
    swung = at(5)
    cmds.delete("nCloth1")
    assert cmds.ls(type=["nCloth", "fabric", "pin"]) == []
    assert np.array_equal(at(1), swung)
    cmds.nCloth("sheet")
    assert np.array_equal(at(1), swung)
    assert (at(4)[:, 1] < swung[:, 1]).all()


@pytest.mark.parametrize("doomed", ["nCloth1", "nClothShape1"])
def test_the_mesh_of_a_deleted_body_stays_in_place_and_follows_its_transform(doomed):
    flag()
    cmds.xform("sheet", translation=(1, 2, 3), rotation=(0, 30, 0), scale=(2, 2, 2))
    swung = at(5)
    cmds.delete(doomed)
    assert cmds.points("sheet") == pytest.approx(swung, abs=1e-6)
    cmds.setAttr("sheet.translateX", 2)
    assert cmds.points("sheet") == pytest.approx(swung + np.array([1, 0, 0]), abs=1e-6)
    cmds.undo(), cmds.undo()
    assert np.array_equal(at(5), swung)


def test_a_body_whose_mesh_is_scaled_to_nothing_can_be_deleted():
    sheet()
    cmds.setAttr("sheet.scaleY", 0)
    start = cmds.points("sheet")
    cmds.delete("nCloth1")
    assert np.array_equal(cmds.points("sheet"), start)


def test_new_bodies_meet_with_their_whole_surface_and_untangle():
    cloth, collider = sheet(), table()
    assert cmds.getAttr(f"{cloth}.selfCollisionFlag", asString=True) == "Full Surface"
    assert cmds.getAttr(f"{cloth}.selfTrappedCheck") == cmds.getAttr(f"{cloth}.selfCrossoverPush") == 1
    for body in (cloth, collider):
        assert cmds.getAttr(f"{body}.trappedCheck") == cmds.getAttr(f"{body}.crossoverPush") == 1
        assert cmds.getAttr(f"{body}.pushOutRadius") == 4 * cmds.getAttr(f"{body}.thickness")


def test_deleting_a_mesh_or_the_nucleus_leaves_the_rest_usable():
    sheet(), table(), sheet("other", height=1)
    cmds.delete("table", "other")
    assert at(13)[:, 1].max() < -0.5
    cmds.delete("nucleus1")
    assert np.array_equal(cmds.points("sheet"), at(1))


def test_removing_a_collider_keeps_its_mesh_and_lets_the_cloth_through():
    sheet(), table()
    cmds.removeNCloth("nRigid1")
    assert cmds.ls("nRigid*") == []
    assert at(13)[:, 1].max() < -0.5 < cmds.points("table")[:, 1].min()
