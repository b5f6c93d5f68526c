from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("PySide6")
from formats.gltf_files import arm
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QProgressDialog, QPushButton
from ui.menu_driving import CTRL, SHIFT, confirm, drop, fill, name_file, pick, replay, shown

from dgsim import cmds, current_scene
from dgsim.formats import read_point_cache, summarize
from dgsim.nodes.nucleus.fabric_presets import PRESETS
from dgsim.scene.saving import scene_document
from dgsim_ui import menus
from dgsim_ui.menus.dialog import OptionsDialog

# The commands that have no line in menus/table.py, by the part of the editor that runs them.
ELSEWHERE = {
    "menus": "undo redo importGeometry exportGeometry exportVolume",
    "documents": "file",
    "timeline": "setKeyframe cutKey playbackOptions",
    "plots": "keyframe keyTangent",
    "player.py": "currentTime",
    "outliner": "select",
    "lists": "solveOrder",
    "tools": "paintMap mirrorMap",
    "attributes": "setAttr connectAttr disconnectAttr removeMultiInstance",
    "playblast": "playblast",
}
OF_ARRAYS = "createMesh createCurves animatePoints"  # for the Script Editor; an artist imports a file instead
FOR_SCRIPTS = """about error exactWorldBoundingBox filterExpand hide listHistory listSets move nClothCreate
nClothMakeCollide namespace namespaceInfo objectType pointPosition polyEvaluate polyListComponentConversion
refresh rotate scale sets showHidden undoInfo upAxis warning bakeResults spaceLocator cacheFile
internalVar workspace AbcExport parentConstraint pointConstraint
connectionInfo deleteAttr evalDeferred lockNode polyTriangulate"""
QUERIES = """attributeQuery crossings faces getAttr getMap getVertexGroup isDirty listAttr listConnections
listMaps listPresets listRelatives listVertexGroups ls nodeType objExists pluginInfo points unknownNode
isConnected objectCenter checkScene dgtimer events findKeyframe volume"""


@pytest.fixture
def editor(editor_with):
    return editor_with(menus)


def make_cloth(editor, name="sheet"):
    editor.session.run("polyPlane", name=name, sx=3, sy=3)
    return editor.session.run("nCloth", name)


def described():
    from dgsim.base.content import content_key

    return content_key(scene_document(current_scene()))


def test_every_command_is_in_a_menu_or_a_panel_or_is_a_query(editor):
    items = menus.commands_of(editor).items.values()
    reached = {name for item in items for name in (item.command, *item.also_runs)}
    for part, names in ELSEWHERE.items():
        place = Path(menus.__file__).parents[1] / part
        source = "".join(path.read_text() for path in ([place] if place.is_file() else place.glob("*.py")))
        assert [name for name in names.split() if f'"{name}"' not in source] == [], part
        reached |= set(names.split())
    others = {*QUERIES.split(), *OF_ARRAYS.split(), *FOR_SCRIPTS.split()}
    assert set(cmds.__all__) ^ (reached | others) == set(), "add a line to menus/table.py"


def test_with_nothing_selected_each_item_acts_or_says_what_to_select(editor):
    for path, item in menus.commands_of(editor).items.items():
        cmds.select(clear=True)
        editor.messages.clear()
        before = len(editor.session.script)
        editor.action(path).trigger()
        if dialog := shown(editor):
            dialog.close()
        elif len(editor.session.script) == before:
            assert editor.messages[-1].text.startswith((f"{item.title}: Select ", "Unload: There is no"))


MESHES, HEM = ("sheet", "other"), ("sheet.vtx[0:3]",)
SELECTIONS = {
    "Forces/Sew": MESHES[:1],
    "Constraints/Stitch": (*HEM, "sheet.vtx[12:15]"),
    "Constraints/Sew": (*HEM, "other.vtx[0:3]"),
    "Constraints/Attract to Matching Mesh": MESHES,
    **dict.fromkeys(["Constraints/Attach", "Constraints/Point to Surface"], (*HEM, "other")),
    "Constraints/Slide on Surface": (*HEM, "other"),
}


