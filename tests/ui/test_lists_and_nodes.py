import itertools

import pytest

pytest.importorskip("PySide6")

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from ui.row_driving import LEFT, PLAIN, children, click, drag, item, items, point_of

import dgsim
from dgsim import cmds
from dgsim.graph import Float, Node
from dgsim.graph.schema import NODE_TYPES
from dgsim_ui import lists, menus, node_graph, outliner
from dgsim_ui.node_graph.items import Port
from dgsim_ui.node_graph.layout import arrange
from dgsim_ui.outliner.rows import SWITCH
from dgsim_ui.player import Figures

EMPTY = QPoint(3, 3)  # in the margin round the boxes


def build_shot():
    cmds.polyPlane(name="flag", subdivisionsX=2, subdivisionsY=2)
    cmds.polyCube(name="pole")
    cmds.nCloth("flag")
    cmds.fabric("flag", "silk")
    cmds.setVertexGroup("flag", "hem", [0, 1])
    cmds.pin("flag", [8])
    cmds.force("syWind", "flag")
    cmds.force("syDamp", "flag")
    cmds.constrain("attach", "flag.group[hem]", "pole")
    cmds.constrain("stitch", "flag.vtx[3]", "flag.vtx[5]")
    cmds.setMap("flag", "bend", 0.5)
    cmds.setMap("flag", "mass", vertexGroup="hem")
    cmds.select(clear=True)


@pytest.fixture
def views(editor_with, qtbot):
    """The Lists and the Node Editor, both in sight."""
    build_shot()
    editor = editor_with(menus, lists, node_graph)
    editor.resize(1600, 1300)
    rows, nodes = editor.show_panel("Lists"), editor.show_panel("Node Editor")
    rows.setMinimumHeight(450)
    nodes.setMinimumHeight(700)
    qtbot.waitUntil(lambda: nodes.canvas.height() > 600 and nodes.canvas.width() > 1200)
    return rows, nodes


def port(nodes, name, is_output):
    nodes.settle()
    node, _, plug = name.partition(".")
    node = dgsim.node(node)
    wanted = Port(node, node[plug] if plug else None, is_output)
    assert wanted in nodes.board.boxes[node].ports
    return nodes.canvas.point_of(wanted)


def heading(nodes, name):
    return (port(nodes, name, False) + port(nodes, name, True)) / 2


def wires(nodes):
    nodes.settle()
    return {(str(source), str(end)) for source, end in nodes.board.wires}


def choose(nodes, typed):
    assert nodes.picker.isVisible()
    QTest.keyClicks(nodes.picker.search, typed)
    QTest.keyClick(nodes.picker.search, Qt.Key.Key_Return)


def connections():
    return {(str(plug.source), str(plug)) for node in dgsim.current_scene().nodes for plug in node.incoming()}


def test_both_views_show_the_whole_graph(views):
    rows, nodes = views
    assert children(rows, "flag") == ["fabric1", "Pins", "Forces", "Constraints", "Maps"]
    assert children(rows, "Constraints") == ["attach1", "stitch1"]
    assert item(rows, "fabric1").detail == "silk"
    assert wires(nodes) == connections()
    boxes = nodes.board.boxes
    assert len(boxes[dgsim.node("nClothShape1")].ports) < 20
    pairs = itertools.combinations(boxes.values(), 2)
    assert not any(a.sceneBoundingRect().intersects(b.sceneBoundingRect()) for a, b in pairs)
    flow = [boxes[dgsim.node(name)].x() for name in ("polyPlane1", "flagShape", "nClothShape1", "nucleus1")]
    assert flow == sorted(set(flow))


def test_edits_in_the_lists_show_in_the_nodes_and_replay(views):
    rows, nodes = views
    drag(rows.tree.viewport(), point_of(rows, "stitch1"), point_of(rows, "attach1") - QPoint(0, 5))
    assert ("stitch1.evalCurrent[0]", "nucleus1.inputCurrent[0]") in wires(nodes)
    click(rows, "syWind1")
    QTest.mouseClick(rows.bar.widgetForAction(rows.down), LEFT)
    assert children(rows, "Forces") == ["syDamp1", "syWind1"] and not rows.down.isEnabled()
    assert ("syWind1.outForce[0]", "nClothShape1.forces[1]") in wires(nodes)
    assert nodes.board.boxes[dgsim.node("syWind1")].is_chosen

    QTest.mouseClick(rows.add_button, LEFT)
    forces = rows.editor.menu("Forces")
    assert forces.menuAction() in rows.add_menu.actions() and cmds.ls(selection=True) == ["nClothShape1"]
    rows.add_menu.close()
    rows.editor.action("Forces/Gravity").trigger()
    assert children(rows, "Forces")[-1] == "syGravity1"
    for name in ("syDamp1", "mass", "pin1"):
        click(rows, name)
        QTest.keyClick(rows.tree, Qt.Key.Key_Delete)
        assert not items(rows, name)
    made = connections()
    assert wires(nodes) == made and not cmds.ls("syDamp1", "pin1", "deformableMap1")

    script = "\n".join(rows.session.script)
    cmds.file(new=True, force=True)
    build_shot()
    exec(script, {})
    assert connections() == made == wires(nodes)


