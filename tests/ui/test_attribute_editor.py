from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QPalette
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog, QLabel, QToolButton, QToolTip

import dgsim
from dgsim import cmds
from dgsim.graph import Compound, Float, String
from dgsim_ui import attributes, theme
from dgsim_ui.attributes.entries import attributes_in

LEFT, ENTER = Qt.MouseButton.LeftButton, Qt.Key.Key_Return


class Artist:
    """Works the panel with the mouse and the keys."""

    def __init__(self, editor, qtbot):
        self.editor, self.session, self.bot = editor, editor.session, qtbot
        self.panel = editor.panel("Attribute Editor")

    def run(self, command, *arguments, **flags):
        result = self.session.run(command, *arguments, **flags)
        self.settle()
        return result

    def settle(self):
        self.session.announce()
        if (page := self.panel.page) and not page.is_built:
            page.setUpdatesEnabled(False)  # painted once, at the end
            while not page.is_built:
                QApplication.processEvents()
            page.setUpdatesEnabled(True)
        QApplication.processEvents()

    def row(self, name):
        row = self.panel.row(name)
        self.settle()
        return row

    def cloth(self, name="sheet"):
        cloth = self.run("nCloth", self.run("polyPlane", name=name, sx=2, sy=2)[0])
        self.run("select", name)
        return dgsim.node(cloth)

    def click(self, widget, place=None):
        self.bot.mouseClick(widget, LEFT, pos=place or QPoint(7, widget.height() // 2))
        self.settle()

    def type(self, field, text):
        self.click(field)
        self.bot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        self.bot.keyClicks(field, text)
        self.bot.keyClick(field, ENTER)
        self.settle()

    def choose(self, combo, label):
        self.click(combo)
        combo.view().setCurrentIndex(combo.model().index(combo.findText(label), 0))
        self.bot.keyClick(combo.view(), ENTER)
        self.settle()

    def pick(self, text):
        """From the menu that is open."""
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text().startswith(text))
        assert action.isEnabled()
        self.click(menu, menu.actionGeometry(action).center())

    def right_click(self, widget, text):
        place = QPoint(8, 8)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, widget.mapToGlobal(place))
        QApplication.sendEvent(widget, event)
        self.pick(text)

    def menu(self, title, text):
        self.click(self.panel.findChild(QToolButton, title))
        self.pick(text)

    def tabs(self):
        return [self.panel.tabs.tabText(index) for index in range(self.panel.tabs.count())]

    def listed(self):
        return {row.name for row in self.panel.page.rows if row.isVisible()}


@pytest.fixture
def artist(editor_with, qtbot):
    editor = editor_with(attributes)
    editor.player.set_simulating(False)
    return Artist(editor, qtbot)


def ground(field):
    return field.palette().color(QPalette.ColorRole.Base).name()


def test_every_node_type_opens_with_a_row_for_every_attribute(artist):
    cmds.loadPlugin(str(Path(__file__).parents[2] / "examples" / "ripple.py"))
    try:
        kinds = [kind for kind in dgsim.node_types() if not kind.abstract]
        assert {"ripple", "nCloth", "nucleus"} <= {kind.type_name for kind in kinds}
        nodes = [
            dgsim.node("time1") if kind.singleton else dgsim.node(cmds.createNode(kind.type_name))
            for kind in kinds
        ]
        extra = dgsim.create_node("transform")
        for kind in ("double", "long", "bool", "time", "message", "matrix"):
            cmds.addAttr(extra, ln=f"a_{kind}", at=kind)
        for kind in ("string", "doubleArray", "Int32Array", "vectorArray", "mesh"):
            cmds.addAttr(extra, ln=f"a_{kind}", dt=kind)
        cmds.addAttr(extra, ln="a_enum", at="enum", enumName="low:high")
        parts = [Float("pw", name="weight"), String("pn", name="note")]
        extra.add_attribute(Compound("prs", name="pairs", children=parts, array=True))
        extra["pairs[3]"] = 1, "one"
        artist.session.inspect_requested.emit(extra)
        artist.menu("Show", "Attributes with No Effect")
        for node in [*nodes, extra]:
            artist.session.inspect_requested.emit(node)
            artist.panel.set_all_open(True)
            artist.settle()
            page = artist.panel.page
            rows = {entry: row for section in page.sections.values() for entry, row in section.rows.items()}
            shown = {
                part.name for entry, row in rows.items() if row.isVisible() for part in attributes_in(entry)
            }
            roots = [*node.schema.roots, *node.dynamic_attributes]
            assert shown == {part.name for root in roots if not root.hidden for part in root.walk()}, node
            assert all(row.label for row in rows.values())
            assert page.widget().width() <= page.viewport().width(), node
        assert [row.field.text() for row in artist.row("pairs").inner_rows[0].inner_rows] == ["1", "one"]
    finally:
        cmds.unloadPlugin("ripple", force=True)


