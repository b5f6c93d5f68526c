"""A flag flies in a turbulent wind. Give a path to save a picture."""

import sys

import numpy as np

from dgsim import cmds
from dgsim.formats import picture

SHOWN, METRES_A_SECOND = (12, 24, 36), 1 / 24  # Syflex's forces count time in frames

cmds.file(new=True, force=True)
flag = cmds.polyPlane(width=1.2, height=0.8, subdivisionsX=24, subdivisionsY=16, name="flag")[0]
cmds.setAttr("flag.rotateX", 90)
rest = cmds.points(flag)
cloth = cmds.nCloth(flag)
cmds.fabric(cloth, "cotton")
cmds.pin(cloth, rest[:, 0] < -0.59)
cmds.setAttr("nucleus1.airDensity", 0)  # or the nucleus's still air would drag on it too
cmds.force(
    "syTurbulence",
    flag,
    wind=(7 * METRES_A_SECOND, 0, 0),
    intensity=3 * METRES_A_SECOND,
    gridSize=0.4,
    frequency=6,
)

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
