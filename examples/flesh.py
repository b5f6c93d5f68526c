"""A soft arm on two bones bends by 90 degrees, and jiggles when they stop. Give a path to save a picture.

dgsim/cmds/examples/flesh.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture
from dgsim.geometry.enclosure import enclose

SHOWN = (1, 5, 8, 20)

examples.load("flesh")
meshes = {frame: cmds.getAttr("outputSoftBody1.worldMesh", time=frame) for frame in range(1, 21)}

if sys.argv[1:]:
    camera = picture.fit_camera([meshes[frame].points for frame in SHOWN], size=(480, 400), elevation=10)
    views = [picture.render([meshes[frame]], camera=camera) for frame in SHOWN]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

is_hand = meshes[1].points[:, 0] > 0.29
hand = np.array([mesh.points[is_hand].mean(0) for mesh in meshes.values()])
volumes = np.array([enclose(mesh).volumes.sum() for mesh in meshes.values()])
assert np.linalg.norm(hand[-1] - (0, 0.31, 0)) < 0.02, "the flesh follows the bones"
assert np.ptp(hand[7:, 0]) > 0.002, "and goes on moving after they stop"
assert np.abs(volumes / volumes[0] - 1).max() < 0.05
assert cmds.getAttr("nucleus1.crossings", time=20) == 0
