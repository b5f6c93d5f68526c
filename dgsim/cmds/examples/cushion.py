"""A limp cushion on the floor is blown up to four times its volume."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

SIDE = 17


def build() -> None:
    # Two panels bulge a little, and meet at their rims, where the solver welds them.
    u, v = np.meshgrid(np.linspace(-1, 1, SIDE), np.linspace(-1, 1, SIDE), indexing="ij")
    top = np.stack([0.25 * u, 0.03 * (1 - u**2) * (1 - v**2), 0.25 * v], -1).reshape(-1, 3)
    index = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
    faces = np.vstack([quads, quads[:, ::-1] + len(top)])

    cushion = cmds.createMesh(
        np.vstack([top, top * (1, -1, 1)]) + np.array([0, 0.035, 0]), faces, name="cushion"
    )
    cloth = cmds.nCloth(cushion)
    cmds.fabric(cloth, "cotton")
    cmds.setAttr(f"{cloth}.thickness", 0.0005)
    cmds.setAttr("nucleus1.usePlane", True)
    volume = cmds.force("syVolume", cushion)
    cmds.setKeyframe(f"{volume}.volume", time=1, value=1)
    cmds.setKeyframe(f"{volume}.volume", time=20, value=4)