def test_tabs_follow_the_selection_and_only_open_sections_are_built(artist):
    cloth = artist.cloth()
    artist.run("fabric", cloth, "silk")
    wind = artist.run("force", "syWind", cloth)
    artist.run("select", "sheet")
    assert artist.panel.node is cloth
    assert artist.tabs()[:5] == ["sheet", "outputCloth1", cloth.name, "fabric1", "nucleus1"]
    assert wind in artist.tabs()
    air = artist.panel.page.sections["Air"]
    assert not air.rows
    artist.click(air.header)
    assert "lift" in artist.listed()
    artist.click(artist.panel.tabs, artist.panel.tabs.tabRect(0).center())
    assert artist.panel.node is dgsim.node("sheet")
    artist.type(artist.panel.name, "cape")
    assert artist.tabs()[0] == "cape" and cmds.objExists("cape")
    artist.run("select", "time1")
    artist.type(artist.panel.name, "clock")
    assert "cannot be renamed" in artist.panel.problem.text() and artist.panel.name.text() == "time1"
    artist.run("select", "cape")
    artist.click(artist.panel.hold)
    artist.run("select", "nucleus1")
    assert artist.panel.node.name == "cape"
    artist.run("file", new=True, force=True)
    assert artist.panel.page is None


def test_edits_reach_the_scene_and_their_echo_makes_it_again(artist):
    cloth = artist.cloth()
    artist.type(artist.row("friction").field, "0.25")
    artist.type(artist.row("friction").field, "*=3")
    artist.click(artist.row("selfCollide").field)
    artist.choose(artist.row("collisionFlag").field, "Edge")
    artist.type(artist.row("localWind").fields[2], "-4")
    artist.type(artist.row("collisionGroup").field, "<b>coats</b>")
    assert artist.row("thickness").field.unit == "m"
    wanted = {"friction": 0.75, "selfCollide": False, "collisionFlag": 2, "localWind": (0, 0, -4)}
    wanted["collisionGroup"] = "<b>coats</b>"
    assert {name: cloth[name].get() for name in wanted} == wanted
    name, script = cloth.name, "\n".join(artist.session.script)
    cmds.file(new=True, force=True)
    exec(script, {})
    assert {it: dgsim.node(name)[it].get() for it in wanted} == wanted


