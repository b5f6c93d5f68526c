import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import dgsim
from dgsim import cmds
from dgsim_ui import plots
from dgsim_ui.player import Coverage, Figures
from dgsim_ui.session import Reading

LEFT = Qt.MouseButton.LeftButton
KEYS = [10, 0, 50, 4, 90, 2]


@pytest.fixture
def editor(editor_with):
    editor = editor_with(plots)
    editor.session.run("polyCube", name="box")
    for frame, value in zip(KEYS[::2], KEYS[1::2], strict=True):
        editor.session.run("setKeyframe", "box.ty", t=frame, v=value, itt="linear", ott="linear")
    editor.session.run("select", "box")
    return editor


@pytest.fixture
def page(qtbot, editor):
    page = editor.show_panel("Plots").attributes
    editor.resizeDocks([editor.panel("Plots").parent()], [400], Qt.Orientation.Vertical)
    settle(qtbot, page)
    return page


def settle(qtbot, page):
    page.chart.session.announce()
    qtbot.waitUntil(lambda: not page.sampler.is_busy)
    page.chart.grab()


def keys():
    return cmds.keyframe("box.ty", q=True, tc=True, vc=True)


def drawn(page, name):
    trace = next(trace for trace in page.chart.traces if str(trace.plug) == name)
    return page.chart.lines[trace].getData()


def drag(qtbot, chart, *places, release=True):
    pixels = [chart.pixel_of(*place).toPoint() for place in places]
    chart.setFocus()
    qtbot.mousePress(chart.viewport(), LEFT, pos=pixels[0])
    for pixel in pixels[1:]:
        qtbot.mouseMove(chart.viewport(), pixel)
    if release:
        qtbot.mouseRelease(chart.viewport(), LEFT, pos=pixels[-1])


def enter(qtbot, field, text):
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_a_dragged_key_snaps_to_frames_and_is_one_undo_step(qtbot, editor, page):
    frames, values = drawn(page, "box.translateY")
    assert values == pytest.approx(np.interp(frames, KEYS[::2], KEYS[1::2]))
    lines = len(editor.session.script)
    drag(qtbot, page.chart, (50, 4), (70, 3.5), (90, 3), (100.2, 3))
    after = keys()
    assert after[::2] == [10, 90, 100]
    assert after[1::2] == pytest.approx([0, 2, 3], abs=0.05)
    assert (page.key_bar.frame_field.text(), len(editor.session.script)) == ("100", lines + 1)
    settle(qtbot, page)
    assert np.interp(110, *drawn(page, "box.translateY")) == after[-1]
    cmds.undo()
    assert keys() == KEYS
    cmds.file(new=True, force=True)
    exec("\n".join(editor.session.script), {})
    assert keys() == after


def test_a_drag_is_live_spares_other_keys_and_can_be_cancelled(qtbot, editor, page):
    drag(qtbot, page.chart, (50, 4), (80, 4), (90, 4), release=False)
    assert keys() == [10, 0, 80, 4, 90, 2]
    qtbot.keyClick(page.chart, Qt.Key.Key_Escape)
    qtbot.mouseRelease(page.chart.viewport(), LEFT)
    assert keys() == KEYS
    cmds.setAttr("box.ty", lock=True)
    drag(qtbot, page.chart, (50, 4), (60, 3))
    assert keys() == KEYS
    assert "is locked" in editor.messages[-1].text


def test_keys_are_boxed_shaped_added_typed_and_deleted(qtbot, editor, page):
    chart, bar = page.chart, page.key_bar
    editor.add_action("Edit/Delete", lambda: cmds.delete(), "Del")
    drag(qtbot, chart, (40, 4.3), (100, 1))
    drag(qtbot, chart, (90, 2), (95, 2))
    assert (keys(), bar.tangent_box.currentText()) == ([10, 0, 55, 4, 95, 2], "Linear")
    qtbot.keyClick(bar.tangent_box, Qt.Key.Key_End)
    assert cmds.getAttr("box.ty", t=94) == 4
    qtbot.keyClick(chart, Qt.Key.Key_Delete)
    assert keys() == [10, 0]
    settle(qtbot, page)
    QTest.mouseDClick(chart.viewport(), LEFT, pos=chart.pixel_of(30, 0).toPoint())
    enter(qtbot, bar.value_field, "1.5")
    enter(qtbot, bar.frame_field, "10")
    assert "has a key at frame 10" in bar.frame_field.error
    enter(qtbot, bar.frame_field, "20")
    drag(qtbot, chart, (1, 2), (15, 2), (70, 2))
    qtbot.mouseClick(bar.add_button, LEFT)
    assert keys() == [10, 0, 20, 1.5, 70, 1.5]
    assert chart.cursor_frame == cmds.currentTime(q=True) == 70


