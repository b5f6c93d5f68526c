"""A soft cube and a rope fall on a sheet that is pinned at its corners. Give a path to save a picture.

dgsim/cmds/examples/trampoline.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture

SHOWN = (1, 8, 48)
SHAPES = ("outputCloth1", "outputSoftBody1", "outputCurves1")

examples.load("trampoline")

if sys.argv[1:]:
    frames = [[cmds.getAttr(f"{shape}.worldMesh", time=frame) for shape in SHAPES] for frame in SHOWN]
    seen = [mesh.points for meshes in frames for mesh in meshes]
    camera = picture.fit_camera(seen, size=(480, 400), elevation=30)
    views = [picture.render(meshes, camera=camera) for meshes in frames]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

before, (sheet, cube, rope) = (
    [cmds.getAttr(f"{shape}.worldMesh", time=frame).points for shape in SHAPES] for frame in (47, 48)
)
assert sheet[:, 1].min() < -0.06, "the sheet sags under them"
assert 0 < cube[:, 1].min() - sheet[:, 1].min() < 0.03, "the cube lies in the hollow"
assert sheet[:, 1].min() < rope[:, 1].min() < rope[:, 1].max() < 0, "and the rope round it"
assert 24 * np.linalg.norm(cube.mean(0) - before[1].mean(0)) < 0.05, "at rest"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(1, 49))
