"""A flag flies in a turbulent wind."""

from __future__ import annotations

from dgsim import cmds

METRES_A_SECOND = 1 / 24  # Syflex's forces count time in frames


def build() -> None:
    flag = cmds.polyPlane(width=1.2, height=0.8, subdivisionsX=24, subdivisionsY=16, name="flag")[0]
    cmds.setAttr("flag.rotateX", 90)
    rest = cmds.points(flag)
    cloth = cmds.nCloth(flag)
    cmds.fabric(cloth, "cotton")
    cmds.pin(cloth, rest[:, 0] < -0.59)
    cmds.setAttr("nucleus1.airDensity", 0)  # or the nucleus's still air would drag on it too
    cmds.force(
        "syTurbulence",
        flag,
        wind=(7 * METRES_A_SECOND, 0, 0),
        intensity=3 * METRES_A_SECOND,
        gridSize=0.4,
        frequency=6,
    )