def test_every_switch_turns_off_and_back_to_what_it_was(views):
    rows, _ = views
    plugs = {
        "nucleus1": "nucleus1.enable",
        "flag": "nClothShape1.isDynamic",
        "pin1": "pin1.active",
        "syWind1": "syWind1.active",
        "attach1": "attach1.active",
        "bend": "nClothShape1.bendMapType",
        "mass": "nClothShape1.massMapType",
    }
    for name, plug in plugs.items():
        before = cmds.getAttr(plug)
        click(rows, name, SWITCH)
        assert not cmds.getAttr(plug) and item(rows, name).row.is_dim
        click(rows, name, SWITCH)
        assert cmds.getAttr(plug) == before != 0


def test_deleting_a_shared_force_leaves_it_on_the_other_body(views):
    rows, _ = views
    cmds.nCloth("pole")
    cmds.force("syWind1", "pole")
    click(rows, "syWind1", nth=1)
    QTest.keyClick(rows.tree, Qt.Key.Key_Delete)
    assert cmds.listConnections("syWind1.outForce", shapes=True) == ["nClothShape1"]
    click(rows, "pole")
    QTest.keyClick(rows.tree, Qt.Key.Key_Delete)
    assert cmds.ls(type="nCloth") == ["nClothShape1"] and not cmds.getAttr("poleShape.intermediateObject")


def test_a_missing_group_or_target_is_flagged(views):
    rows, _ = views
    rows.settle()
    assert not any(it.mark for it in rows.tree.by_key.values())
    cmds.removeVertexGroup("flag", "hem")
    assert "'hem'" in item(rows, "attach1").mark.text and "'hem'" in item(rows, "mass").mark.text
    assert item(rows, "stitch1").mark is None
    cmds.undo()
    cmds.delete("pole")
    assert "no target" in item(rows, "attach1").mark.text and item(rows, "mass").mark is None
    assert "no target" in rows.note.text()


def test_a_pin_that_breaks_its_cloth_is_marked_too(views):
    rows, _ = views
    dgsim.node("pin1")["vertices"] = [99]
    assert "holds 99" in item(rows, "pin1").mark.text and item(rows, "flag").mark.level == "error"
    assert item(rows, "nucleus1").mark is None


def test_edits_in_the_nodes_show_in_the_lists(views):
    rows, nodes = views
    view = nodes.canvas.viewport()
    QTest.mouseClick(view, LEFT, PLAIN, EMPTY)
    QTest.keyClick(nodes.canvas, Qt.Key.Key_Tab)
    choose(nodes, "syair")
    assert children(rows, "Not Connected") == ["syAir1"]
    QTest.keyClick(nodes.canvas, Qt.Key.Key_L)
    drag(view, port(nodes, "syAir1.outForce[0]", True), heading(nodes, "nClothShape1"))
    choose(nodes, "forces")
    assert children(rows, "Forces") == ["syWind1", "syDamp1", "syAir1"]

    drag(view, port(nodes, "nClothShape1.forces[0]", False), EMPTY)
    assert children(rows, "Forces") == ["syDamp1", "syAir1"]
    wire = nodes.board.wires[dgsim.node("pin1")["outPin"], dgsim.node("nClothShape1")["pins[0]"]]
    QTest.mouseClick(view, LEFT, PLAIN, nodes.canvas.mapFromScene(wire.path().pointAtPercent(0.2)))
    QTest.keyClick(nodes.canvas, Qt.Key.Key_Delete)
    assert children(rows, "Not Connected") == ["pin1", "syWind1"]
    cmds.undo()
    assert children(rows, "Pins") == ["pin1"] and wires(nodes) == connections()

    before = nodes.board.boxes[dgsim.node("stitch1")].pos()
    drag(view, heading(nodes, "stitch1"), heading(nodes, "stitch1") + QPoint(0, 30))
    moved = nodes.board.boxes[dgsim.node("stitch1")].pos() - before
    assert (moved * nodes.canvas.transform().m11() - QPointF(0, 30)).manhattanLength() < 2
    assert [row.text for row in rows.tree.selected_rows()] == ["stitch1"]


