"""A weight swings down on a rope, which snaps where it is frayed."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

TOP, LENGTH, POINTS = 1.3, 0.8, 65
FRAYED = 30  # the point
SIDE, MASS = 0.16, 8.0
STRENGTH = 2.4 * MASS * 9.8  # N, where it is frayed. At the bottom of the swing it would bear three weights.


def build() -> None:
    cmds.polyCube(width=0.06, height=0.06, depth=0.5, name="beam")
    cmds.setAttr("beam.translate", 0, TOP + 0.03, -0.2)
    cmds.polyCube(width=0.06, height=TOP, depth=0.06, name="post")
    cmds.setAttr("post.translate", 0, TOP / 2, -0.42)

    rope = cmds.nStrands(
        cmds.createCurves([np.linspace((0, TOP, 0), (-LENGTH, TOP, 0), POINTS)], name="rope")
    )
    cmds.setAttr(f"{rope}.radius", 0.01)
    cmds.setAttr(f"{rope}.bendingStiffness", 2e-3)
    cmds.setAttr(f"{rope}.pinPoints", "Roots")
    cmds.setAttr(f"{rope}.breakage", True)
    cmds.setVertexGroup("rope", "frayed", [FRAYED])
    weak = STRENGTH / cmds.getAttr(f"{rope}.stretchStiffness")
    cmds.setMap(rope, "breakStrain", vertexGroup="frayed", black=0.1, white=weak)

    cube = cmds.polyCube(width=SIDE, height=SIDE, depth=SIDE, name="weight")[0]
    cmds.setAttr("weight.translate", -LENGTH - SIDE / 2, TOP, 0)
    weight = cmds.nSoftBody(cube)
    cmds.setAttr(f"{weight}.volumeResolution", 2)
    cmds.setAttr(f"{weight}.density", MASS / SIDE**3)
    cmds.setAttr(f"{weight}.shapeStiffness", 500)
    cmds.setAttr(f"{weight}.volumeStiffness", 1000)
    cmds.setAttr(f"{weight}.damping", 0.03)
    cmds.setAttr(f"{weight}.friction", 0.8)
    cmds.constrain("attach", "rope.group[tips]", cube)

    cmds.setAttr("nucleus1.usePlane", True)
    cmds.setAttr("nucleus1.planeFriction", 0.8)
