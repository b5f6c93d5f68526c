"""A limp cushion on the floor is blown up to four times its volume. Give a path to save a picture."""

import sys

import numpy as np

from dgsim import cmds
from dgsim.formats import picture

SHOWN, SIDE = (1, 10, 30), 17

# Two panels bulge a little, and meet at their rims, where the solver welds them.
u, v = np.meshgrid(np.linspace(-1, 1, SIDE), np.linspace(-1, 1, SIDE), indexing="ij")
top = np.stack([0.25 * u, 0.03 * (1 - u**2) * (1 - v**2), 0.25 * v], -1).reshape(-1, 3)
index = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
faces = np.vstack([quads, quads[:, ::-1] + len(top)])

cmds.file(new=True, force=True)
cushion = cmds.createMesh(np.vstack([top, top * (1, -1, 1)]) + np.array([0, 0.035, 0]), faces, name="cushion")
cloth = cmds.nCloth(cushion)
cmds.fabric(cloth, "cotton")
cmds.setAttr(f"{cloth}.thickness", 0.0005)
cmds.setAttr("nucleus1.usePlane", True)
volume = cmds.force("syVolume", cushion)
cmds.setKeyframe(f"{volume}.volume", time=1, value=1)
cmds.setKeyframe(f"{volume}.volume", time=20, value=4)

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
