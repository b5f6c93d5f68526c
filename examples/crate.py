"""A crate bounces on a trampoline. Give a path to save a picture."""

import sys

import numpy as np

from dgsim import cmds
from dgsim.formats import picture

LAST, SHOWN = 48, (1, 12, 22)

bed = cmds.polyPlane(width=1.6, height=1.6, subdivisionsX=24, subdivisionsY=24, name="bed")[0]
rim = (np.abs(cmds.points(bed)[:, ::2]) > 0.79).any(1)
cloth = cmds.nCloth(bed)
cmds.fabric(cloth, density=0.5, stretchWarp=4000, stretchWeft=4000, shear=1500, stretchLimit=1)
cmds.setAttr(f"{cloth}.friction", 0.6)
cmds.setAttr(f"{cloth}.selfCollide", False)
cmds.pin(cloth, rim)

cmds.polyCube(width=0.36, height=0.24, depth=0.28, name="crate")
cmds.setAttr("crate.translate", 0.03, 0.75, 0)
cmds.setAttr("crate.rotate", 2, 25, 3)
crate = cmds.nDynamicCollider("crate", mass=4)
cmds.setAttr(f"{crate}.contactEvents", True)

frames = {
    frame: [cmds.getAttr(f"{shape}.worldMesh", time=frame) for shape in ("outputCloth1", "outputCollider1")]
    for frame in range(1, LAST + 1)
}

if sys.argv[1:]:
    seen = [mesh.points for frame in SHOWN for mesh in frames[frame]]
    camera = picture.fit_camera(seen, size=(480, 360), elevation=15)
    views = [picture.render(frames[frame], camera=camera) for frame in SHOWN]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

heights = np.array([box.points[:, 1].mean() for _, box in frames.values()])
lowest = int(heights[:18].argmin())
first, last = (np.linalg.norm(box - box[0], axis=1) for box in (frames[n][1].points for n in (1, LAST)))
assert frames[lowest + 1][0].points[:, 1].min() < -0.08, "the bed gives way"
assert 0.3 < heights[lowest:].max() < heights[0], "and throws the crate up again, though not as high"
assert cmds.events(crate, kind="contact", end=LAST)[0].frame == 10, "after 0.6 m of free fall"
assert np.abs(last - first).max() < 1e-5, "the crate keeps its shape"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in frames)
