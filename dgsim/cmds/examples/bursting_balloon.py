"""A balloon is pumped up until it bursts, and the rag falls."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

RADIUS, CELLS = 0.2, 14


def build() -> None:
    # A rounded cube has even faces, and no pole at which tension would gather.
    cube = cmds.polyCube(subdivisionsX=CELLS, subdivisionsY=CELLS, subdivisionsZ=CELLS)[0]
    points, faces = np.tan(cmds.points(cube) * np.pi / 2), cmds.faces(cube)
    cmds.delete(cube)
    points *= RADIUS / np.linalg.norm(points, axis=1, keepdims=True)
    balloon = cmds.createMesh(points + np.array([0, RADIUS + 0.005, 0]), faces, name="balloon")
    cloth = cmds.nCloth(balloon)
    cmds.fabric(cloth, density=0.25, stretchWarp=300, stretchWeft=300, shear=150, stretchLimit=2, bend=2e-5)
    cmds.setAttr("nucleus1.usePlane", True)
    cmds.setAttr("nucleus1.planeFriction", 0.8)
    for name, value in {
        "thickness": 0.002,
        "pressureMethod": "Volume Tracking Model",
        "incompressibility": 20,
        "pressureUnit": 1,
        "startPressure": 50,
        "tearing": True,
        "tearThreshold": 0.25,
        "leakOnTear": True,
    }.items():
        cmds.setAttr(f"{cloth}.{name}", value)
    for frame, rate in (1, 4), (35, 0):  # a pump that ran on would keep the rag puffed up
        cmds.setKeyframe(f"{cloth}.pumpRate", time=frame, value=rate, outTangentType="step")