def test_every_force_and_constraint_is_one_undo_step_and_replays(editor):
    make_cloth(editor), make_cloth(editor, "other")
    items = menus.commands_of(editor).items.values()
    kinds = [item for item in items if item.path.startswith(("Forces", "Constraints")) and item.node]
    for item in kinds:
        editor.session.run("select", *SELECTIONS.get(item.path, HEM))
        before = cmds.ls(type=item.node)
        flags = {"maxDistance": 0.7} if item.node == "sySew" else {}
        menus.commands_of(editor).run(item, flags)
        assert len(cmds.ls(type=item.node)) == len(before) + 1, item.path
        editor.action("Edit/Undo").trigger()
        assert cmds.ls(type=item.node) == before
        editor.action("Edit/Redo").trigger()
    assert len(cmds.listConnections("nClothShape1.forces")) == sum("Forces" in item.path for item in kinds)
    assert "cmds.constrain('stitch', 'sheet.vtx[0:3]', 'sheet.vtx[12:15]')" in editor.session.script
    made = described()
    replay(editor)
    assert described() == made


def test_make_cloth_offers_cotton_and_options_are_kept(editor):
    dialog = pick(editor, "Create/Plane", options=True)
    confirm(dialog, width="<b>wide")
    assert dialog.isVisible() and dialog.error.text() == "Width cannot be '<b>wide'; give a number."
    confirm(dialog, width="-2")
    assert dialog.isVisible() and "width" in dialog.error.text() and not cmds.ls(type="mesh")
    confirm(dialog, width="2", subdivisionsWidth=1, subdivisionsHeight=1)
    pick(editor, "Create/Plane")
    assert np.ptp(cmds.points("pPlane2"), axis=0).tolist() == [2, 0, 1] and len(cmds.faces("pPlane2")) == 1
    confirm(pick(editor, "nCloth/Make Cloth"))
    assert cmds.getAttr("fabric1.density") == PRESETS["cotton"].density
    cmds.select("pPlane1")
    confirm(pick(editor, "nCloth/Make Cloth"), fabric="denim")
    assert cmds.getAttr("fabric2.density") == PRESETS["denim"].density
    assert not pick(editor, "nCloth/Make Cloth") and "not simulated yet" in editor.messages[-1].text
    cmds.undo()
    assert cmds.ls(type=("nCloth", "fabric")) == ["nClothShape1", "fabric1"]


def test_the_items_that_ask_do_what_was_asked(editor, tmp_path):
    body = make_cloth(editor)

    def do(item, selection="sheet", **texts):
        cmds.select(selection)
        editor.action(item).trigger()
        if dialog := shown(editor, OptionsDialog):
            confirm(dialog, **texts)
            assert not dialog.isVisible(), dialog.error.text()
        assert [told for told in editor.messages if told.level == "error"] == []

    do("Maps/Make Vertex Group", "sheet.vtx[0:3]", name="hem", weights=0.5)
    assert cmds.getVertexGroup("sheet", "hem").tolist() == [0.5] * 4 + [0] * 12
    do("Maps/From Vertex Group", attribute="friction")
    do("Maps/Convert to Per-Vertex")
    do("Maps/Save Maps", path=tmp_path / "m.dgmap")
    do("Maps/Remove Map"), do("Maps/Remove Vertex Group")
    assert cmds.listMaps(body) == cmds.listVertexGroups("sheet") == []
    do("Maps/Load Maps", path=tmp_path / "m.dgmap")
    assert cmds.listMaps(body) == ["friction"]
    do("nCloth/Fabric", preset="silk", density=0.5), do("nCloth/Start Frame", frame=4)
    assert [cmds.getAttr(p) for p in ("fabric1.density", "fabric1.shear", f"{body}.startFrame")] == [
        0.5,
        10,
        4,
    ]
    do("Edit/Add Attribute", longName="weight", defaultValue=3), do("Edit/Scene Units", time="30fps")
    assert cmds.getAttr("sheet.weight") == 3 and current_scene().settings.frame_rate == 30
    do("Create/Node", type="ramp"), do("Forces/Drag Field")
    do("Forces/Remove from Selected", ["dragField1", "sheet"])
    assert cmds.objExists("ramp1") and not cmds.listConnections(f"{body}.forces")
    do("Forces/Assign to Selected", ["dragField1", "sheet"])
    assert cmds.listConnections(f"{body}.forces") == ["dragField1"]
    do("Edit/Duplicate"), do("Edit/Group", "sheet1"), do("Edit/Freeze Transformations", "group1")
    assert cmds.ls("sheet1", long=True) == ["|group1|sheet1"]
    do("Edit/Ungroup", "group1")
    assert not cmds.objExists("group1")
    do("Create/Cube"), do("Create/Wrap", ["pCube1", "sheet"])
    assert cmds.ls(type="wrap")
    do("Create/Remove Wrap", "pCube1"), do("Edit/Delete History", "pCube1"), do("nCloth/Remove nCloth")
    assert not cmds.ls(type=("wrap", "polyCube", "nCloth"))
    do("Edit/Rename", name="towel")
    assert cmds.objExists("towel")


