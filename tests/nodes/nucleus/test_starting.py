"""Bodies come and go, each from its own state, and the others go on."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, flag, grid, key, nucleus, set_all, sheet, table

import dgsim
from dgsim import DgsimError, DgsimWarning, cmds

FRAME = 1 / 24  # s


def weightless():
    set_all("nucleus1", gravity=0, airDensity=0)


def edge_lengths(points, side=6):
    return np.linalg.norm(np.diff(points.reshape(side, side, 3), axis=0), axis=2)


def test_a_late_cloth_waits_and_then_moves_as_it_would_have_from_the_first_frame(steps):
    cloth = flag()
    expected = at(5)
    cmds.setStartFrame(cloth, 11)
    steps.clear()
    for frame in (-3, 1, 6.5, 11):
        assert np.array_equal(at(frame), grid()[0].astype(np.float32))
    assert np.array_equal(at(15), expected)
    assert len(steps) == 4
    cmds.setStartFrame(cloth)
    assert np.array_equal(at(5), expected)


def test_a_late_cloth_rests_in_the_shape_of_its_own_start_frame():
    cloth = sheet()
    weightless()
    key("sheet.scaleZ", {1: 1, 5: 2, 9: 3})
    cmds.disconnectAttr("nucleus1.startFrame", f"{cloth}.startFrame")
    cmds.setAttr(f"{cloth}.startFrame", 5)
    for frame in (2, 9):
        assert edge_lengths(at(frame)) == pytest.approx(0.2, abs=1e-5)


def test_a_start_before_the_nucleus_gives_only_the_rest_shape():
    cloth = sheet()
    weightless()
    set_all(cloth, damp=2)
    key("sheet.scaleZ", {-5: 1, 1: 1.05})
    cmds.setStartFrame(cloth, -5)
    assert edge_lengths(at(1)) == pytest.approx(0.105, abs=1e-5)
    assert edge_lengths(at(8)) == pytest.approx(0.1, abs=5e-4)


def add_late_cloth():
    cmds.setStartFrame(sheet("other", height=3), 7)


def add_late_collider():
    cmds.setStartFrame(table(height=-3), 7)


def switch_one_off():
    key("nClothShape2.isDynamic", {1: 1, 7: 0}, tangent="step")


def change_a_map():
    cmds.setAttr("nClothShape2.fieldMagnitudePerVertex", np.linspace(0.5, 1, 36))
    key("nClothShape2.fieldMagnitudeMapType", {1: 0, 7: 1}, tangent="step")


@pytest.mark.parametrize("change", [add_late_cloth, add_late_collider, switch_one_off, change_a_map])
def test_a_change_to_one_body_keeps_the_earlier_frames_and_the_others_go_on(change, steps):
    flag()
    set_all(sheet("second", height=6), forceField="Double Sided")
    set_all("nucleus1", subSteps=40, maxSubSteps=40)
    undisturbed = at(10)
    steps.clear()
    change()
    assert at(10) == pytest.approx(undisturbed, abs=2e-3)
    assert len(steps) == 4
    assert np.linalg.norm(undisturbed - at(6), axis=1).max() > 0.2


def test_deleting_a_late_body_keeps_the_frames_before_it(steps):
    flag()
    alone = at(9)
    add_late_cloth()
    at(9)
    steps.clear()
    cmds.removeNCloth("other")
    assert np.array_equal(at(9), alone)
    assert len(steps) == 3


def test_a_late_cloth_lands_on_one_that_is_there():
    sheet(), table(height=-0.02)
    cmds.setStartFrame(sheet("other", size=0.3, height=0.05), 5)
    gap = at(14, "other")[:, 1].mean() - at(14)[:, 1].mean()
    assert gap == pytest.approx(0.01, abs=0.002)
    assert cmds.getAttr("nucleus1.crossings") == 0


@pytest.mark.parametrize("late", ["sheet", "table"])
def test_a_body_that_comes_in_within_a_thickness_parts_without_a_hop(late):
    sheet(), table(height=-0.002), sheet("other", height=5)
    key("nucleus1.gravity", {1: 0, 6: 9.8}, tangent="step")
    key("table.translateY", {1: -1, 4: 0})
    cmds.setStartFrame(late, 5)
    heights = [at(frame)[:, 1].mean() for frame in range(6, 11)]
    assert max(heights) < 0.0055
    assert heights[-1] == pytest.approx(0.005, abs=3e-4)


def test_a_collider_holds_only_while_it_is_on():
    sheet(), table(height=-0.02)
    set_all("nucleus1", airDensity=0, subSteps=50)
    key("nRigidShape1.isDynamic", {1: 1, 9: 0}, tangent="step")
    assert at(8)[:, 1] == pytest.approx(-0.013, abs=1e-3)
    assert at(14)[:, 1] == pytest.approx(-0.013 - 9.8 * (6 * FRAME) ** 2 / 2, abs=5e-3)
    key("nRigidShape1.isDynamic", {1: 0, 9: 1}, tangent="step")
    cmds.setAttr("table.translateY", -1)
    assert at(20)[:, 1] == pytest.approx(-1.013, abs=2e-3)


@pytest.mark.parametrize("switch", ["isDynamic", "active"])
def test_cloth_that_is_switched_on_takes_over_the_motion_of_its_input(switch):
    cloth = sheet()
    weightless()
    key("sheet.translateX", {1: 0, 5: 0.4, 20: 0.4})
    key(f"{cloth}.{switch}", {1: 0, 5: 1, 9: 0, 12: 1}, tangent="step")
    centres = [at(frame)[:, 0].mean() for frame in (3, 4.5, 5, 8, 9, 14)]
    assert centres == pytest.approx([0.2, 0.35, 0.4, 0.7, 0.4, 0.4], abs=1e-4)


def test_cloth_that_is_not_active_is_a_collider():
    sheet(size=0.3, height=0.03)
    set_all(sheet("shelf"), active=False)
    key("shelf.translateY", {1: 0, 10: 0.1})
    assert at(10, "shelf")[:, 1] == pytest.approx(0.1)
    assert at(10)[:, 1] == pytest.approx(0.11, abs=2e-3)


def test_crossings_that_a_late_body_brings_draw_a_warning():
    sheet()
    cmds.setStartFrame(table(height=0), 3)
    weightless()
    set_all("table", rotateX=90, translateZ=0.01, translateX=0.33)
    at(2)
    with pytest.warns(DgsimWarning, match="at the start frame of nRigidShape1, 3, on nClothShape1"):
        at(3)


def test_any_order_of_frames_and_a_new_solver_give_the_same_bytes():
    flag()
    cmds.setStartFrame(sheet("other", side=4, size=0.3, height=0.05), 3)
    table(height=-0.2)
    key("nRigidShape1.isDynamic", {1: 0, 2: 1, 10: 0}, tangent="step")
    key("nClothShape2.active", {1: 1, 6: 0, 8: 1}, tangent="step")
    for name in ("sheet", "other", "table"):
        key(f"{name}.translateX", {1: 0, 5: 50}, tangent="step")
    for cloth in cmds.ls(type="nCloth"):
        set_all(cloth, teleportDistance=1)

    def both(frame):
        return at(frame).tobytes() + at(frame, "other").tobytes()

    played = {frame: both(frame) for frame in range(1, 13)}
    afresh(1)
    assert {frame: both(frame) for frame in (9, 2, 12, 5)}.items() <= played.items()
    for threads, frame in enumerate((9, 4)):
        nucleus().simulation.timeline.kept.drop_from(frame - 1)
        dgsim.configure(threads=2 - threads % 2)  # every simulator is then built again
        assert both(frame + 2) == played[frame + 2]


@pytest.mark.parametrize("space_scale", [1, 0.5])
def test_initial_and_start_velocities_add_up(space_scale):
    cloth = sheet()
    weightless()
    set_all("nucleus1", spaceScale=space_scale)
    set_all(cloth, initialVelocity=(1, 2, 0))
    assert at(7) - at(1) == pytest.approx(np.tile([0.25, 0.5, 0], (36, 1)), abs=1e-4)
    cmds.setAttr(f"{cloth}.startVelocities", [(0, 0, 4)] * 36)
    cmds.setStartFrame(cloth, 4)
    assert at(7) - at(1) == pytest.approx(np.tile([0.125, 0.25, 0.5], (36, 1)), abs=1e-4)


def test_a_kept_state_goes_on_as_the_cloth_would_have_and_is_saved(tmp_path):
    cloth = flag()
    set_all("nucleus1", subSteps=40, maxSubSteps=40, spaceScale=0.5)
    set_all(cloth, initialVelocity=(0, -1, 0))
    usual, shape, later = at(3), at(5), at(8)
    cmds.setInitialState(cloth, time=5)
    assert np.array_equal(at(1), shape)
    assert np.array_equal(cmds.getAttr(f"{cloth}.outputStartMesh").points, shape)
    assert (kept := at(4)) == pytest.approx(later, abs=1e-3)
    cmds.undo()
    assert np.array_equal(at(3), usual)
    cmds.redo()
    cmds.file(cmds.file(tmp_path / "kept.dgs", save=True), open=True)
    assert np.array_equal(at(4), kept)
    cmds.clearInitialState("nucleus1")
    assert np.array_equal(at(3), usual)


def test_a_kept_state_sets_off_with_its_count_of_substeps_which_then_fades():
    sheet()
    set_all("nucleus1", subSteps=100)
    cmds.setInitialState("sheet", time=2)
    set_all("nucleus1", subSteps=3)
    assert [cmds.getAttr("nucleus1.substepsTaken", time=frame) for frame in (2, 3, 4)] == [100, 98, 96]
    cmds.clearInitialState("sheet")
    assert cmds.getAttr("nucleus1.substepsTaken", time=2) == 16


def test_a_state_can_be_kept_without_its_motion():
    sheet()
    fallen = at(5)
    cmds.setInitialState("sheet", velocities=False)
    weightless()
    assert at(4) == pytest.approx(fallen, abs=1e-5)


def test_an_initial_state_leaves_the_rest_shape_alone():
    cloth = sheet()
    weightless()
    set_all(cloth, damp=2)
    cmds.setAttr(f"{cloth}.startPositions", grid()[0] * (1, 1, 1.05))
    assert edge_lengths(at(1)) == pytest.approx(0.105, abs=1e-5)
    assert edge_lengths(at(8)) == pytest.approx(0.1, abs=5e-4)


def test_relaxed_cloth_hangs_still_from_its_first_frame_whatever_its_input_does_later():
    cloth = flag()
    key("sheet.translateX", {1: 0, 10: 0, 20: 5})
    cmds.relaxInitialState(cloth)
    start = at(1)
    assert start[-6:, 1] == pytest.approx(-0.5, abs=0.005)
    assert start[:, 2] == pytest.approx(-0.25, abs=0.03)
    assert at(8) == pytest.approx(start, abs=2e-3)


def test_cloth_that_is_not_relaxed_holds_up_the_cloth_that_is():
    sheet(size=0.3, height=0.1), sheet("shelf")
    cmds.relaxInitialState("sheet")
    assert at(1)[:, 1] == pytest.approx(0.01, abs=2e-3)
    assert not cmds.getAttr("nClothShape2.startPositions")


def test_cloth_that_nothing_holds_is_said_not_to_settle():
    sheet()
    with pytest.warns(DgsimWarning, match="nClothShape1 still moved at"):
        cmds.relaxInitialState("sheet", frames=3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("setInitialState('table')", "nRigidShape1 is a collider"),
        ("setInitialState('off')", "nClothShape2 is not solved at frame 1"),
        ("relaxInitialState('sheet', frames=0)", "whole number from 1"),
        ("setStartFrame('sheet', 'late')", "finite number"),
        ("setAttr('sheet.startPositions', 3)", "no such attribute|rows of 3"),
    ],
)
def test_a_wrong_call_is_refused(call, message):
    sheet(), table()
    set_all(sheet("off", height=1), isDynamic=False)
    with pytest.raises(DgsimError, match=message):
        eval(f"cmds.{call}")


@pytest.mark.parametrize("name", ["startPositions", "startVelocities"])
def test_an_initial_state_for_another_mesh_is_named_and_can_be_cleared(name):
    cmds.setAttr(f"{sheet()}.{name}", np.zeros((5, 3)))
    with pytest.raises(
        DgsimError, match=rf"nClothShape1\.{name} has 5 rows.* 36 vertices.*clearInitialState"
    ):
        at(2)
    cmds.clearInitialState("sheet")
    assert at(2)[:, 1].max() < 0
