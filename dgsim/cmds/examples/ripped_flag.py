"""A wind rises to a gale, and rips a flag."""

from __future__ import annotations

import numpy as np

from dgsim import cmds


def build() -> None:
    flag = cmds.polyPlane(width=1.2, height=0.8, subdivisionsX=48, subdivisionsY=32, name="flag")[0]
    cmds.setAttr("flag.rotateX", 90)
    rest = cmds.points(flag)
    cloth = cmds.nCloth(flag)
    cmds.fabric(cloth, "cotton")
    cmds.pin(cloth, rest[:, 0] < -0.59)
    cmds.setAttr(f"{cloth}.tearing", True)
    cmds.setAttr(f"{cloth}.tearThreshold", 0.1)
    # It is sound by the pole, and worn thin towards its free end.
    cmds.setMap(cloth, "tearThreshold", np.interp(rest[:, 0], (-0.6, -0.2, 0.6), (1, 0.1, 0.02)))
    cmds.setAttr("nucleus1.windNoise", 1)
    for frame, speed in ((1, 6), (48, 25)):
        cmds.setKeyframe("nucleus1.windSpeed", time=frame, value=speed)
