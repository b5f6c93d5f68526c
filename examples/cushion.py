"""A limp cushion on the floor is blown up to four times its volume. Give a path to save a picture.

dgsim/cmds/examples/cushion.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture

SHOWN = (1, 10, 30)

examples.load("cushion")
cushion, faces = "cushion", np.array(cmds.faces("cushion"))

if sys.argv[1:]:
    meshes = [cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in SHOWN]
    camera = picture.fit_camera([mesh.points for mesh in meshes], size=(480, 400), elevation=20)
    views = [picture.render([mesh], camera=camera) for mesh in meshes]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))


def volume_at(frame: int) -> float:
    points = cmds.getAttr("outputCloth1.worldMesh", time=frame).points
    return float(np.linalg.det(points[np.vstack([faces[:, :3], faces[:, [0, 2, 3]]])]).sum() / 6)


cmds.currentTime(30)
assert abs(volume_at(30) / volume_at(1) - 4) < 0.2
assert cmds.points(cushion)[:, 1].min() > 0, "it stays on the floor"
assert cmds.getAttr("nucleus1.crossings") == 0
