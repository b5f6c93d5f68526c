"""A soft arm on two bones bends by 90 degrees at the elbow, and jiggles when they stop."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

BONE, BENT_BY = 0.3, 8  # m, and a frame


def build() -> None:
    arm = cmds.polyCylinder(radius=0.08, height=0.64, subdivisionsX=24, subdivisionsY=40, name="arm")[0]
    cmds.setAttr("arm.rotateZ", 90)
    body = cmds.nSoftBody(arm, volumeResolution=16)
    cmds.setAttr(f"{body}.youngsModulus", 20000)

    angles = np.radians(45) * (1 - np.cos(np.linspace(0, np.pi, BENT_BY)))
    poses = np.zeros((BENT_BY, 3, 3))
    poses[:, 0, 0] = -BONE
    poses[:, 2, :2] = BONE * np.column_stack([np.cos(angles), np.sin(angles)])
    bones = cmds.createCurves([poses[0]], name="bones")
    cmds.animatePoints(bones, poses)
    cmds.addSkeleton(arm, bones)