def test_a_pre_roll_is_made_in_a_dialog_and_removed(editor):
    body = cmds.polyCube(name="body")[0]
    cmds.polyCube(name="rest")
    cmds.animatePoints(body, [cmds.points(body) + np.array([x, 0, 0]) for x in (20, 20.1)])
    cmds.nRigid(body)
    make_cloth(editor)
    confirm(pick(editor, "nCloth/Pre-roll"), frames=8, restBody="rest")
    assert cmds.getAttr("nucleus1.startFrame") == 1 - 8 - 10
    assert abs(cmds.getAttr("nClothShape1.inputMesh").points[:, 0].mean() - 20) < 1
    pick(editor, "nCloth/Remove Pre-roll")
    assert cmds.getAttr("nucleus1.startFrame") == 1 and not cmds.ls(type="preRoll")


def test_a_plug_ins_force_comes_and_goes(editor, tmp_path):
    make_cloth(editor)
    (path := tmp_path / "treacle.py").write_text(
        "from dgsim.nodes.forces.damping import SyDamp\nclass Treacle(SyDamp, type_name='treacle'): 'Thick.'"
    )
    confirm(pick(editor, "Edit/Plug-ins/Load"), path=path)
    try:
        pick(editor, "Forces/Treacle")
        assert cmds.ls(type="treacle")
        cmds.undo()
    finally:
        cmds.unloadPlugin("treacle", force=True)
    editor.menu("Forces").aboutToShow.emit()
    assert not editor.action("Forces/Treacle").isVisible()


def test_mayas_shortcuts_work_except_while_typing(editor, qtbot):
    editor.action("Create/Cube").trigger()
    qtbot.keyClick(editor, "g")
    cmds.select("pCube1", "pCube2")
    qtbot.keyClick(editor, "p")
    assert cmds.listRelatives("pCube1", parent=True) == ["pCube2"]
    qtbot.keyClick(editor, "P", SHIFT)
    assert not cmds.listRelatives("pCube1", parent=True)
    qtbot.keyClick(editor, Qt.Key_Delete)
    for undo, redo in ((("z",), ("Z", SHIFT)), (("z", CTRL), ("y", CTRL))):
        qtbot.keyClick(editor, *undo)
        assert cmds.objExists("pCube1")
        qtbot.keyClick(editor, *redo)
        assert not cmds.objExists("pCube1")

    editor.setCentralWidget(line := QLineEdit())
    line.show()
    line.setFocus()
    before = list(editor.session.script)
    qtbot.keyClicks(line, "gpz")
    qtbot.keyClick(line, "Z", SHIFT)
    qtbot.keyClick(line, Qt.Key_Delete)
    qtbot.keyClick(line, "i", CTRL)
    assert line.text() == "gpzZ" and not shown(editor)
    qtbot.keyClick(line, "z", CTRL)
    assert line.text() != "gpzZ" and editor.session.script == before
    line.setText("entered")
    qtbot.keyClick(line, "z", CTRL)
    assert cmds.objExists("pCube1")


@pytest.fixture
def tall_box(tmp_path, scene):
    """180 along Z, and rising over frames 3 to 5."""
    cmds.polyCube(width=40, height=20, depth=180, name="box")
    cmds.exportGeometry("box", tmp_path / "box.obj", 1, 1)
    cmds.setKeyframe("box.tz", time=3, value=0), cmds.setKeyframe("box.tz", time=5, value=100)
    cmds.exportGeometry("box", tmp_path / "rise.pc2", 3, 5)
    cmds.file(new=True, force=True)
    return next(tmp_path.glob("box*.obj"))


def test_a_dropped_mesh_shows_its_size_as_units_are_chosen(tall_box, editor, qtbot):
    drop(editor, tall_box.with_name("rise.pc2"), tall_box)
    dialog = shown(editor)
    qtbot.waitUntil(dialog.ok_button.isEnabled)
    assert dialog.size_label.text() == "40 m wide, 20 m high, 180 m deep" and "large" in dialog.advice.text()
    assert dialog.contents_label.text() == "1 mesh, 8 points, 6 faces, 3 frames"
    fill(dialog, units="cm", upAxis="z")
    assert dialog.size_label.text() == "0.4 m wide, 1.8 m high, 0.2 m deep" and not dialog.advice.text()
    confirm(dialog)
    (mesh,) = cmds.ls(selection=True)
    assert np.ptp(cmds.points(mesh), axis=0) == pytest.approx([0.4, 1.8, 0.2])
    pick(editor, "nCloth/Make Collider")
    assert current_scene().time == cmds.getAttr("nucleus1.startFrame") == 3
    cmds.currentTime(cmds.playbackOptions(query=True, maxTime=True))
    assert current_scene().time == 5 and cmds.points(mesh)[:, 1].mean() == pytest.approx(1)


