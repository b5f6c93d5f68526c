"""Small scenes for the tests of cloth."""

import numpy as np

from dgsim import cmds
from dgsim.cmds.current import scene


def grid(side=6, size=0.5, height=0.0):
    """A level sheet of `side` by `side` points, whose first row lies along X."""
    steps = np.linspace(-size / 2, size / 2, side)
    z, x = np.meshgrid(steps, steps, indexing="ij")
    points = np.stack([x, np.full_like(x, height), z], -1).reshape(-1, 3)
    index = np.arange(side * side).reshape(side, side)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
    return points, quads


def sheet(name="sheet", **options):
    """A free sheet. Returns its body."""
    return cmds.nCloth(cmds.createMesh(*grid(**options), name=name))


def flag(side=6, **options):
    """A level sheet that swings down from its first row."""
    cloth = sheet(side=side, **options)
    cmds.pin(cloth, range(side))
    return cloth


def table(height=-0.1, size=2.0):
    """A level collider. Returns its body."""
    return cmds.nRigid(cmds.createMesh(*grid(2, size, height), name="table"))


def set_all(node, **values):
    for name, value in values.items():
        cmds.setAttr(f"{node}.{name}", *(value if isinstance(value, tuple) else [value]))


def key(plug, values_by_frame, tangent="linear"):
    for frame, value in values_by_frame.items():
        cmds.setKeyframe(plug, time=frame, value=value, inTangentType="linear", outTangentType=tangent)


def at(frame, node="sheet"):
    cmds.currentTime(frame)
    return cmds.points(node)


def afresh(frame, node="sheet"):
    """The points at a frame, from a nucleus that remembers nothing."""
    nucleus().release()
    cmds.dgdirty("nucleus1.currentTime")
    return at(frame, node)


def nucleus():
    return scene().node("nucleus1")
