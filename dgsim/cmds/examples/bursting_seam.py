"""Two panels are pulled apart until their seam bursts, from the top down."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

SIZE, LAST = 0.4, 36


def panel(name: str, way: int, side: int) -> str:
    """A cloth to the left or the right of x = 0, whose outer edge turns away at the top. Returns its seam."""
    y, x = np.meshgrid(np.linspace(SIZE, 0, side), way * np.linspace(0.002, SIZE, side), indexing="ij")
    index = np.arange(side * side).reshape(side, side)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    points = np.stack([x, y, 0.003 * np.sin(40 * y) * np.sin(8 * x)], axis=-1)
    cloth = cmds.nCloth(cmds.createMesh(points.reshape(-1, 3), quads.reshape(-1, 4), name=name))
    cmds.fabric(cloth, "cotton")
    cmds.pin(cloth, index[:, -1])
    cmds.setKeyframe(f"{name}.rotateZ", time=4, value=0)
    cmds.setKeyframe(f"{name}.rotateZ", time=LAST, value=-6 * way)
    return cmds.setVertexGroup(name, "seam", index[:, 0])


def build() -> None:
    cmds.constrain(
        "stitch", panel("left", -1, 13), panel("right", 1, 17), breakDistance=0.004, breakDelay=0.05
    )
