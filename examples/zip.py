"""A jacket's front is buttoned at the hem, and zipped up from there. Give a path to save a picture."""

import sys

import numpy as np

from dgsim import cmds
from dgsim.formats import picture

ROWS, COLUMNS, HEIGHT, RADIUS = 13, 25, 0.5, 0.17
CLOSED_BY = 36

# A tube round a torso, open at the front, and wider open toward the top.
up, around = np.meshgrid(np.linspace(0, 1, ROWS), np.linspace(-1, 1, COLUMNS), indexing="ij")
angle = around * (np.pi - 0.08 - 0.25 * up)
points = np.stack([-RADIUS * np.sin(angle), HEIGHT * up, -RADIUS * np.cos(angle)], axis=-1)
index = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)
quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
teeth = index[:, [0, -1]]

cmds.file(new=True, force=True)
torso = cmds.polyCylinder(radius=0.135, height=0.7, subdivisionsX=24, name="torso")[0]
cmds.setAttr("torso.translateY", HEIGHT / 2)
cmds.nRigid(torso)
jacket = cmds.nCloth(cmds.createMesh(points.reshape(-1, 3), quads.reshape(-1, 4), name="jacket"))
cmds.fabric(jacket, "denim", bend=1e-3)
cmds.pin(jacket, index[-1, 9:-9])

# Buttons: one force with several springs, whose length is a factor on each.
buttons = cmds.force("sySpring", jacket, teeth[0], name="buttons")
cmds.addSpring(buttons, teeth[1])
cmds.setAttr(f"{buttons}.length", 0)

# The zip: a spring for each tooth. Its length is in scene units, and is keyed shut in turn.
for number, pair in enumerate(teeth[2:]):
    tooth = cmds.force("sySpring", jacket, pair, name="tooth#")
    cmds.setKeyframe(f"{tooth}.length", time=1 + 2 * number, value=cmds.getAttr(f"{tooth}.length"))
    cmds.setKeyframe(f"{tooth}.length", time=10 + 2 * number, value=0)


def gaps(frame: int) -> np.ndarray:
    cmds.currentTime(frame)
    return np.linalg.norm(np.subtract(*cmds.points(jacket)[teeth.T]), axis=1)


if sys.argv[1:]:
    frames = (1, 16, CLOSED_BY)
    meshes = [cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in frames]
    body = cmds.getAttr("torso.worldMesh")
    camera = picture.fit_camera([body.points, meshes[0].points], size=(360, 480), azimuth=10)
    views = [picture.render([mesh], [body], camera=camera) for mesh in meshes]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in frames]))

closed = 1.5 * cmds.getAttr(f"{jacket}.thickness")
assert gaps(16)[:5].max() < closed < 0.05 < gaps(16)[-3:].min(), "halfway, only the lower part is closed"
assert gaps(CLOSED_BY).max() < closed
assert cmds.getAttr("nucleus1.crossings") == 0
