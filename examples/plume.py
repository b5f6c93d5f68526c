"""A column of hot smoke lifts a silk sheet. Give a path to save a picture.

dgsim/cmds/examples/plume.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.plume import CORNERS, HEIGHT, LIT
from dgsim.formats import picture

SHOWN = 18, 32, 48, 60, 72

examples.load("plume")
sheets = {frame: cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in (LIT + 8, *SHOWN)}
smokes = {frame: cmds.getAttr("pyroShape1.outputVolume", time=frame) for frame in SHOWN}

if sys.argv[1:]:
    seen = [picture.smoke_outline(smokes[72]), *(sheet.points for sheet in sheets.values())]
    camera = picture.fit_camera(seen, size=(330, 420), elevation=12)
    views = [picture.render([sheets[frame]], camera=camera, volumes=[smokes[frame]]) for frame in SHOWN]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

heights = {frame: sheet.points[:, 1] for frame, sheet in sheets.items()}
assert heights[LIT + 8].mean() < HEIGHT - 0.15, "it sags until the smoke arrives"
assert heights[72].mean() > HEIGHT + 0.15, "and is then lifted above its corners"
assert np.allclose(heights[72][list(CORNERS)], HEIGHT, atol=1e-5), "which hold"
smoke = smokes[48].dense("density")
assert smoke[:, int(heights[48].max() / smokes[48].cell) + 1 :].sum() < 1e-3 * smoke.sum(), (
    "it holds smoke down"
)
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(1, 73))
