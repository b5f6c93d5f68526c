"""A woven net of strands catches a soft ball. Give a path to save a picture.

dgsim/cmds/examples/net.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture

SHOWN = (1, 6, 24)
SHAPES = ("outputCurves1", "outputSoftBody1")

examples.load("net")

if sys.argv[1:]:
    frames = [[cmds.getAttr(f"{shape}.worldMesh", time=frame) for shape in SHAPES] for frame in SHOWN]
    seen = [mesh.points for meshes in frames for mesh in meshes]
    camera = picture.fit_camera(seen, size=(480, 400), elevation=20)
    views = [picture.render(meshes, camera=camera) for meshes in frames]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

start = cmds.points("net")
cmds.currentTime(24)
net, ball = cmds.points("net"), cmds.points("ball")
assert abs(ball[:, 1].min() - net[:, 1].min()) < 0.03, "the ball lies in the net"
assert net[:, 1].min() < start[:, 1].min() - 0.005, "and weighs it down"
assert np.abs(ball.mean(0)[::2]).max() < 0.1
assert cmds.getAttr("nucleus1.stretch") < 0.02
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(1, 25))
