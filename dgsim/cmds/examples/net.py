"""A woven net of strands catches a soft ball."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

CORDS, PITCH, RADIUS, POINTS_A_CELL = 7, 0.06, 0.003, 3


def build() -> None:
    cells = np.linspace(-1, CORDS, (CORDS + 1) * POINTS_A_CELL + 1)
    along, cords = (cells - (CORDS - 1) / 2) * PITCH, []
    for row in range(CORDS):
        across = np.full_like(along, (row - (CORDS - 1) / 2) * PITCH)
        weave = 1.1 * RADIUS * np.cos(np.pi * (cells + row))  # over and under
        slack = -0.06 * (1 - (along / along[0]) ** 2) * (1 - (across / along[0]) ** 2)
        cords += [np.c_[along, slack + weave, across], np.c_[across, slack - weave, along]]
    net = cmds.nStrands(cmds.createCurves(cords, name="net"))
    cmds.setAttr(f"{net}.radius", RADIUS)
    cmds.setAttr(f"{net}.pinPoints", "Both Ends")
    cmds.setAttr(f"{net}.selfCollide", True)

    ball = cmds.polySphere(radius=0.08, subdivisionsX=24, subdivisionsY=16, name="ball")[0]
    cmds.setAttr("ball.translate", 0.03, 0.2, 0.02)
    jelly = cmds.nSoftBody(ball)
    cmds.setAttr(f"{jelly}.volumeResolution", 6)
    cmds.setAttr(f"{jelly}.density", 400)
    cmds.setAttr(f"{jelly}.shapeStiffness", 3)
    cmds.setAttr(f"{jelly}.volumeStiffness", 20)