def test_a_refused_wire_says_why_at_the_port_and_keeps_the_old_one(views):
    _, nodes = views
    before, end = connections(), port(nodes, "nClothShape1.fabric", False)
    drag(nodes.canvas.viewport(), port(nodes, "nClothShape1.forces[0]", False), end)
    refusal = nodes.wiring.refusal
    assert refusal.isVisible() and "incompatible" in refusal.text()
    assert refusal.geometry().adjusted(-12, -12, 12, 12).contains(end)
    assert connections() == before == wires(nodes)
    assert not any("onnectAttr" in line for line in nodes.session.script)


def test_a_plug_in_node_is_wired_by_search_and_shows_dirt_cost_and_failure(views, request):
    class Inverse(Node, type_name="inverse"):
        given = Float("g")
        result = Float("r", affected_by=[given])

        def compute(self, plug, context):
            return 1 / context[self.given]

    request.addfinalizer(lambda: NODE_TYPES.pop("inverse"))
    _, nodes = views
    view = nodes.canvas.viewport()
    QTest.mouseClick(view, LEFT, PLAIN, EMPTY)
    QTest.keyClick(nodes.canvas, Qt.Key.Key_Tab)
    choose(nodes, "inver")
    QTest.keyClick(nodes.canvas, Qt.Key.Key_L)
    QTest.mouseClick(view, LEFT, PLAIN, port(nodes, "inverse1", False))
    choose(nodes, "given")
    drag(view, port(nodes, "time1.outTime", True), port(nodes, "inverse1.given", False))
    node = dgsim.node("inverse1")

    def status():
        nodes.settle()
        return nodes.board.boxes[node].status

    assert status().is_dirty and status().seconds is None
    node["result"].get(time=1)  # a scratch context, which leaves the plug's own flag set
    assert node["result"].is_dirty and not status().is_dirty
    assert status().seconds == cmds.dgtimer(name=node) > 0
    cmds.currentTime(0)
    assert status().is_dirty
    QTest.mouseClick(nodes.bar.widgetForAction(nodes.evaluate), LEFT)
    assert "ZeroDivisionError" in status().error and status().error == nodes.note.text()


def test_only_what_is_still_needed_is_dirty(views):
    _, nodes = views

    def dirty():
        nodes.settle()
        return {str(node) for node, box in nodes.board.boxes.items() if box.status.is_dirty}

    QTest.mouseClick(nodes.bar.widgetForAction(nodes.evaluate), LEFT)
    assert not dirty()
    cmds.setAttr("polyCube1.width", 2)
    cmds.setAttr("nucleus1.enable", False)
    assert {"polyCube1", "poleShape"} & dirty() == set()  # only the nucleus reads them, and it is off
    cmds.delete("attach1")
    assert {"polyCube1", "poleShape"} <= dirty()


def test_a_nucleus_costs_what_its_frame_took_to_simulate(views, monkeypatch):
    _, nodes = views
    figures = {frame: Figures(1, 0, 0, 0, 0, 0, seconds) for frame, seconds in ((1, 0.25), (2, 4.0))}
    monkeypatch.setattr(nodes.editor.player, "figures", lambda nucleus: figures)
    nodes.settle()
    assert nodes.board.boxes[dgsim.node("nucleus1")].status.seconds == 0.25


def test_layout_takes_long_chains_and_cycles():
    places = arrange(dict.fromkeys(range(3000), 40), [*itertools.pairwise(range(3000)), (2999, 1)])
    assert all(places[index][0] < places[index + 1][0] for index in range(2999))


@pytest.mark.parametrize("way", ["outliner", "node", "wire"])
def test_what_keeps_a_pending_shape_has_it_simulated_in_the_background(editor_with, monkeypatch, way):
    cmds.nCloth(cmds.polyPlane(subdivisionsX=2, subdivisionsY=2)[0])
    cmds.select("nClothShape1")
    editor, requests, end = editor_with(outliner, node_graph), [], dgsim.node("outputCloth1")["inMesh"]
    monkeypatch.setattr(editor.player, "simulate_to", lambda *request: requests.append(request))
    editor.player.set_simulating(False)
    cmds.currentTime(7)
    if way == "wire":
        editor.panel("Node Editor").wiring.cut([end])
    else:
        panel = editor.show_panel("Outliner" if way == "outliner" else "Node Editor")
        panel.settle()
        focus = panel.tree if way == "outliner" else panel.canvas
        focus.setFocus()
        QTest.keyClick(focus, Qt.Key.Key_Delete)
    ((frame, then),) = requests
    assert frame == 7 and end.source
    cmds.currentTime(1)  # spares simulating
    then(True)
    assert not end.source
