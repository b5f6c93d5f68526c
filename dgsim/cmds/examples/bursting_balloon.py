"""A balloon is pumped up until it bursts, and the rag falls."""

from __future__ import annotations

from dgsim import cmds


def build() -> None:
    balloon = cmds.polySphere(radius=0.2, subdivisionsX=32, subdivisionsY=24, name="balloon")[0]
    cmds.setAttr(f"{balloon}.translateY", 0.5)
    cloth = cmds.nCloth(balloon)
    cmds.fabric(cloth, density=0.25, stretchWarp=300, stretchWeft=300, shear=150, stretchLimit=2, bend=2e-5)
    cmds.pin(cloth, [cmds.points(balloon)[:, 1].argmax()])
    for name, value in {
        "thickness": 0.002,
        "pressureMethod": "Volume Tracking Model",
        "incompressibility": 20,
        "pumpRate": 4,
        "tearing": True,
        "tearThreshold": 0.25,
        "leakOnTear": True,
    }.items():
        cmds.setAttr(f"{cloth}.{name}", value)