def test_any_number_can_be_plotted_and_follows_the_scene(qtbot, editor, page):
    cmds.createNode("transform", name="follower", skipSelect=True)
    cmds.connectAttr("box.ty", "follower.tx")
    for text, message in (("<b>x</b>.y", "<b>x</b>"), ("boxShape.inMesh", "holds no number")):
        enter(qtbot, page.chooser, text)
        assert message in page.note.text()
    assert page.note.textFormat() == Qt.TextFormat.PlainText
    page.chooser.clear()
    qtbot.keyClicks(page.chooser, "ower.translatex")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        qtbot.keyClick(page.chooser.suggestions.popup(), key)
    qtbot.waitUntil(lambda: not page.chooser.text())
    editor.session.plot_requested.emit(dgsim.node("box")["scale"])
    cmds.select(clear=True)
    cmds.keyframe("box.ty", t=50, vc=8)
    settle(qtbot, page)
    frames, values = drawn(page, "follower.translateX")
    assert frames.tolist() == list(range(1, 121))
    assert values == pytest.approx(np.interp(frames, [10, 50, 90], [0, 8, 2]))
    assert page.list.count() == 4
    qtbot.mouseClick(page.list.viewport(), LEFT, pos=page.list.visualItemRect(page.list.item(1)).center())
    assert [trace.plug.name for trace in page.chart.traces] == ["scaleX"]
    qtbot.keyClick(page.list, Qt.Key.Key_Delete)
    cmds.delete("follower")
    settle(qtbot, page)
    assert [trace.plug.name for trace in page.chart.traces] == ["scaleY", "scaleZ"]
    cmds.file(new=True, force=True)
    settle(qtbot, page)
    assert not page.chart.lines


def test_simulated_values_fill_in_as_frames_arrive(qtbot, editor, page):
    kept, asked = 5, []

    def read(plug, time=None):
        asked.append(time)
        if time == 120:
            return Reading(error="It blew up.")
        return Reading(2 * time) if time <= kept else Reading(is_pending=True)

    cmds.select(clear=True)
    editor.session.read, editor.player.coverage = read, lambda: Coverage(((1, kept),))
    editor.session.plot_requested.emit(dgsim.node("box")["tx"])
    for kept in (5, 10):
        asked.clear()
        editor.player.reached.emit()
        settle(qtbot, page)
        _, values = drawn(page, "box.translateX")
        assert values[np.isfinite(values)].tolist() == list(range(2, 2 * kept + 1, 2))
    assert (asked, page.note.text()) == ([6, 7, 8, 9, 10, 11], "Frame 120: It blew up.")

    editor.panel("Plots").parent().hide()
    cmds.setAttr("box.tz", 1)
    editor.player.reached.emit()
    settle(qtbot, page)
    assert asked == [6, 7, 8, 9, 10, 11]


def test_the_solver_figures_grow(qtbot, editor):
    figures, panel = {}, editor.show_panel("Plots")
    editor.player.figures = lambda nucleus: figures if nucleus.name == "nucleus1" else {}
    cmds.createNode("nucleus")
    qtbot.mouseClick(panel.tabBar(), LEFT, pos=panel.tabBar().tabRect(1).center())
    for frame in (2, 3):
        figures[frame] = Figures(frame * 10, frame / 100, frame * 7, 1, frame / 2, 9 - frame, frame / 4)
        editor.player.reached.emit()
        qtbot.waitUntil(lambda: not panel.solver.is_busy)
    lines = {name: line for plot in panel.solver.plots.values() for name, line in plot.lines.items()}
    assert {name: line.getData()[1].tolist() for name, line in lines.items()} == {
        "stretch": [2, 3],
        "kinetic": [1, 1.5],
        "potential": [0, -1],
        "contacts": [14, 21],
        "crossings": [1, 1],
        "substeps": [20, 30],
        "time": [500, 750],
    }
    plot = panel.solver.plots["Substeps"]
    drag(qtbot, plot.chart, (15, 10), (3, 10))
    qtbot.waitUntil(lambda: plot.heading.numbers == ["30"])
