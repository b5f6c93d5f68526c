"""A magnet lifts a cloth from the floor by its middle, and drops it. Give a path to save a picture."""

import sys

import numpy as np

from dgsim import cmds
from dgsim.formats import picture

SHOWN, RELEASE = (10, 24, 38), 25

cmds.file(new=True, force=True)
sheet = cmds.polyPlane(width=0.6, height=0.6, subdivisionsX=18, subdivisionsY=18, name="sheet")[0]
cmds.setAttr("sheet.translateY", 0.005)
cmds.fabric(cmds.nCloth(sheet), "cotton")
cmds.setAttr("nucleus1.usePlane", True)
cmds.force("syDamp", sheet, damp=0.0005)

# A few vertices bear the weight of all, so they are pulled with many times Earth's 0.017.
middle = np.linalg.norm(cmds.points(sheet), axis=1) < 0.05
magnet = cmds.force("syMagnet", sheet, middle, distanceMax=0.3, strength=1.5)
cmds.setKeyframe(f"{magnet}.translateY", time=1, value=0.02)
cmds.setKeyframe(f"{magnet}.translateY", time=20, value=0.45)
cmds.setKeyframe(f"{magnet}.active", time=1, value=1)
cmds.setKeyframe(f"{magnet}.active", time=RELEASE, value=0)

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
