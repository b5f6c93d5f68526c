"""A curtain is drawn along a curved rail by its first ring. Give a path to save a picture.

dgsim/cmds/examples/curtain.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.curtain import DRAWN_BY, RADIUS, RINGS
from dgsim.formats import picture

LAST = 44

examples.load("curtain")

if sys.argv[1:]:
    frames = (1, DRAWN_BY // 2, LAST)
    meshes = [cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in frames]
    camera = picture.fit_camera([mesh.points for mesh in meshes], size=(480, 400), elevation=20)
    views = [picture.render([mesh], [cmds.getAttr("rail.worldMesh")], camera=camera) for mesh in meshes]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in frames]))

cmds.currentTime(LAST)
x, y, z = cmds.points("curtain")[RINGS].T
assert np.abs(np.hypot(x, z + RADIUS) - RADIUS).max() < 0.005, "every ring is still on the rail"
assert np.abs(y).max() < 0.001
assert x.min() > 0.19 and (np.diff(x) > 0).all(), "they are gathered at the far end, in their order"
assert cmds.getAttr("nucleus1.crossings") == 0
