"""A magnet lifts a cloth from the floor by its middle, and drops it. Give a path to save a picture.

dgsim/cmds/examples/magnet.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.magnet import RELEASE
from dgsim.formats import picture

SHOWN = (10, 24, 38)

examples.load("magnet")
sheet, middle = "sheet", np.linalg.norm(cmds.points("sheet"), axis=1) < 0.05

if sys.argv[1:]:
    meshes = [cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in SHOWN]
    camera = picture.fit_camera([mesh.points for mesh in meshes], size=(480, 400), elevation=20)
    views = [picture.render([mesh], camera=camera) for mesh in meshes]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

cmds.currentTime(RELEASE - 1)
assert np.linalg.norm(cmds.points(sheet)[middle].mean(0) - (0, 0.45, 0)) < 0.03, "it hangs from the magnet"
assert cmds.points(sheet)[:, 1].min() < 0.1, "by its middle alone"
cmds.currentTime(SHOWN[-1])
assert cmds.points(sheet)[:, 1].max() < 0.2, "and falls when that is switched off"
assert cmds.getAttr("nucleus1.crossings") == 0