def test_a_slider_drag_is_live_and_one_undo_step(artist, qtbot):
    cloth = artist.cloth()
    row, lines = artist.row("stretchResistance"), len(artist.session.script)
    slider = row.slider
    assert slider.range == (0, 200)
    qtbot.mousePress(slider, LEFT, pos=QPoint(slider.width() // 2, 10))
    assert cloth["stretchResistance"].get() == pytest.approx(100, abs=3)
    qtbot.mouseMove(slider, QPoint(slider.width() + 20, 10))
    qtbot.mouseRelease(slider, LEFT)
    assert artist.session.script[lines:] == [f"cmds.setAttr('{cloth}.stretchResistance', 200.0)"]
    artist.run("undo")
    assert (cloth["stretchResistance"].get(), row.field.text()) == (20, "20")
    artist.type(row.field, "500")
    assert slider.range == (0, 1000)
    artist.type(row.field, "0.03")
    assert slider.range == (0, 0.1)


@pytest.mark.parametrize(
    ("typed", "told"), [("-1", "0 or more"), ("<b>x", "'<b>x' is not"), ("nan", "finite")]
)
def test_a_bad_value_is_told_at_its_field_and_changes_nothing(artist, qtbot, typed, told):
    cloth = artist.cloth()
    row, lines = artist.row("friction"), len(artist.session.script)
    artist.type(row.field, typed)
    note = row.findChild(QLabel)
    assert told in note.text() and note.isVisible() and note.textFormat() == Qt.TextFormat.PlainText
    assert (row.field.text(), cloth["friction"].is_set, len(artist.session.script)) == (typed, False, lines)
    qtbot.keyClick(row.field, Qt.Key.Key_Escape)
    assert float(row.field.text()) == cloth["friction"].get() and not note.isVisible()


def test_a_failed_compute_is_told_at_its_node_and_at_what_it_drives(artist, qtbot, tmp_path):
    image, ball = artist.run("createNode", "file"), artist.run("createNode", "transform")
    artist.run("setAttr", f"{image}.fileTextureName", tmp_path / "gone.png")
    artist.run("connectAttr", f"{image}.outAlpha", f"{ball}.tx")
    assert "gone.png" in artist.row("translate").message
    artist.right_click(artist.row("translate").fields[0], "Go to Source")
    assert artist.panel.node.name == image and ball in artist.tabs()
    qtbot.waitUntil(lambda: "gone.png" in artist.panel.problem.text())


def test_keys_connections_and_locks_have_their_colours_and_menu_items(artist):
    cloth = artist.cloth()
    row, plotted = artist.row("bounce"), []
    artist.session.plot_requested.connect(plotted.append)
    artist.right_click(row.field, "Set Key")
    assert ground(row.field) == theme.KEYED_NOW
    artist.run("currentTime", -9)
    assert ground(row.field) == theme.KEYED
    artist.type(row.field, "0.5")
    assert row.field.text() == "0.5"
    artist.right_click(row, "Set Key")
    artist.run("currentTime", -4)
    assert float(row.field.text()) == pytest.approx(0.25)
    artist.right_click(row.slider, "Plot")
    assert plotted == [cloth["bounce"]]
    artist.run("currentTime", 1)
    artist.right_click(row, "Delete Key")
    assert row.field.text() == "0.5"
    artist.right_click(row, "Break Connection")
    assert not cmds.ls(type="animCurve") and ground(row.field) == theme.FIELD and row.is_changed
    artist.right_click(row, "Lock")
    assert cloth["bounce"].locked and ground(row.field) == theme.LOCKED and row.field.isReadOnly()
    artist.right_click(row, "Unlock")
    artist.right_click(row, "Reset")
    assert cloth["bounce"].get() == 0 and not row.is_changed
    artist.run("connectAttr", "sheet.tx", cloth["bounce"])
    assert ground(row.field) == theme.CONNECTED and row.field.isReadOnly()


def test_several_nodes_are_edited_together_or_not_at_all(artist):
    first, second = artist.cloth("a"), artist.cloth("b")
    artist.run("setAttr", first["damp"], 1)
    artist.run("select", "a", "b")
    row = artist.row("damp")
    assert artist.panel.nodes == [second, first]
    assert (row.field.text(), row.field.placeholderText()) == ("", "mixed")
    artist.type(row.field, "+=2")
    assert (first["damp"].get(), second["damp"].get()) == (3, 2)
    artist.run("undo")
    artist.run("setAttr", first["damp"], lock=True)
    artist.type(row.field, "5")
    assert (first["damp"].get(), second["damp"].get()) == (1, 0) and "locked" in row.message


def test_what_is_being_typed_goes_to_the_node_that_it_was_meant_for(artist, qtbot):
    first, second = artist.cloth("a"), artist.cloth("b")
    field = artist.row("damp").field
    artist.click(field)
    field.selectAll()
    qtbot.keyClicks(field, "7")
    artist.run("select", "a")
    assert (first["damp"].get(), second["damp"].get(), field.text()) == (0, 7, "0")


def test_search_names_tooltips_and_what_does_not_apply(artist, qtbot):
    artist.cloth()
    artist.run("select", "nucleus1")
    row = artist.row("planeFriction")
    assert row.label == "Plane Friction" and not row.field.isEnabled()
    QApplication.sendEvent(row, QHelpEvent(QEvent.Type.ToolTip, QPoint(9, 9), row.mapToGlobal(QPoint(9, 9))))
    assert "averaged with the cloth" in QToolTip.text() and "while usePlane is on" in QToolTip.text()
    artist.menu("Show", "Hide Greyed")
    assert "planeFriction" not in artist.listed()
    artist.click(artist.row("usePlane").field)
    assert row.isVisible() and row.field.isEnabled()
    artist.menu("Show", "Short Names")
    assert row.label == row.attribute.short
    artist.type(artist.panel.search, "sub steps")
    assert artist.listed() == {"subSteps", "maxSubSteps", "substepsTaken"}
    artist.panel.search.clear()
    artist.menu("Show", "Only Changed")
    assert artist.listed() == {"usePlane", "currentTime"}
    artist.menu("Show", "Only Changed")
    artist.run("select", artist.run("nRigid", artist.run("polyCube")[0]))
    artist.type(artist.panel.search, "point mass")
    assert not artist.listed()
    artist.menu("Show", "Attributes with No Effect")
    inert = artist.row("pointMass")
    assert not inert.isEnabled() and inert.attribute.inert in inert.findChild(QLabel).text()


def test_a_map_is_one_row(artist):
    cloth = artist.cloth()
    row, asked = artist.row("bendMapType"), []
    assert row is artist.row("bendPerVertex") and row.kind.currentText() == "None"
    artist.session.paint_requested.connect(lambda *request: asked.append(request))
    artist.click(row.paint)
    assert asked == [(cloth, "bend")]
    artist.run("setMap", cloth, "bend", np.linspace(0, 2, 9))
    assert (row.kind.currentText(), row.source.text()) == ("Per-vertex", "0 to 2")
    artist.choose(row.kind, "Texture")
    artist.pick("New Checker")
    assert (row.kind.currentText(), cloth["bendMap"].source.node.type_name) == ("Texture", "checker")
    artist.choose(row.kind, "None")
    assert cmds.getMap(cloth, "bend") is None
    artist.choose(row.kind, "Per-vertex")
    assert cmds.getMap(cloth, "bend").max() == 2


def test_arrays_are_added_to_paged_and_edited(artist, qtbot):
    cloth = artist.cloth()
    artist.run("setAttr", cloth["forceField"], 1)
    row = artist.row("fieldScale")
    for _ in range(2):
        artist.click(row.findChild(QToolButton, "add"))
    artist.type(row.inner_rows[1].inner_rows[1].field, "0.5")
    artist.click(row.inner_rows[0].findChild(QToolButton, "remove"))
    assert cloth["fieldScale"].get() == row.picture.entries == {1: (0, 0.5, 0)}
    artist.right_click(row, "Reset")
    assert not cloth["fieldScale"].indices

    pin = dgsim.node(artist.run("pin", cloth, [0]))
    artist.run("setAttr", pin["vertexGroups"], [f"g{index}" for index in range(20)])
    artist.run("select", pin)
    groups, vertices = artist.row("vertexGroups"), artist.row("vertices")
    artist.click(groups.later)
    assert (groups.count.text(), groups.inner_rows[0].field.text()) == ("9–16 of 20", "g8")
    artist.type(vertices.field, "1, 3:5")
    assert pin["vertices"].get().tolist() == [1, 3, 4, 5]
    artist.click(vertices.findChild(QToolButton, "edit"))
    dialog = vertices.findChild(QDialog)
    qtbot.keyClicks(dialog.text, "0.5 ")
    artist.click(dialog.buttons.buttons()[0])
    assert "whole numbers" in dialog.problem.text()
    dialog.text.setPlainText("2\n8")
    artist.click(dialog.buttons.buttons()[0])
    assert pin["vertices"].get().tolist() == [2, 8]


def test_presets_are_saved_and_applied(artist, qtbot, monkeypatch, tmp_path):
    monkeypatch.setenv("DGSIM_PRESET_PATH", str(tmp_path))
    first, second = artist.cloth("a"), artist.cloth("b")
    artist.type(artist.row("damp").field, "3")
    artist.menu("Presets", "Save Preset")
    dialog = artist.panel.findChild(QInputDialog)
    dialog.setTextValue("calm")
    qtbot.keyClick(dialog, ENTER)
    artist.run("select", "a")
    artist.menu("Presets", "Calm")
    assert first["damp"].get() == second["damp"].get() == 3


def test_a_hidden_panel_rests_and_catches_up(artist, qtbot):
    cloth = artist.cloth()
    field = artist.row("damp").field
    artist.panel.parent().close()
    artist.run("setAttr", cloth["damp"], 4)
    assert field.text() == "0"
    qtbot.keyClick(artist.editor, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    artist.settle()
    assert field.isVisible() and field.text() == "4"
    artist.editor.add_dock("Other", QLabel, "right").raise_()
    artist.settle()
    artist.editor.show_panel("Other")
    artist.run("setAttr", cloth["damp"], 5)
    assert field.text() == "4"
    artist.editor.show_panel("Attribute Editor")
    qtbot.waitUntil(lambda: field.text() == "5")


def offered(row):
    model = row.completer.completionModel()
    return [model.index(number, 0).data() for number in range(model.rowCount())]


def test_a_shared_map_offers_the_groups_that_all_its_meshes_have(artist):
    first, second = artist.cloth("first"), artist.cloth("second")
    for mesh, groups in (
        ("first", ["hem", "Left hem", "collar", "cuff"]),
        ("second", ["hem", "Left hem", "cuff"]),
    ):
        for group in groups:
            artist.run("setVertexGroup", mesh, group, [0])
    artist.run("setMap", first, "bend", vertexGroup="collar")
    artist.run("connectAttr", "deformableMap1.value", second["bendMap"])
    artist.run("select", "deformableMap1")
    row = artist.row("vertexGroup")
    assert row.message == "deformableMap1 names the vertex group 'collar', which second lacks."

    row.findChild(QToolButton, "choose").click()
    assert offered(row) == ["Left hem", "cuff", "hem"]
    row.completer.popup().hide()
    row.field.selectAll()
    artist.bot.keyClicks(row.field, "HE")
    assert offered(row) == ["Left hem", "hem"]
    popup = row.completer.popup()
    artist.click(popup.viewport(), popup.visualRect(popup.model().index(0, 0)).center())
    assert cmds.getAttr("deformableMap1.vertexGroup") == "Left hem"
    assert not row.message


def test_a_cloth_offers_its_colour_sets_and_its_custom_proxys_groups(artist):
    coarse = artist.run("polyPlane", name="coarse", sx=2, sy=2)[0]
    artist.run(
        "createMesh",
        cmds.points(coarse),
        cmds.faces(coarse),
        name="cape",
        colorSets={"paint": np.ones((9, 4))},
    )
    artist.run("setVertexGroup", coarse, "neck", [0])
    artist.run("setSimulationMesh", artist.run("nCloth", "cape"), coarse)
    artist.run("select", "cape")
    for attribute, name in (("inverseMassColorSet", "paint"), ("pinGroup", "neck")):
        row = artist.row(attribute)
        row.findChild(QToolButton, "choose").click()
        assert offered(row) == [name]
        artist.bot.keyClick(row.completer.popup(), Qt.Key.Key_Down)
        artist.bot.keyClick(row.completer.popup(), ENTER)
        artist.settle()
        assert (cmds.getAttr(f"nClothShape1.{attribute}"), row.message) == (name, "")


def test_strands_take_a_preset_and_a_target_from_their_rows(artist):
    artist.run("polySphere", name="head")
    body = dgsim.node(artist.run("nStrands", artist.run("createCurves", [[(0, 1, 0), (0, 2, 0), (0, 3, 0)]])))
    assert artist.row("materialPreset").field.currentText() == "Rope"
    artist.choose(artist.row("materialPreset").field, "Cable")
    assert artist.row("density").field.text() == "2500"
    artist.type(artist.row("density").field, "900")
    assert artist.row("materialPreset").field.currentText() == "Custom"

    assert not artist.row("attachmentMode").isEnabled()
    artist.click(artist.row("attachTo").chooser)
    artist.pick("head")
    assert body["attachTo"].source.node.name == "headShape" and artist.row("attachmentMode").isEnabled()
    artist.click(artist.row("attachTo").chooser)
    artist.pick("None")
    assert not body["attachTo"].source and not artist.row("attachmentMode").isEnabled()
