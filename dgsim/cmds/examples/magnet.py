"""A magnet lifts a cloth from the floor by its middle, and drops it."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

RELEASE = 25


def build() -> None:
    sheet = cmds.polyPlane(width=0.6, height=0.6, subdivisionsX=18, subdivisionsY=18, name="sheet")[0]
    cmds.setAttr("sheet.translateY", 0.005)
    cmds.fabric(cmds.nCloth(sheet), "cotton")
    cmds.setAttr("nucleus1.usePlane", True)
    cmds.force("syDamp", sheet, damp=0.0005)

    # A few vertices bear the weight of all, so they are pulled with many times Earth's 0.017.
    middle = np.linalg.norm(cmds.points(sheet), axis=1) < 0.05
    magnet = cmds.force("syMagnet", sheet, middle, distanceMax=0.3, strength=1.5)
    cmds.setKeyframe(f"{magnet}.translateY", time=1, value=0.02)
    cmds.setKeyframe(f"{magnet}.translateY", time=20, value=0.45)
    cmds.setKeyframe(f"{magnet}.active", time=1, value=1)
    cmds.setKeyframe(f"{magnet}.active", time=RELEASE, value=0)
