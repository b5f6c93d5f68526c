from concurrent.futures import CancelledError, Future
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from dgsim import cmds, node
from dgsim.nodes.nucleus.errands import Errand
from dgsim.nodes.nucleus.waiting import patience
from dgsim_ui import status
from dgsim_ui.driver import shared_worker

LONG = 300_000  # ms; the first frame may have to compile
G = 9.8


@pytest.fixture
def editor(editor_with):
    """A sheet in free fall, whose height is known at every frame."""
    cmds.polyPlane(name="sheet", subdivisionsX=3, subdivisionsY=3)
    cmds.setAttr(f"{cmds.nCloth('sheet')}.selfCollide", False)
    cmds.setAttr("nucleus1.airDensity", 0)
    cmds.playbackOptions(maxTime=12)
    editor = editor_with(status)
    editor.player.is_looping = False
    return editor


def shown(editor):
    return editor.session.read_nearest(editor.session.graph.node("outputCloth1")["worldMesh"])


def height(reading):
    return float(reading.value.points[:, 1].mean())


def fall(frames, gravity=G):
    return pytest.approx(-gravity * (frames / 24) ** 2 / 2, rel=0.07)


def play_to_end(editor, qtbot):
    editor.player.play()
    qtbot.waitUntil(lambda: not editor.player.is_playing, timeout=LONG)


def catch_up(editor, qtbot):
    qtbot.waitUntil(lambda: shown(editor).frame is None and not shown(editor).is_preview, timeout=LONG)


def solved_in_place(frame):
    worker, patience.worker = patience.worker, None
    try:
        node("nucleus1").release()
        cmds.dgdirty("nucleus1.currentTime")
        cmds.currentTime(frame)
        return cmds.points("sheet")
    finally:
        patience.worker = worker


def test_play_shows_every_frame_and_gives_the_bytes_of_a_script(editor, qtbot):
    seen = {}
    editor.session.changed.connect(lambda _: seen.update({cmds.currentTime(query=True): shown(editor)}))
    play_to_end(editor, qtbot)
    assert list(seen) == list(range(2, 13))
    assert [height(reading) for reading in seen.values()] == [fall(frames) for frames in range(1, 12)]
    assert editor.player.coverage().kept == ((1, 12),)
    assert editor.session.script[1:] == ["cmds.currentTime(12.0)"]
    assert editor.player.device

    last = editor.player.figures(editor.session.graph.node("nucleus1"))[12]
    assert last.kinetic_energy == pytest.approx(-last.potential_energy, rel=0.02) and last.kinetic_energy > 0
    assert np.array_equal(seen[12].value.points, solved_in_place(12))


def test_a_jump_shows_the_rest_at_once_and_the_cloth_catching_up(editor, qtbot):
    ball = editor.session.graph.node(cmds.polySphere()[0])
    for frame in (1, 9):
        cmds.setKeyframe(ball["tx"], time=frame, value=frame)
    editor.player.go_to(9)
    assert editor.session.read_nearest(ball["tx"]).value == 9
    assert (shown(editor).frame, height(shown(editor))) == (1, 0)
    assert editor.session.read(editor.session.graph.node("nucleus1")["stretch"]).is_pending
    catch_up(editor, qtbot)
    assert height(shown(editor)) == fall(8)


def test_an_edit_during_play_is_a_preview_that_no_command_sees(editor, qtbot):
    def edit(changes):
        if changes.any_of("time") and cmds.currentTime(query=True) == 6:
            editor.session.run("setAttr", "nucleus1.gravity", 0)
            editor.session.run("setAttr", "nClothShape1.bendResistance", 3)

    editor.session.changed.connect(edit)
    play_to_end(editor, qtbot)
    editor.session.changed.disconnect(edit)
    coasted = G * 5 / 24 * 6 / 24
    assert shown(editor).is_preview
    assert height(shown(editor)) == pytest.approx(-G * (5 / 24) ** 2 / 2 - coasted, rel=0.02)
    assert editor.player.coverage().preview == ((6, 12),) and not editor.player.coverage().kept

    assert cmds.points("sheet")[:, 1] == pytest.approx(0, abs=1e-6)
    editor.player.go_to(11)
    catch_up(editor, qtbot)
    assert height(shown(editor)) == pytest.approx(0, abs=1e-6) and not editor.player.coverage().preview


def test_with_simulation_off_the_input_is_shown_and_nothing_is_lost(editor, qtbot):
    editor.player.go_to(5)
    catch_up(editor, qtbot)
    editor.player.set_simulating(False)
    assert height(shown(editor)) == 0
    play_to_end(editor, qtbot)
    assert editor.player.coverage().kept == ((1, 5),)
    editor.player.set_simulating(True)
    catch_up(editor, qtbot)
    assert height(shown(editor)) == fall(11)


def test_a_cancel_keeps_the_finished_frames_and_a_lost_process_is_replaced(editor, qtbot):
    ended = []
    editor.player.simulate_to(100_000, ended.append)
    qtbot.waitUntil(lambda: bool(editor.player.coverage().kept), timeout=LONG)
    editor.player.cancel()
    ((_, last),) = editor.player.coverage().kept
    assert ended == [False] and not editor.player.activity

    editor.player.reached.connect(lambda: ended[1:] or shared_worker()._process.kill())
    editor.player.simulate_to(100_000, ended.append)
    qtbot.waitUntil(lambda: len(ended) == 2, timeout=LONG)
    assert "process ended" in editor.messages[-1].text
    editor.player.simulate_to(last + 9, ended.append)
    qtbot.waitUntil(lambda: len(ended) == 3, timeout=LONG)
    assert ended == [False, False, True]


def test_a_frame_that_fails_stops_play_and_is_told_once(editor, qtbot):
    for frame, value in ((1, 3), (4, 5000)):
        cmds.setKeyframe("nucleus1.subSteps", time=frame, value=value, outTangentType="step")
    play_to_end(editor, qtbot)
    (message,) = editor.messages
    assert message.level == "error" and message.text.startswith("Frame 4:")
    assert cmds.currentTime(query=True) == 3 and height(shown(editor)) == fall(2)
    assert editor.findChild(QLabel, "message").text() == message.text


def test_a_command_that_waits_on_a_job_that_is_being_killed_gives_it_again(monkeypatch):
    class Dying(Future):
        def exception(self):
            if not self.done():
                self.set_exception(CancelledError())
            return super().exception()

    jobs = [Dying(), Future()]
    jobs[1].set_result("solved")
    monkeypatch.setattr(patience, "worker", SimpleNamespace(submit=lambda *_: jobs.pop(0)))
    assert Errand(None).result("frame", lambda: None) == "solved"
