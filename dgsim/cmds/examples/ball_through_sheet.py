"""A ball is driven through a sheet that is held all round."""

from __future__ import annotations

import numpy as np

from dgsim import cmds


def build() -> None:
    sheet = cmds.polyPlane(width=1, height=1, subdivisionsX=40, subdivisionsY=40, name="sheet")[0]
    rim = (np.abs(cmds.points(sheet)[:, ::2]) > 0.499).any(1)
    cloth = cmds.nCloth(sheet)
    cmds.fabric(cloth, "cotton", stretchWarp=1000, stretchWeft=1000, shear=300)
    cmds.pin(cloth, rim)
    cmds.setAttr(f"{cloth}.tearing", True)

    ball = cmds.polySphere(radius=0.15, subdivisionsX=24, subdivisionsY=16, name="ball")[0]
    cmds.nRigid(ball)
    for frame, height in ((1, 0.17), (36, -0.9)):
        cmds.setKeyframe(
            "ball.translateY", time=frame, value=height, inTangentType="linear", outTangentType="linear"
        )
