"""A nucleus is a pure function of its inputs, and does no work twice."""

import hashlib

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, flag, grid, key, nucleus, set_all, sheet, table

import dgsim
from dgsim import cmds
from dgsim.nodes.nucleus import kept_states
from dgsim.nodes.nucleus.sampler import Sample, Sampler


def count_calls(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or original(*given))
    return calls


def test_playing_jumping_and_scrubbing_give_the_same_bytes_on_one_and_two_threads():
    def run(threads, frames):
        dgsim.configure(threads=threads)
        cmds.file(new=True, force=True)
        flag(side=30)  # enough points for a second thread
        table()
        key("table.translateY", {1: 0, 8: 0.05})
        return {frame: at(frame).tobytes() for frame in frames}

    played = run(1, range(1, 9))
    assert len(set(played.values())) == 8
    assert run(2, range(1, 9)) == played
    assert run(1, [8])[8] == played[8]
    assert run(2, [6, 2, 8, 1, 7, 3, 5, 4]) == played


def test_a_change_of_threads_keeps_the_frames_and_the_result(steps):
    flag(side=30)
    dgsim.configure(threads=1)
    at(3)
    dgsim.configure(threads=2)
    resumed = at(5)
    assert len(steps) == 4
    assert np.array_equal(resumed, afresh(5))


def test_up_to_the_start_frame_the_cloth_is_its_input_at_that_frame(steps):
    cmds.createMesh(*grid(), name="sheet")
    set_all("sheet", rotate=(10, 20, 30), scale=(1.1, 0.7, 1.3))
    key("sheet.translateX", {1: 0.1, 20: 3.3})
    start = at(10)
    cmds.nCloth("sheet")
    set_all("nucleus1", startFrame=10, spaceScale=0.37)
    for frame in (-5, 3, 9.5, 10):
        assert at(frame).tobytes() == start.tobytes()
    assert not steps


@pytest.mark.parametrize("start", [1001, -3, 1.1])
def test_the_start_frame_only_shifts_the_motion(start):
    flag()
    expected = at(4)
    cmds.setAttr("nucleus1.startFrame", start)
    assert np.array_equal(afresh(start + 3), expected)


def test_a_fractional_time_lies_between_its_frames(steps):
    flag()
    between = at(3.25)
    assert between == pytest.approx(0.75 * at(3) + 0.25 * at(4), abs=1e-6)
    assert len(steps) == 3


def test_reading_another_time_leaves_the_scene_where_it_is():
    flag()
    now = at(2)
    later = cmds.getAttr("nucleus1.stretch", time=5)
    assert not cmds.isDirty("outputCloth1.inMesh")
    assert np.array_equal(cmds.points("sheet"), now)
    at(5)
    assert cmds.getAttr("nucleus1.stretch") == later


def test_a_change_of_time_samples_and_hashes_only_new_frames(monkeypatch, steps):
    flag()
    key("sheet.translateX", {1: 0, 10: 0.2})
    hashed = count_calls(monkeypatch, Sample, "key_after")
    sampled = count_calls(monkeypatch, Sampler, "_convert")
    for frame in (1, 2, 3, 6, 2, 5, 1, 4.5, 6, 7):
        at(frame)
    assert (len(hashed), len(sampled), len(steps)) == (7, 7, 6)


def test_points_that_stand_still_are_converted_once(steps):
    cloth = flag()
    key(f"{cloth}.friction", {1: 0, 5: 1})
    at(4)
    assert len({id(inputs.bodies[0].points) for step in steps for inputs in step}) == 1


def test_animated_points_are_hashed_once_however_often_the_scene_is_edited(monkeypatch):
    cloth = flag()
    cmds.animatePoints(cloth, grid()[0] + np.arange(6)[:, None, None] * 0.01)
    at(6)
    hashed = count_calls(monkeypatch, hashlib, "sha256")
    cmds.setAttr(f"{cloth}.friction", cmds.getAttr(f"{cloth}.friction"))
    at(6)
    assert not hashed


def test_a_late_key_edit_keeps_the_earlier_frames(steps):
    flag(side=4)
    table(height=-0.6)
    key("table.translateY", {1: 0, 80: 0, 100: 0.1})
    before = at(100)
    cmds.setKeyframe("table.translateY", time=100, value=0.3, inTangentType="linear")
    steps.clear()
    after = at(100)
    assert len(steps) == 20
    assert not np.array_equal(after, before)
    assert np.array_equal(after, afresh(100))


def test_an_edit_drops_later_frames_even_if_an_earlier_one_is_read_first():
    flag()
    key("pin1.strength", {1: 1, 5: 1}, tangent="step")
    held = at(8)
    key("pin1.strength", {5: 0})
    at(3)
    released = at(8)
    assert released[0, 1] < held[0, 1] - 0.05
    assert np.array_equal(released, afresh(8))


def test_edits_that_change_no_input_keep_every_frame(steps):
    cloth = flag()
    expected = at(5)
    cmds.setAttr("sheet.visibility", False)
    cmds.polyCube()
    cmds.setAttr(f"{cloth}.bendResistance", 5)
    cmds.undo()
    cmds.rename(cloth, "silkShape")
    cmds.dgdirty("nucleus1.currentTime")
    assert np.array_equal(at(5), expected)
    assert len(steps) == 4


def test_an_edit_shows_without_a_change_of_time_and_undo_takes_it_back():
    flag()
    key("sheet.translateX", {1: 0, 3: 0.1, 4: 0})
    first = at(6)
    key("sheet.translateX", {3: 0.2})  # alters only frames before this one
    assert not np.array_equal(cmds.points("sheet"), first)
    cmds.undo()
    assert np.array_equal(cmds.points("sheet"), first)


def test_a_new_frame_rate_reaches_every_cloth():
    sheet(), sheet("other", height=1)
    cmds.setAttr("nucleus1.airDensity", 0)
    at(7), at(7, "other")
    cmds.currentUnit(time="show")
    cmds.currentTime(7)
    fall = 9.8 * (6 / 48) ** 2 / 2
    assert cmds.points("sheet")[:, 1] == pytest.approx(-fall, rel=0.03)
    assert 1 - cmds.points("other")[:, 1] == pytest.approx(fall, rel=0.03)


def test_kept_states_thin_out_under_a_small_budget(monkeypatch, steps):
    flag(side=4)
    played = {frame: at(frame).tobytes() for frame in range(1, 41)}
    budget = 8 * nucleus().simulation.timeline.kept.nbytes // 39
    monkeypatch.setattr(kept_states, "BUDGET_BYTES", budget)
    afresh(40)
    assert nucleus().simulation.timeline.kept.nbytes <= budget
    steps.clear()
    at(37)
    assert len(steps) <= 2
    for frame in (20, 3, 39, 11, 30, 40):
        steps.clear()
        assert at(frame).tobytes() == played[frame]
        assert len(steps) < 20
        assert nucleus().simulation.timeline.kept.nbytes <= budget


def test_a_budget_too_small_for_one_state_still_plays_a_step_a_frame(monkeypatch, steps):
    monkeypatch.setattr(kept_states, "BUDGET_BYTES", 1)
    flag()
    for frame in np.arange(1, 6.1, 0.5):
        at(frame)
    assert len(steps) == 5


def test_an_interrupt_keeps_the_finished_frames(monkeypatch, steps):
    flag()
    sample = Sampler.sample

    def interrupted(self, step):
        if step == 4:
            raise KeyboardInterrupt
        return sample(self, step)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Sampler, "sample", interrupted)
        at(7)
    resumed = at(7)
    assert len(steps) == 6
    assert np.array_equal(resumed, afresh(7))
