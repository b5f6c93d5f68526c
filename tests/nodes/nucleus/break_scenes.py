"""Strands that may break, and ways to look at them."""

import numpy as np
from nodes.nucleus.cloth_scenes import set_all

from dgsim import cmds


def shown(frame):
    return cmds.getAttr("outputCurves1.worldMesh", time=frame)


def counts(frame):
    return shown(frame).topology.curve_counts.tolist()


def breaking_frame(last):
    return next(frame for frame in range(2, last + 1) if shown(frame).topology.sources is not None)


def strands(curves, preset="Rope", cyclic=False, quality="normal", **values):
    body = cmds.nStrands(cmds.createCurves(curves, cyclic, name="rope"), preset)
    set_all(body, **{"breakage": True} | values)
    cmds.setAttr("nucleus1.solverQuality", quality)
    return body


def level(segments=20):
    return np.linspace((0, 1, 0), (1, 1, 0), segments + 1)


def hanging(segments=20, length=1.0):
    return np.linspace((0, 1, 0), (0, 1 - length, 0), segments + 1)


def weak_at(body, vertices, count, share=1e-3):
    cmds.setMap(body, "breakStrain", np.where(np.isin(np.arange(count), vertices), share, 1.0))


def tie_on(kilograms, top, vertices="rope.group[tips]"):
    cube = cmds.polyCube(width=0.1, height=0.1, depth=0.1, name="load")[0]
    cmds.setAttr("load.translateY", top - 0.05)
    body = cmds.nSoftBody(cube, volumeResolution=2)
    set_all(body, density=1000 * kilograms, shapeStiffness=100 * kilograms, volumeStiffness=200 * kilograms)
    cmds.constrain("attach", vertices, cube)
    return body


def ring(count=16, radius=0.1):
    angles = np.arange(count) * 2 * np.pi / count
    return radius * np.stack([np.sin(angles), np.cos(angles), np.zeros(count)], axis=1)
