"""A curtain burns through, and its lower part falls. Give a path to save a picture.

dgsim/cmds/examples/burning_curtain.py builds the scene.
"""

import sys

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.burning_curtain import BURNER, COLUMNS, LENGTH, ROWS, TOP
from dgsim.formats import picture
from dgsim.geometry.adjacency import islands

SHOWN = 12, 24, 40, 52, 96

examples.load("burning_curtain")
curtains = {frame: cmds.getAttr("outputCloth1.worldMesh", time=frame) for frame in (4, *SHOWN)}
fires = {frame: cmds.getAttr("pyroShape1.outputVolume", time=frame) for frame in SHOWN}

if sys.argv[1:]:
    seen = [picture.smoke_outline(fires[24]), *(curtain.points for curtain in curtains.values())]
    camera, rail = (
        picture.fit_camera(seen, size=(300, 420), elevation=12),
        cmds.getAttr("railShape.worldMesh"),
    )
    views = [
        picture.render([curtains[frame]], [rail], camera=camera, volumes=[fires[frame]]) for frame in SHOWN
    ]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

assert len(curtains[4].points) == (COLUMNS + 1) * (ROWS + 1), "it bears its own weight"
assert fires[24].fields["flame"].max() > 1 and fires[96].fields["flame"].max() < 0.01, (
    "it burns, and goes out"
)
heights = curtains[96].points[:, 1]
assert (heights < 0.3).mean() > 0.9 * (BURNER - TOP + LENGTH) / LENGTH, "what was below the burner has fallen"
assert (heights > BURNER).mean() > 0.15, "and the top still hangs"
assert islands(len(heights), curtains[96].topology.sides).max() < 10, "it parts, and does not crumble"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(1, 97))
