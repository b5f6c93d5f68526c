"""A jacket's front is buttoned at the hem, and zipped up from there. Give a path to save a picture.

dgsim/cmds/examples/zip.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.zip import TEETH
from dgsim.formats import picture

CLOSED_BY = 36

examples.load("zip")
(jacket,) = cmds.ls(type="nCloth")


def gaps(frame: int) -> np.ndarray:
    cmds.currentTime(frame)
    return np.linalg.norm(np.subtract(*cmds.points(jacket)[TEETH.T]), axis=1)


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
