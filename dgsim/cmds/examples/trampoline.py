"""A soft cube and a rope fall on a sheet that is pinned at its corners."""

from __future__ import annotations

import numpy as np

from dgsim import cmds


def build() -> None:
    sheet = cmds.polyPlane(width=0.6, height=0.6, subdivisionsX=16, subdivisionsY=16, name="sheet")[0]
    corners = (np.abs(cmds.points(sheet)[:, ::2]) > 0.29).all(1)
    cloth = cmds.nCloth(sheet)
    cmds.fabric(cloth, "cotton", stretchWarp=5000, stretchWeft=5000, shear=1000)
    cmds.setAttr(f"{cloth}.friction", 0.5)
    cmds.pin(cloth, corners)

    cube = cmds.polyCube(
        width=0.12, height=0.12, depth=0.12, subdivisionsX=6, subdivisionsY=6, subdivisionsZ=6, name="cube"
    )[0]
    cmds.setAttr("cube.translate", 0.01, 0.12, 0)
    cmds.setAttr("cube.rotate", 8, 30, 5)
    jelly = cmds.nSoftBody(cube)
    cmds.setAttr(f"{jelly}.volumeResolution", 4)
    cmds.setAttr(f"{jelly}.shapeStiffness", 5)
    cmds.setAttr(f"{jelly}.volumeStiffness", 50)
    cmds.force("syDamp", jelly, damp=0.001)  # stiff cloth would let it bounce for many seconds

    turn = np.linspace(0.3, 2 * np.pi - 0.3, 48)
    cmds.nStrands(
        cmds.createCurves([np.c_[0.18 * np.cos(turn), 0.05 + 0.01 * turn, 0.18 * np.sin(turn)]], name="rope")
    )
