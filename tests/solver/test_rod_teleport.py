import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from solver.rod_scenes import helix

from dgsim import cmds


def swinging_curls(turn, shift):
    """[frames, n, 3] of curls whose input makes this jump after frame 4."""
    cmds.file(new=True, force=True)
    drawn = np.array([np.add(helix(0.01, 0.1, 2, 12), (0.02 * k, 0, 0.01 * (k % 3))) for k in range(20)])
    frames = np.tile(drawn.reshape(-1, 3), (8, 1, 1))
    frames[4:] = frames[4:] @ turn + shift
    curves = cmds.createCurves(list(drawn))
    cmds.animatePoints(curves, frames)
    body = cmds.nStrands(curves, preset="Hair")
    cmds.setAttr(f"{body}.teleportDistance", 1)
    cmds.currentTime(8)
    return cmds.points(curves)


def test_curls_keep_their_shape_and_swing_across_a_jump_that_turns_them():
    turn, shift = Rotation.from_rotvec((0, 2, 0)).as_matrix(), (100, 0, 0)
    assert swinging_curls(turn, shift) == pytest.approx(swinging_curls(np.eye(3), 0) @ turn + shift, abs=5e-4)
