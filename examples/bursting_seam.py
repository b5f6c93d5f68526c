"""Two panels are pulled apart until their seam bursts, from the top down. Give a path to save a picture."""

import sys

import numpy as np

from dgsim import cmds
from dgsim.formats import picture

SIZE, LAST = 0.4, 36


def panel(name: str, way: int, side: int) -> tuple[str, np.ndarray]:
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
    return cmds.setVertexGroup(name, "seam", index[:, 0]), index[:, 0]


cmds.file(new=True, force=True)
(left, left_seam), (right, right_seam) = panel("left", -1, 13), panel("right", 1, 17)
cmds.constrain("stitch", left, right, breakDistance=0.004, breakDelay=0.05)
merged = cmds.mergeSeams(["left", "right"])


def gaps(frame: int) -> np.ndarray:
    """At the top of the seam, and at its bottom."""
    cmds.currentTime(frame)
    ends = cmds.points("left")[left_seam[[0, -1]]] - cmds.points("right")[right_seam[[0, -1]]]
    return np.linalg.norm(ends, axis=1)


if sys.argv[1:]:
    frames = (4, 18, LAST)
    meshes = [cmds.getAttr(f"{merged}.worldMesh", time=frame) for frame in frames]
    camera = picture.fit_camera([mesh.points for mesh in meshes], size=(480, 320))
    views = [picture.render([mesh], camera=camera) for mesh in meshes]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in frames]))

assert gaps(4).max() < 0.006, "the seam bears the cloth's own weight"
top, bottom = gaps(LAST)
assert top > 0.06 and bottom < 0.01, "it has burst from the top, and holds where nothing pulls"
assert cmds.getAttr("nucleus1.crossings") == 0
