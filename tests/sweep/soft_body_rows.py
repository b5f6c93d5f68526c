"""What a soft body is made of, and what carries it."""

import numpy as np
from nodes.nucleus.cloth_scenes import at
from sweep import scenes as s
from sweep.measures import X, Y, drop, height, shift, wobble
from sweep.rows import OFF_ON, WIRED, From, falls, put_all, rises

from dgsim import cmds

_TIP = [0, 1, 6, 7]  # the lowest corners of a polyCube
_SAG = drop(range(4, 8), _TIP)


def block(size=(0.1, 0.2, 0.1), cells=2, **values):
    cmds.polyCube(width=size[0], height=size[1], depth=size[2], name="sheet")
    body = s.body("nSoftBody", "sheet", volumeResolution=cells, **values)
    s.world()
    return body


def hanging():
    cmds.pin(block(shapeStiffness=5, volumeStiffness=20, damping=0.02), cmds.points("sheet")[:, 1] > 0)


def by_modulus():
    cmds.polyCube(width=0.1, height=0.2, depth=0.1, subdivisionsY=2, name="sheet")
    body = s.body("nSoftBody", "sheet", volumeResolution=4, youngsModulus=1e4, damping=0.02)
    s.world()
    cmds.pin(body, cmds.points("sheet")[:, 1] > 0.05)


def beam():
    cmds.pin(block((0.2, 0.05, 0.05)), cmds.points("sheet")[:, 0] < 0)


def stiff():
    cmds.pin(block(youngsModulus=1e7), cmds.points("sheet")[:, 1] > 0)


def substeps():
    return cmds.getAttr("nucleus1.substepsTaken", time=3)


def thinning():
    """Halfway down: the free end bears no load, and keeps its width."""
    waist = np.abs(at(1)[:, 1]) < 0.01
    return np.ptp(at(1)[waist, 0]) - np.ptp(at(6)[waist, 0])


def on_bone():
    block((0.2, 0.2, 0.2), cells=4, shapeStiffness=5, damping=0.02)
    cmds.addSkeleton("sheet", cmds.createCurves([[(-0.05, 0, 0), (0.05, 0, 0)]], name="bone"))


def on_ground():
    block()
    put_all("nucleus", usePlane=True, planeOrigin=(0, -0.12, 0))


def busy():
    on_ground()
    s.held("nRigid", s.square(-0.11, size=1))


BUSY = {"nSoftBody": busy}
ROWS = [
    falls("nSoftBody.shapeStiffness", (2, 8), hanging, _SAG),
    falls("nSoftBody.volumeStiffness", (2, 20), hanging, _SAG),
    falls("nSoftBody.youngsModulus", (1e4, 4e4), hanging, _SAG),
    rises("nSoftBody.poissonRatio", (0.1, 0.45), by_modulus, thinning),
    rises("nSoftBody.density", (500, 1000), hanging, _SAG),
    falls("nSoftBody.damping", (0.001, 0.02), hanging, wobble(Y, range(4, 10), _TIP)),
    rises("nSoftBody.volumeResolution", (1, 4), beam, drop(range(4, 8))),
    falls("nSoftBody.solverMode", ("local", "multigrid"), stiff, substeps),
    falls("nSoftBody.solverMode", ("local", "automatic"), stiff, substeps),
    falls("nSoftBody.skeleton[0]", (From(None), WIRED), on_bone, drop()),
    falls("nSoftBody.skeletonStrength", (0, 0.5, 1), on_bone, drop()),
    falls("nSoftBody.skeletonRadius", (0, 0.1), on_bone, drop(range(4, 8))),
    rises("nSoftBody.thickness", (0.002, 0.018), on_ground, height(range(6, 9), _TIP)),
    rises("nSoftBody.localForceX", (1, 4), block, shift(X)),
    rises("nSoftBody.initialVelocityX", (0, 1), block, shift(X)),
    falls("nSoftBody.ignoreSolverGravity", OFF_ON, block, drop()),
]
