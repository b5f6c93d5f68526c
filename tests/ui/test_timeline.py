import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolBar

from dgsim import cmds
from dgsim_ui import theme, timeline
from dgsim_ui.player import Coverage

LEFT, ALT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.AltModifier


@pytest.fixture
def editor(editor_with):
    return editor_with(timeline)


@pytest.fixture
def bar(editor):
    return editor.findChild(QToolBar, "Timeline")


def cell(slider, frame, y=15):
    """Frames 1 to 120 share the slider's width evenly."""
    return QPoint(round(4 + (frame - 0.5) / 120 * (slider.width() - 8)), y)


def drag(qtbot, widget, *points):
    qtbot.mousePress(widget, LEFT, pos=points[0])
    for point in points[1:]:
        qtbot.mouseMove(widget, point)
    qtbot.mouseRelease(widget, LEFT, pos=points[-1])


def enter(qtbot, field, text):
    qtbot.mouseClick(field, LEFT)
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_scrubbing_and_stepping(qtbot, editor, bar, scene):
    assert bar.width() == editor.width()
    drag(qtbot, bar.slider, cell(bar.slider, 10), cell(bar.slider, 47))
    qtbot.waitUntil(lambda: bar.frame_field.text() == "47")
    drag(qtbot, bar.slider, cell(bar.slider, 47), cell(bar.slider, 140))
    times = [scene.time]
    for key in "..,":
        qtbot.keyClick(editor, key, ALT)
        times.append(scene.time)
    qtbot.mouseClick(bar.buttons["Go to End"], LEFT)
    times.append(scene.time)
    qtbot.keyClick(editor, Qt.Key.Key_V, ALT | Qt.KeyboardModifier.ShiftModifier)
    assert [*times, scene.time] == [120, 1, 2, 1, 120, 1]


def test_playing_cancelling_and_the_switches(qtbot, editor, bar, scene, settings):
    player = editor.player
    assert not bar.buttons["Cancel"].isEnabled()
    qtbot.keyClick(editor, Qt.Key.Key_V, ALT)
    qtbot.waitUntil(lambda: scene.time > 1)
    qtbot.keyClick(editor, Qt.Key.Key_Escape)
    assert not player.is_playing

    cancels = []
    player.activity, player.cancel = "Compiling kernels", lambda: cancels.append(True)
    player.activity_changed.emit(player.activity)
    for title in ("Cancel", "Loop", "Simulate"):
        qtbot.mouseClick(bar.buttons[title], LEFT)
    assert (cancels, player.is_looping, player.is_simulating) == ([True], False, False)
    assert settings.value("timeline/loop", True, bool) is False
    player.set_simulating(True)
    assert bar.buttons["Simulate"].isChecked()


def test_keys_are_set_shown_visited_and_deleted(qtbot, editor, bar, scene):
    qtbot.keyClick(editor, "s")
    assert "No object is selected" in editor.messages[-1].text
    editor.session.run("polyCube", name="box")
    editor.session.run("select", "box")
    for frame in (10, 30):
        enter(qtbot, bar.frame_field, str(frame))
        editor.session.run("setAttr", "box.ty", frame / 10)
        qtbot.keyClick(editor, "s")
    assert cmds.keyframe("box.ty", q=True, tc=True, vc=True) == [10, 1, 30, 3]
    editor.session.announce()
    picture = bar.slider.grab().toImage()
    red = [x for x in range(picture.width()) if picture.pixelColor(x, 1).name() == theme.KEYED_NOW]
    assert {bar.slider.frame_at(x + 1) for x in red} == {10}  # the present frame's cell lightens the other
    for key, frame in ((",", 10), (".", 30), (".", 10)):
        qtbot.keyClick(editor, key)
        assert scene.time == frame
    editor.action("Time/Delete Key").trigger()
    cmds.file(new=True, force=True)
    exec("\n".join(editor.session.script), {})
    assert cmds.keyframe("box.ty", q=True, tc=True, vc=True) == [30, 3]


def test_the_bar_shows_kept_and_stale_frames(editor, bar):
    bar.slider.grab()
    editor.player.coverage = lambda: Coverage(kept=((1, 20),), preview=((21, 40),))
    editor.player.reached.emit()
    picture = bar.slider.grab().toImage()
    colours = [picture.pixelColor(cell(bar.slider, frame, 32)).name() for frame in (1, 20, 21, 40, 41)]
    assert colours == [theme.KEPT, theme.KEPT, theme.STALE, theme.STALE, theme.LINE]
    assert "never exported" in bar.slider.describe(30)


def test_the_range_and_the_rate(qtbot, editor, bar, scene):
    field, slider = bar.range_fields["maxTime"], bar.range_slider
    enter(qtbot, field, "60")
    for text in ("<b>x</b>", "nan"):
        enter(qtbot, field, text)
        assert text in field.error
        assert (field.text(), scene.settings.max_time) == ("60", 60)
    drag(qtbot, slider, *(QPoint(round(slider.x_of(frame)), 8) for frame in (30, 35, 50)))
    assert (scene.settings.min_time, scene.settings.max_time) == (21, 80)
    drag(qtbot, slider, QPoint(round(slider.x_of(80)) + 5, 8), QPoint(slider.width() + 50, 8))
    assert editor.session.script[-1] == "cmds.playbackOptions(minTime=21.0, maxTime=200.0)"
    cmds.undo()
    cmds.undo()
    assert (scene.settings.min_time, scene.settings.max_time) == (1, 60)
    qtbot.keyClick(bar.rate_box, Qt.Key.Key_Down)
    assert scene.settings.frame_rate == 25
    cmds.currentUnit(time="12fps")
    qtbot.waitUntil(lambda: bar.rate_box.currentText() == "12 fps")
