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
    # The camera follows it, and faces the crack a little from one side.
    ball = meshes[burst].points - meshes[burst].points.mean(0)
    x, _, z = ball[len(meshes[1].points) :].mean(0)
    aim = {"size": (400, 400), "azimuth": np.degrees(np.arctan2(x, z)) + 35, "elevation": 20}
    lowest = -np.inf, meshes[LAST].points[:, 1].min(), -np.inf
    spaces = [np.maximum(meshes[n].points.mean(0) + 1.6 * ball, lowest) for n in shown]
    cameras = [picture.fit_camera([space], **aim) for space in spaces]
    views = [picture.render([meshes[n]], camera=camera) for n, camera in zip(shown, cameras, strict=True)]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in shown]))

heights = {frame: np.ptp(mesh.points[:, 1]) for frame, mesh in meshes.items()}
assert abs(heights[burst] / heights[1] - 1.25) < 0.05, "it bursts at its tearThreshold"
assert heights[LAST] < 0.4 * heights[1], "the air is out"
sizes = np.sort(np.bincount(islands(len(meshes[LAST].points), meshes[LAST].topology.sides)))
assert len(sizes) <= 4 and sizes[-2:].sum() > 0.95 * sizes.sum(), "a crack, and no confetti"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in meshes)
