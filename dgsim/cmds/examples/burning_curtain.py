"""A burner sets a curtain alight. It burns through, and its lower part falls."""

from __future__ import annotations

from dgsim import cmds

WIDTH, LENGTH, TOP = 0.8, 1.2, 1.6
COLUMNS, ROWS = 24, 36
BURNER = 1.05  # its height


def build() -> None:
    cmds.polyCube(width=1, height=0.03, depth=0.03, name="rail")
    cmds.setAttr("rail.translateY", TOP + 0.015)
    sheet = cmds.polyPlane(
        width=WIDTH, height=LENGTH, subdivisionsX=COLUMNS, subdivisionsY=ROWS, name="curtain"
    )[0]
    cmds.xform(sheet, rotation=(90, 0, 0), translation=(0, TOP - LENGTH / 2, 0))
    cloth = cmds.nCloth(sheet)
    cmds.fabric(cloth, "cotton", stretchWarp=600, stretchWeft=600)
    cmds.pin(cloth, cmds.points(sheet)[:, 1] > TOP - 1e-3)
    for name, value in {
        "pyroInteraction": True,
        "tearing": True,
        "tearThreshold": 0.05,
        "heatDamageRate": 2,
        "heatSoftening": 0.8,
        "fuelRate": 0.02,
        "simulationData": True,
    }.items():
        cmds.setAttr(f"{cloth}.{name}", value)
    cmds.setAttr("nucleus1.usePlane", True)
    cmds.setAttr("nucleus1.planeFriction", 0.6)

    cmds.pyro(size=(1.4, 2.4, 1), resolution=56, fire=True, cooling=3, dissipation=0.5)
    burner = cmds.pyroSource(
        scale=(0.14,) * 3, translate=(0, BURNER, 0.03), density=0, temperature=1.5, fuel=25
    )
    for frame, x in (1, -WIDTH / 2), (48, WIDTH / 2):
        cmds.setKeyframe(f"{burner}.translateX", time=frame, value=x)
    for frame, is_on in (1, True), (60, False):
        cmds.setKeyframe(f"{burner}.active", time=frame, value=is_on, outTangentType="step")
