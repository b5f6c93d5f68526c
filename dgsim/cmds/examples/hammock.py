"""Sand is poured into a denim hammock, and weighs it down."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

GRAINS, RADIUS = 5000, 0.005


def build() -> None:
    flat = cmds.polyPlane(width=0.9, height=0.5, subdivisionsX=45, subdivisionsY=25)[0]
    x, _, z = cmds.points(flat).T
    along, across = x / 0.45, z / 0.25
    sag = 0.12 * (1 - along**2) + 0.1 * (1 - across**2) * (1 - 0.6 * along**2)
    cmds.createMesh(np.c_[x, -sag, z * (1 - 0.45 * along**2)], cmds.faces(flat), name="hammock")
    cmds.delete(flat)
    cloth = cmds.nCloth("hammock")
    cmds.fabric(cloth, "denim")
    cmds.setAttr(f"{cloth}.friction", 0.6)
    cmds.pin(cloth, (np.abs(along) > 0.999) | (np.abs(across) > 0.999) & (np.abs(along) < 0.35))

    sand = cmds.nParticle(name="sand", radius=RADIUS, maxCount=GRAINS)[0]
    (spout,) = cmds.emitter(type="volume", volumeShape="cylinder", position=(0, 0.05, 0), rate=3000)
    cmds.emitter(spout, edit=True, awayFromCenter=0, directionX=0, directionY=-1, directionalSpeed=0.8)
    cmds.setAttr(f"{spout}.scale", 0.045, 0.02, 0.045)
    cmds.connectDynamic(sand, emitters=spout)
