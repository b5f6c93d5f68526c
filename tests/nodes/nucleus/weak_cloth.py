"""Cloth that tears along a known line as soon as it starts, and then no further."""

import numpy as np
from nodes.nucleus.cloth_scenes import key, nucleus, set_all

from dgsim import cmds

ROW, LAST = 9, 7
BELOW = np.arange(64) >= 32  # of the curtain's faces


def weaken(cloth, is_weak, threshold=1e-4):
    """A hundred times weaker there. It tears only in the first step."""
    set_all(cloth, tearing=True, tearThreshold=threshold, tearThresholdMapType=1)
    set_all(cloth, tearThresholdPerVertex=np.where(is_weak, 0.01, 1).tolist())
    key(f"{cloth}.tearsPerFrame", {2: 64, 3: 0}, "step")


def curtain(*, name="sheet", is_cut=False, is_pinned=True, width=1.0, **data):
    """Half a metre square. A frame of weak gravity parts it along its middle row, as far as `width`.

    Or it is modelled with that cut. Its rows are numbered from the top.
    """
    z, x = np.divmod(np.arange(ROW * ROW), ROW)
    points = np.stack([x, -z, 0 * x], axis=1) / 16
    faces = np.flatnonzero((x < ROW - 1) & (z < ROW - 1))[:, None] + (0, ROW, ROW + 1, 1)
    is_weak = (z == 4) & (points[:, 0] < width)
    if is_cut:
        faces = np.where(BELOW[:, None] & is_weak[faces], ROW * ROW + x[faces], faces)
        points = np.concatenate([points, points[is_weak] - (0, 5e-4, 0)])
    cloth = cmds.nCloth(cmds.createMesh(points, faces, name=name, **data))
    cmds.fabric(cloth, "cotton")
    set_all(cloth, selfCollide=False, thickness=5e-4)
    set_all("nucleus1", airDensity=0, subSteps=20)
    key("nucleus1.gravity", {2: 0 if is_cut else 1, 3: 0}, "step")
    if not is_cut:
        weaken(cloth, is_weak)
    if is_pinned:
        cmds.pin(cloth, range(ROW))
    return cloth


def ramp_up(plug, value):
    """It is on, though faint, while the cloth tears."""
    key(plug, {2: value * 1e-4, 3: value}, "step")


def corners(frame, node="sheet"):
    cmds.currentTime(frame)
    return cmds.points(node)[np.concatenate(cmds.faces(node))].astype(float)


def replays_alike(last=LAST, after_tear=4):
    """From before the tear on the same solver, and from after it on a new one."""
    corners(last)
    timeline = nucleus().simulation.timeline

    def again(first):
        timeline.kept.drop_from(first)
        cmds.dgdirty("nucleus1.currentTime")
        corners(last)
        return [array.tobytes() for array in timeline.kept[last - 1].arrays]

    wanted, scrubbed = again(last), again(1)
    timeline._cast = None
    return wanted == scrubbed == again(after_tear)
