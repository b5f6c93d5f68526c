"""Across a jump, cloth goes on as it would have with none."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, flag, grid, key, set_all, sheet, table

from dgsim import cmds

FAR = np.array([100, 0, 30])


def rig(*names):
    """One transform above these, and a fixed count of substeps, so that two runs can be compared closely."""
    cmds.parent(*names, cmds.createNode("transform", name="rig"))
    set_all("nucleus1", subSteps=40, maxSubSteps=40)


def jump(frame, shift=FAR, turn=0):
    for channel, value in zip(("tx", "ty", "tz", "ry"), (*shift, turn), strict=True):
        key(f"rig.{channel}", {1: 0, frame: float(value)}, tangent="step")


def landed(points, shift=FAR, turn=0):
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return points @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) + shift


@pytest.mark.parametrize(
    ("setting", "shift", "turn"),
    [("teleport", FAR, 130), ("teleportDistance", FAR, 0), ("teleportDistance", (0, 0, 0), 180)],
)
def test_a_swinging_flag_on_a_moving_pole_keeps_its_shape_and_velocity(setting, shift, turn):
    cloth = flag()
    rig("sheet")
    key("sheet.translateX", {1: 0, 20: 1})
    expected = {frame: at(frame) for frame in (5.5, 6, 7, 10)}
    jump(6, shift, turn)
    if setting == "teleport":
        key(f"{cloth}.teleport", {1: 0, 6: 1, 7: 0}, tangent="step")
    else:
        set_all(cloth, teleportDistance=0.3)
    assert at(5.5) == pytest.approx(expected.pop(5.5), abs=1e-3)
    for frame, points in expected.items():
        assert at(frame) == pytest.approx(landed(points, shift, turn), abs=2e-3)


def test_it_is_enough_that_the_pins_jump_and_they_may_do_so_twice_running():
    cloth = flag()
    expected = at(9)
    frames = np.tile(grid()[0], (9, 1, 1))
    frames[4:, :6] += FAR
    frames[5:, :6] += FAR
    cmds.animatePoints(cloth, frames)
    set_all(cloth, teleportDistance=1)
    assert at(9) == pytest.approx(expected + 2 * FAR, abs=5e-3)


def test_ordinary_motion_is_not_touched():
    cloth = flag()
    key("sheet.translateX", {1: 0, 8: 1})
    expected = at(8)
    set_all(cloth, teleportDistance=0.2)
    assert np.array_equal(at(8), expected)


@pytest.mark.parametrize("jumping", [("table", "sheet", "upper"), ("table",)])
def test_a_stack_on_a_moving_table_goes_with_it_and_cloth_on_the_way_is_not_hit(jumping):
    layers = sheet(), sheet("upper", side=5, size=0.3, height=0.012)
    table(height=-0.008)
    cmds.pin(sheet("bystander"), range(36))
    cmds.setAttr("pin1.strength", 0.5)
    set_all("bystander", translate=tuple(FAR / 2), rotateZ=90)
    rig(*jumping)
    key("table.translateX", {1: 0, 20: 0.2})
    expected = [at(9, name) for name in ("sheet", "upper", "bystander")]
    jump(5, turn=90)
    for layer in layers:
        set_all(layer, teleportDistance=1)
    assert at(9) == pytest.approx(landed(expected[0], turn=90), abs=1e-3)
    assert at(9, "upper") == pytest.approx(landed(expected[1], turn=90), abs=1e-3)
    assert at(9, "bystander") == pytest.approx(expected[2], abs=1e-3)
    assert cmds.getAttr("nucleus1.crossings") == 0


def test_a_collider_that_teleports_alone_passes_cloth_without_touching_it():
    sheet()
    collider = table(height=-0.5)
    cmds.setAttr("nucleus1.gravity", 0)
    key("table.translateY", {1: 0, 3: 1}, tangent="step")
    assert at(3)[:, 1].min() > 0.5
    set_all(collider, teleportDistance=0.5)
    assert at(4)[:, 1] == pytest.approx(0, abs=1e-6)


def test_what_features_remember_is_carried_and_follows_its_body():
    from attrs import evolve

    from dgsim.solver.cast import Cast
    from dgsim.solver.simulator import Simulator

    first, second = sheet("first", height=3), flag()
    rig("sheet")
    jump(2, turn=90)
    set_all(second, teleportDistance=1)
    key(f"{first}.isDynamic", {1: 1, 2: 0}, tangent="step")
    before, after = (cmds.getAttr("nucleus1.snapshot", time=frame).roll for frame in (1, 2))
    cast, rows = Cast(before.world), np.eye(3)
    state = cast.start(before)
    memory = {(0, "gone"): rows, (1, "plain"): rows, (1, "held places"): rows, (1, "spin vectors"): rows}
    traces = np.zeros((len(state.solved.positions) + 1, 4), np.float32)
    traces[36:39] = np.c_[[4, 5, 6], rows]  # a ballast, and a vector
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Simulator, "step", lambda self, state, before, after: state)
        solved = evolve(state.solved, memory=memory, traces=traces)
        solved = cast.step(evolve(state, solved=solved), before, after).solved
    assert solved.traces[:3] == pytest.approx(np.c_[[4, 5, 6], landed(rows, 0, 90)], abs=1e-3)
    moved = solved.memory
    assert moved.keys() == {(0, "plain"), (0, "held places"), (0, "spin vectors")}
    assert moved[0, "plain"] is rows
    assert moved[0, "held places"] == pytest.approx(landed(rows, turn=90), abs=1e-3)
    assert moved[0, "spin vectors"] == pytest.approx(landed(rows, 0, 90), abs=1e-3)
