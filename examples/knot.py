"""A loose overhand knot is pulled tight, and holds. Give a path to save a picture.

dgsim/cmds/examples/knot.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture

SHOWN = (1, 16, 48)
SHAPES = ("outputCurves1",)

examples.load("knot")

if sys.argv[1:]:
    frames = [[cmds.getAttr(f"{shape}.worldMesh", time=frame) for shape in SHAPES] for frame in SHOWN]
    seen = [mesh.points for meshes in frames for mesh in meshes]
    camera = picture.fit_camera(seen, size=(480, 400), elevation=15)
    views = [picture.render(meshes, camera=camera) for meshes in frames]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

cmds.currentTime(48)
rope, diameter = cmds.points("rope"), 2 * cmds.getAttr("nStrandsShape1.radius")
length = np.linalg.norm(np.diff(rope, axis=0), axis=1).sum()
taken_up = (length - np.linalg.norm(rope[-1] - rope[0])) / diameter
assert 9 < taken_up < 12, "the tightest overhand knot takes up 10.1 diameters of rope"
assert (np.diff(rope[:, 0]) * (rope[-1, 0] - rope[0, 0]) < 0).any(), "the rope still doubles back"
distances = np.linalg.norm(rope[:, None] - rope, axis=2)[np.triu_indices(len(rope), 4)]
assert 0.7 * diameter < distances.min() < 1.1 * diameter, "and its turns press on each other"
assert cmds.getAttr("nucleus1.stretch") < 0.02
