"""Sand is poured into a hammock, and weighs it down. Give a path to save a picture.

dgsim/cmds/examples/hammock.py builds the scene.
"""

import sys

import numpy as np
from scipy.interpolate import LinearNDInterpolator

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.hammock import GRAINS, RADIUS
from dgsim.formats import picture

LAST, SHOWN = 72, (8, 30, 72)

examples.load("hammock")
frames = {
    frame: [cmds.getAttr(f"{shape}.worldMesh", time=frame) for shape in ("outputCloth1", "sandShape")]
    for frame in range(2, LAST + 1)
}

if sys.argv[1:]:
    seen = [mesh.points for frame in SHOWN for mesh in frames[frame]]
    camera = picture.fit_camera(seen, size=(560, 400), elevation=28)
    views = [picture.render(frames[frame], camera=camera) for frame in SHOWN]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

for frame, meshes in frames.items():
    hammock, grains = (mesh.points for mesh in meshes)
    heights = grains[:, 1] - LinearNDInterpolator(hammock[:, ::2], hammock[:, 1])(grains[:, ::2])
    assert (heights > RADIUS).all(), f"a grain has sunk into the hammock, or left it, at frame {frame}"
    assert cmds.getAttr("nucleus1.crossings", time=frame) == 0

assert len(grains) == GRAINS
assert hammock[:, 1].min() < frames[4][0].points[:, 1].min() - 0.005, "the sand weighs it down"
speeds = np.linalg.norm(cmds.getAttr("sandShape.velocity", time=LAST), axis=1)
assert np.percentile(speeds, 99) < 0.05, "and comes to rest"
