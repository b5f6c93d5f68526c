"""A balloon is pumped up until it bursts, and the rag falls. Give a path to save a picture.

dgsim/cmds/examples/bursting_balloon.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture
from dgsim.geometry.adjacency import islands

examples.load("bursting_balloon")
LAST = examples.EXAMPLES["bursting_balloon"].last_frame
meshes = {frame: cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in range(1, LAST + 1)}
burst = min(frame for frame, mesh in meshes.items() if len(mesh.points) > len(meshes[1].points))

if sys.argv[1:]:
    shown = 1, burst, burst + 1, burst + 3, LAST
    camera = picture.fit_camera([meshes[n].points for n in shown], size=(400, 400), azimuth=80, elevation=20)
    views = [picture.render([meshes[n]], camera=camera) for n in shown]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in shown]))

heights = {frame: np.ptp(mesh.points[:, 1]) for frame, mesh in meshes.items()}
assert abs(heights[burst] / heights[1] - 1.25) < 0.05, "it bursts at its tearThreshold"
assert heights[LAST] < 0.4 * heights[1], "the air is out"
sizes = np.sort(np.bincount(islands(len(meshes[LAST].points), meshes[LAST].topology.sides)))
assert len(sizes) <= 4 and sizes[-2:].sum() > 0.95 * sizes.sum(), "a crack, and no confetti"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in meshes)
