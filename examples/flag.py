"""A flag flies in a turbulent wind. Give a path to save a picture.

dgsim/cmds/examples/flag.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture

SHOWN = (12, 24, 36)

examples.load("flag")
rest = cmds.points("flag")

if sys.argv[1:]:
    meshes = [cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in SHOWN]
    camera = picture.fit_camera([mesh.points for mesh in meshes], size=(480, 400), elevation=20)
    views = [picture.render([mesh], camera=camera) for mesh in meshes]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

frames = np.array([cmds.getAttr("outputCloth1.worldMesh", time=frame).points for frame in range(13, 37)])
fly = frames[:, rest[:, 0] > 0.59].mean(1)
assert fly[:, 0].min() > 0.2, "it streams out from its pole"
assert np.ptp(fly[:, 2]) > 0.1, "and flaps"
assert cmds.getAttr("nucleus1.stretch", time=36) < 0.03
assert cmds.getAttr("nucleus1.crossings", time=36) == 0
