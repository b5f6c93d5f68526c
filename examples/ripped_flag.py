"""A wind rises to a gale, and rips a worn flag. Give a path to save a picture.

dgsim/cmds/examples/ripped_flag.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture
from dgsim.geometry.adjacency import islands

SHOWN = (12, 24, 32, 40, 48)

examples.load("ripped_flag")
meshes = {frame: cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in range(1, 49)}

if sys.argv[1:]:
    camera = picture.fit_camera([1.3 * meshes[1].points], size=(480, 400), elevation=20)
    views = [picture.render([meshes[frame]], camera=camera) for frame in SHOWN]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

whole, torn = meshes[1], meshes[48]
sizes = np.bincount(islands(len(torn.points), torn.topology.sides))
assert len(meshes[6].points) == len(whole.points), "it bears a breeze"
assert 1 < len(sizes) < 20, "the gale takes a few pieces"
assert sizes[sizes < 12].sum() < 0.02 * sizes.sum(), "and makes no confetti"
assert torn.points[: len(whole.points)][whole.points[:, 0] < -0.5, 0].max() < -0.4, "its sound end stays"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in meshes)
