"""A ball strikes a can in two places, and the dents stay."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

RADIUS, HEIGHT, BALL = 0.1, 0.3, 0.04
DEPTH = 0.045  # m, how far the ball goes in
BLOWS = {8: (2.35, 0.18), 24: (0.65, 0.12)}  # by frame: an angle from +X towards +Z, and a height


def build() -> None:
    can = cmds.polyCylinder(radius=RADIUS, height=HEIGHT, subdivisionsX=48, subdivisionsY=22, name="can")[0]
    cmds.setAttr("can.translateY", HEIGHT / 2)
    lids = np.abs(cmds.points(can)[:, 1] - HEIGHT / 2) > 0.499 * HEIGHT
    metal = cmds.nCloth(can)
    cmds.fabric(metal, density=2, stretchWarp=2e4, stretchWeft=2e4, shear=1e4, bend=0.03)
    cmds.pin(metal, lids)
    for name, value in {"plasticity": True, "yield": 0.003, "hardening": 0.02, "damp": 1}.items():
        cmds.setAttr(f"{metal}.{name}", value)

    ball = cmds.polySphere(radius=BALL, subdivisionsX=24, subdivisionsY=16, name="ball")[0]
    for frame, (angle, height) in BLOWS.items():
        for later, gap in ((-6, 0.1), (0, -DEPTH), (6, 0.1)):
            _key_ball(frame + later, angle, height, gap)
    _key_ball(36, -0.6, BALL, 0.06)
    cmds.nRigid(ball)


def _key_ball(frame: int, angle: float, height: float, gap: float) -> None:
    reach = RADIUS + BALL + gap
    for axis, value in zip("XYZ", (reach * np.cos(angle), height, reach * np.sin(angle)), strict=True):
        cmds.setKeyframe(
            f"ball.translate{axis}", time=frame, value=value, inTangentType="flat", outTangentType="flat"
        )
