from types import SimpleNamespace

import pytest

pytest.importorskip("PySide6")

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit
from ui.row_driving import CTRL, LEFT, PLAIN, children, click, drag, item, items, point_of

from dgsim import cmds
from dgsim.graph import Float, Node
from dgsim.graph.schema import NODE_TYPES
from dgsim_ui import lists, outliner, viewport
from dgsim_ui.outliner.rows import NAME, SWITCH


@pytest.fixture
def panel(editor_with):
    cmds.polyCube(name="box", width=2, height=0.5, depth=1)
    cmds.polyPlane(name="sheet", subdivisionsX=2, subdivisionsY=2)
    cmds.setAttr(cmds.createNode("transform", name="group") + ".translateX", 3)
    cmds.select(clear=True)
    panel = editor_with(outliner, lists).panel("Outliner")
    panel.setFixedWidth(240)
    return panel


def selected(panel):
    panel.settle()
    return {row.text for row in panel.tree.selected_rows()}


def test_selection_goes_both_ways_and_adding_keeps_order_and_vertices(panel):
    click(panel, "sheet")
    click(panel, "box", modifier=CTRL)
    assert cmds.ls(selection=True) == ["sheet", "box"]
    cmds.select("boxShape")
    assert selected(panel) == {"box"}
    cmds.select("sheet.vtx[0:2]")
    click(panel, "box", modifier=CTRL)
    assert cmds.ls(selection=True) == ["sheet.vtx[0:2]", "box"]
    QTest.keyClick(panel.tree, Qt.Key.Key_Down)
    assert cmds.ls(selection=True) == ["sheet"]
    QTest.mouseClick(panel.tree.viewport(), LEFT, PLAIN, QPoint(50, 300))
    assert not cmds.ls(selection=True) and not selected(panel)


def test_renaming_and_a_name_that_is_refused(panel, qtbot):
    for old, typed in (("box", "crate"), ("crate", "123")):
        click(panel, old)
        QTest.keyClick(panel.tree, Qt.Key.Key_F2)
        (field,) = (it for it in panel.tree.findChildren(QLineEdit) if it.isVisible())
        QTest.keyClicks(field, typed)
        with qtbot.waitSignal(panel.tree.renamed):
            QTest.keyClick(field, Qt.Key.Key_Return)
        assert cmds.listRelatives("crate") == ["crateShape"] and items(panel, "crate")
    assert "'123' cannot name" in panel.note.text() and panel.note.textFormat() == Qt.TextFormat.PlainText


def test_hiding_showing_and_isolating(panel, monkeypatch):
    click(panel, "box")
    QTest.keyClick(panel.tree, Qt.Key.Key_H, CTRL)
    assert not cmds.getAttr("box.visibility") and item(panel, "box").row.is_dim
    QTest.keyClick(panel.tree, Qt.Key.Key_H, Qt.KeyboardModifier.ShiftModifier)
    assert cmds.getAttr("box.visibility")
    click(panel, "sheet", SWITCH)
    assert not cmds.getAttr("sheet.visibility") and cmds.ls(selection=True) == ["box"]
    view = SimpleNamespace(isolate=lambda nodes: setattr(view, "isolated", nodes))  # spares starting OpenGL
    monkeypatch.setattr(viewport, "of", lambda editor: view)
    QTest.keyClick(panel.tree, Qt.Key.Key_1, CTRL)
    assert list(map(str, view.isolated)) == ["box"]
    QTest.keyClick(panel.tree, Qt.Key.Key_1, CTRL)
    cmds.select(clear=True)
    QTest.keyClick(panel.tree, Qt.Key.Key_1, CTRL)
    assert view.isolated is None and not panel.editor.action("Display/Isolate Selection").isChecked()


def test_dragging_parents_in_place_and_never_under_itself(panel):
    view, before = panel.tree.viewport(), cmds.points("box")
    drag(view, point_of(panel, "box"), point_of(panel, "group"), Qt.MouseButton.MiddleButton)
    assert children(panel, "group") == ["box"] and (cmds.points("box") == before).all()
    drag(view, point_of(panel, "group"), point_of(panel, "box"))
    assert cmds.ls("box", long=True) == ["|group|box"] and not panel.editor.messages
    drag(view, point_of(panel, "box"), QPoint(50, 300))
    assert cmds.ls("box", long=True) == ["|box"]


def test_the_filter_keeps_matches_and_what_is_above_them(panel):
    cmds.parent("sheet", "group")
    QTest.keyClicks(panel.filter, "SHE")
    assert [it.text(0) for it in panel.tree.by_key.values() if not it.isHidden()] == ["group", "sheet"]


def test_sizes_are_in_metres_as_the_physics_has_them(panel):
    cmds.setAttr("box.scaleX", 3)
    assert item(panel, "box").detail == "6.00 m"
    cmds.currentUnit(linear="cm")
    assert "0.06 × 0.005 × 0.01 m" in item(panel, "box").toolTip(NAME)
    cmds.nRigid("box")
    cmds.setAttr("nucleus1.spaceScale", 0.1)
    assert item(panel, "box").detail == "0.60 m"


def test_a_plain_mesh_is_measured_as_the_bodies_are_unless_their_nuclei_disagree(panel):
    cmds.polyCube(name="floor", width=4)
    cmds.nRigid("box")
    cmds.setAttr("nucleus1.spaceScale", 0.1)
    assert [item(panel, name).detail for name in ("box", "floor")] == ["0.20 m", "0.40 m"]
    cmds.createNode("nucleus")
    assert [item(panel, name).detail for name in ("box", "floor")] == ["0.20 m", "4.00 m"]


def test_a_failed_compute_marks_its_own_node_until_it_is_put_right(panel, qtbot, request):
    class Divider(Node, type_name="divider"):
        by = Float("b")
        result = Float("r", affected_by=[by])

        def compute(self, plug, context):
            return 1 / context[self.by]

    request.addfinalizer(lambda: NODE_TYPES.pop("divider"))
    cmds.connectAttr(cmds.createNode("divider") + ".result", "box.translateY")
    qtbot.waitUntil(lambda: "ZeroDivisionError" in panel.note.text())
    assert item(panel, "divider1").mark.level == "error" and item(panel, "box").mark is None
    cmds.setAttr("divider1.by", 2)
    assert not items(panel, "divider1") and panel.note.isHidden()


def test_behind_another_tab_it_waits_and_then_catches_up(panel, qtbot):
    panel.editor.show_panel("Lists")
    qtbot.waitUntil(panel.visibleRegion().isEmpty)
    cmds.file(new=True, force=True)
    cmds.polySphere(name="ball")
    assert not items(panel, "ball")
    panel.editor.show_panel("Outliner")
    qtbot.waitUntil(lambda: [it.text(0) for it in panel.tree.by_key.values()] == ["ball"])


def test_a_selected_row_is_highlighted_behind_its_size(panel):
    click(panel, "box")
    panel.settle()
    row, picture = panel.tree.visualRect(panel.tree.currentIndex()), panel.tree.viewport().grab().toImage()
    assert item(panel, "box").detail
    assert picture.pixel(row.right() - 5, row.top() + 1) == picture.pixel(row.left() + 30, row.top() + 1)


def test_the_isolate_button_follows_the_viewport(editor_with):
    cmds.polyCube(name="box")
    editor = editor_with(viewport, outliner)
    button = editor.action("Display/Isolate Selection")
    button.trigger()
    assert button.isChecked()
    viewport.of(editor).isolate(None)
    assert not button.isChecked()
