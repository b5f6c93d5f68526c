"""Two panels are pulled apart until their seam bursts, from the top down. Give a path to save a picture.

dgsim/cmds/examples/bursting_seam.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.bursting_seam import LAST
from dgsim.formats import picture

examples.load("bursting_seam")
left_seam, right_seam = (np.flatnonzero(cmds.getVertexGroup(side, "seam")) for side in ("left", "right"))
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
