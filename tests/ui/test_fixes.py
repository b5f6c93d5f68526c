import numpy as np
import pytest

pytest.importorskip("PySide6")
from nodes.nucleus.cloth_scenes import afresh, at, grid
from ui.menu_driving import confirm, pick, replay

from dgsim import cmds
from dgsim_ui import menus, tools, viewport


@pytest.fixture
def editor(editor_with, tmp_path):
    editor = editor_with(menus, viewport, tools)
    run = editor.session.run
    run("polyPlane", name="sheet", sx=4, sy=4)
    run("pin", run("nCloth", "sheet"), [0, 4])
    run("nRigid", run("polyCube", name="box", width=0.2, height=0.2, depth=0.2)[0])
    run("setAttr", "box.translateY", -2)
    cmds.exportGeometry("sheet", tmp_path / "old.pc2", 1, 6)
    return editor


def test_each_fix_is_one_undo_step_from_its_menu_and_replays(editor, tmp_path, qtbot):
    path, old = tmp_path / "old.pc2", at(3)
    editor.session.run("setAttr", "nucleus1.gravity", 3)
    for title, selection, fields, kind in [
        ("Import Take", [], {"path": path}, "takeGroup"),
        ("Compare With Take", [], {"path": path, "spacing": 2}, "takeGroup"),
        ("Play Cache as Collider", ["sheet"], {"path": path}, "take"),
        ("Remove Take", ["sheet"], {}, "take"),
        ("New Take From Cache", [], {"path": path, "frame": 3}, "take"),
        ("Blend Shape", ["old_sheet", "sheet"], {}, "blendShape"),
        ("Blend Shape Before Solver", ["old_sheet", "sheet"], {}, "blendShape"),
        ("Sculpt at This Frame", ["old_sheet", "sheet"], {}, "blendShape"),
        ("Smooth", ["sheet"], {}, "smooth"),
        ("Push Out", ["sheet"], {}, "pushOut"),
        ("Stop Comparing", [], {}, "takeGroup"),
    ]:
        cmds.select(selection) if selection else cmds.select(clear=True)
        before = cmds.ls(type=kind)
        dialog = pick(editor, f"Fixes/{title}")
        if fields:
            confirm(dialog, **fields)
        qtbot.waitUntil(lambda kind=kind, before=before: cmds.ls(type=kind) != before, timeout=120_000)
        editor.action("Edit/Undo").trigger()
        assert cmds.ls(type=kind) == before
        editor.action("Edit/Redo").trigger()
    cmds.select("sheet", "old_sheet")
    pick(editor, "Fixes/Attract to Target")
    assert cmds.listConnections("nClothShape1.attractMesh") == ["old_sheet"]
    fixed = at(6)
    replay(editor)
    assert at(3).tobytes() == old.tobytes() and at(6).tobytes() == fixed.tobytes()


def test_the_brush_paints_a_blend_and_the_viewport_shows_the_result(editor):
    points = cmds.points("sheet")
    cmds.blendShape(cmds.createMesh(points + 1, grid(5)[1], name="sculpt"), "sheet", weight=(0, 1))
    cmds.smooth("sheet", 0)
    cmds.select("sheet.vtx[0:4]")
    toolbox = tools.of(editor)
    choices = {label: choice for label, *choice in toolbox.choices()}
    assert {"blendShape1: baseWeights", "smooth1: weights", "Target Attract"} < set(choices)
    toolbox.paint(*choices["blendShape1: sculpt"])
    toolbox.options.set("value", 0.0)
    toolbox.map.flood()
    assert editor.session.script[-1].startswith("cmds.paintMap('blendShape1', 'sculpt', 'replace', 0")
    (drawn,) = (it for it in viewport.of(editor).drawn if it.is_cloth)
    assert drawn.mesh.points - points == pytest.approx(np.outer(np.arange(25) > 4, (1, 1, 1)), abs=1e-6)


def test_a_compared_take_is_drawn_aside_in_step(editor, tmp_path):
    cmds.compareTakes(tmp_path / "old.pc2", spacing=3)
    for frame in (2, 5):
        live = at(frame)
        taken = [it for it in viewport.of(editor).drawn if it.take]
        assert len(taken) == 2 and taken[0].mesh.points == pytest.approx(np.add(live, (3, 0, 0)), abs=1e-6)


def test_the_editors_solver_goes_on_from_a_take_as_a_script_does(editor, tmp_path, qtbot):
    editor.session.run("smooth", "sheet")
    editor.session.run("newTake", tmp_path / "old.pc2", 3)
    editor.session.run("currentTime", 5)
    view, reached = viewport.of(editor), []
    editor.player.simulate_to(5, reached.append)
    qtbot.waitUntil(lambda: reached == [True] and view.display.contents.is_final, timeout=120_000)
    (drawn,) = (it for it in view.drawn if it.is_cloth)
    assert drawn.mesh.points.tobytes() == afresh(5).tobytes()