def test_a_bad_file_says_why_and_can_be_replaced(tall_box, editor, qtbot):
    (bad := tall_box.with_name("bad.obj")).write_text("v 0 0 0\nf 1 2 3\n")
    pick(editor, "File/Import")
    name_file(editor, bad)
    dialog = shown(editor)
    qtbot.waitUntil(dialog.error.isVisible)
    assert "bad.obj" in dialog.error.text() and not dialog.ok_button.isEnabled()
    dialog.show_values({"path": tall_box})
    qtbot.waitUntil(dialog.ok_button.isEnabled)
    assert not dialog.error.isVisible()


def test_export_waits_for_the_true_states_and_can_be_cancelled(editor, qtbot, tmp_path, monkeypatch):
    cmds.setAttr(f"{make_cloth(editor)}.isDynamic", False)
    cmds.setAttr("nucleus1.enable", False)  # the order of events needs no solver
    cmds.polyCube()
    requests, path = [], tmp_path / "out.pc2"
    monkeypatch.setattr(editor.player, "simulate_to", lambda *request: requests.append(request))
    confirm(pick(editor, "File/Export"), path=path, end=3)
    qtbot.waitUntil(lambda: shown(editor, QProgressDialog) is not None)
    qtbot.mouseClick(shown(editor).findChild(QPushButton), Qt.LeftButton)
    requests[0][1](True)
    assert not path.exists() and "Export was not done" in editor.messages[-1].text

    confirm(pick(editor, "File/Export"), path=path, end=3)
    assert requests[1][0] == 3 and not path.exists()
    requests[1][1](True)
    assert read_point_cache(path).samples.shape == (3, 16, 3)

    dialog = pick(editor, "File/Export")
    confirm(dialog, path=path, end=2, what="the")
    assert "exists" in dialog.error.text() and len(requests) == 2
    confirm(dialog)
    requests[2][1](True)
    assert read_point_cache(path).samples.shape == (2, 8, 3)


def test_export_offers_alembic_and_a_step(editor, tmp_path):
    pytest.importorskip("alembic3d")
    cmds.polyCube()
    dialog, path = pick(editor, "File/Export"), tmp_path / "out.abc"
    confirm(dialog, path=path, end=2, step=0)
    assert "step cannot be 0" in dialog.error.text()
    confirm(dialog, step=0.25)
    assert (summarize(path).frames, summarize(path).step) == (5, 0.25)


def test_a_command_that_reads_the_frame_waits_for_it(editor, monkeypatch):
    make_cloth(editor)
    cmds.currentTime(7)
    requests = []
    monkeypatch.setattr(editor.player, "simulate_to", lambda *request: requests.append(request))
    for path in ("nCloth/Initial State/Set From Current", "Edit/Delete"):
        editor.action(path).trigger()
        frame, then = requests.pop()
        then(False)
        assert frame == 7 and "was not done" in editor.messages[-1].text
    assert cmds.objExists("nClothShape1")
    cmds.select("sheet")
    editor.action("Edit/Delete").trigger()  # nothing is left to keep the simulated shape
    assert not requests and not cmds.objExists("sheet")


def test_the_import_dialog_offers_a_files_objects_and_takes(editor, qtbot, tmp_path):
    file = arm()
    file.shown(name="floor", scale=[9, 9, 9])
    drop(editor, file.save(tmp_path / "arm.glb"))
    qtbot.waitUntil(lambda: shown(editor) is not None)
    dialog = shown(editor)
    qtbot.waitUntil(dialog.ok_button.isEnabled)
    assert dialog.size_label.text().startswith("9 m wide") and dialog.fields["take"].isVisible()
    dialog.objects.item(1).setCheckState(Qt.Unchecked)
    dialog.show_values({"take": "slide", "step": 0.5})
    qtbot.waitUntil(dialog.ok_button.isEnabled)
    assert (
        dialog.size_label.text().startswith("1 m wide") and "1 mesh, 4 points" in dialog.contents_label.text()
    )
    confirm(dialog)
    assert cmds.ls(type="mesh") == ["sleeveShape"] and cmds.getAttr("pointCache1.sampleStep") == 0.5
    assert [cmds.playbackOptions(query=True, **{end: True}) for end in ("minTime", "maxTime")] == [24, 48]
