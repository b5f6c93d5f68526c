"""A column of hot smoke lifts a silk sheet that is tied down at its corners."""

from __future__ import annotations

from dgsim import cmds

SIDE, HEIGHT, CUTS = 1.0, 0.7, 30
CORNERS = 0, CUTS, CUTS * (CUTS + 1), (CUTS + 1) ** 2 - 1
LIT = 20  # the frame


def build() -> None:
    sheet = cmds.polyPlane(width=SIDE, height=SIDE, subdivisionsX=CUTS, subdivisionsY=CUTS, name="sheet")[0]
    cmds.setAttr("sheet.translateY", HEIGHT)
    cloth = cmds.nCloth(sheet)
    cmds.fabric(cloth, "silk")
    cmds.setAttr(f"{cloth}.pyroInteraction", True)
    cmds.pin(cloth, CORNERS)
    for frame, scale in (1, 1.0), (12, 0.75):  # the corners close in, which leaves the sheet slack
        for axis in "XZ":
            cmds.setKeyframe(f"sheet.scale{axis}", time=frame, value=scale)

    cmds.pyro(resolution=48, buoyancy=0.5, dissipation=0.4)
    source = cmds.pyroSource(translate=(0, 0.1, 0), scale=(0.4, 0.15, 0.4), temperature=2, density=8)
    for frame, is_on in (1, False), (LIT, True):
        cmds.setKeyframe(f"{source}.active", time=frame, value=is_on, outTangentType="step")
