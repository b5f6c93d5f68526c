"""A ball is driven through a sheet that is held all round. Give a path to save a picture.

dgsim/cmds/examples/ball_through_sheet.py builds the scene.
"""

import sys

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.formats import picture
from dgsim.geometry.adjacency import islands

SHOWN = (8, 12, 16, 36)

examples.load("ball_through_sheet")
meshes = {frame: cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in range(1, 37)}

if sys.argv[1:]:
    camera = picture.fit_camera([meshes[frame].points for frame in SHOWN], size=(480, 400), elevation=30)
    balls = {frame: cmds.getAttr("ballShape.worldMesh", time=frame) for frame in SHOWN}
    views = [picture.render([meshes[frame]], [balls[frame]], camera=camera) for frame in SHOWN]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

whole, torn = meshes[1], meshes[36]
assert len(meshes[6].points) == len(whole.points), "it holds at first"
assert 12 < len(torn.points) - len(whole.points) < 160, "then opens by a few cracks"
assert islands(len(torn.points), torn.topology.sides).max() == 0, "no scrap comes off"
assert torn.points[:, 1].min() > -0.5, "and the ball has gone through"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in meshes)
