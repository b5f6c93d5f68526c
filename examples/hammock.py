"""Sand is poured into a hammock, and weighs it down. Give a path to save a picture."""

import sys

import numpy as np
from scipy.interpolate import LinearNDInterpolator

from dgsim import cmds
from dgsim.formats import picture

LAST, SHOWN = 72, (8, 30, 72)
GRAINS, RADIUS = 5000, 0.005

cmds.file(new=True, force=True)
flat = cmds.polyPlane(width=0.9, height=0.5, subdivisionsX=45, subdivisionsY=25)[0]
x, _, z = cmds.points(flat).T
along, across = x / 0.45, z / 0.25
sag = 0.12 * (1 - along**2) + 0.1 * (1 - across**2) * (1 - 0.6 * along**2)
cmds.createMesh(np.c_[x, -sag, z * (1 - 0.45 * along**2)], cmds.faces(flat), name="hammock")
cmds.delete(flat)
cloth = cmds.nCloth("hammock")
cmds.fabric(cloth, "denim")
cmds.setAttr(f"{cloth}.friction", 0.6)
cmds.pin(cloth, (np.abs(along) > 0.999) | (np.abs(across) > 0.999) & (np.abs(along) < 0.35))

sand, shape = cmds.nParticle(name="sand", radius=RADIUS, maxCount=GRAINS)
(spout,) = cmds.emitter(type="volume", volumeShape="cylinder", position=(0, 0.05, 0), rate=3000)
cmds.emitter(spout, edit=True, awayFromCenter=0, directionX=0, directionY=-1, directionalSpeed=0.8)
cmds.setAttr(f"{spout}.scale", 0.045, 0.02, 0.045)
cmds.connectDynamic(sand, emitters=spout)


def meshes_at(frame):
    return [cmds.getAttr(f"{own}.worldMesh", time=frame) for own in ("outputCloth1", shape)]


if sys.argv[1:]:
    frames = [meshes_at(frame) for frame in SHOWN]
    seen = [mesh.points for meshes in frames for mesh in meshes]
    camera = picture.fit_camera(seen, size=(560, 400), elevation=28)
    views = [picture.render(meshes, camera=camera) for meshes in frames]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

for frame in range(2, LAST + 1):
    hammock, grains = (mesh.points for mesh in meshes_at(frame))
    heights = grains[:, 1] - LinearNDInterpolator(hammock[:, ::2], hammock[:, 1])(grains[:, ::2])
    assert (heights > RADIUS).all(), f"a grain has sunk into the hammock, or left it, at frame {frame}"
    assert cmds.getAttr("nucleus1.crossings", time=frame) == 0

assert len(grains) == GRAINS
assert hammock[:, 1].min() < meshes_at(4)[0].points[:, 1].min() - 0.005, "the sand weighs it down"
speeds = np.linalg.norm(cmds.getAttr(f"{shape}.velocity", time=LAST), axis=1)
assert np.percentile(speeds, 99) < 0.05, "and comes to rest"
