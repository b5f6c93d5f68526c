"""Render the pictures of the editor's gallery: `python docs/render_gallery.py [EXAMPLE...]`."""

import sys
from pathlib import Path

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.playblast import shown_volumes
from dgsim.cmds.resolve import find_geometry
from dgsim.formats import picture

FOLDER = Path(__file__).resolve().parents[1] / "ui" / "dgsim_ui" / "documents" / "pictures"
SIZE = (400, 300)  # twice what is shown, for dense screens

for name in sys.argv[1:] or examples.EXAMPLES:
    examples.load(name)
    cmds.currentTime(examples.EXAMPLES[name].best_frame)
    shapes = cmds.ls(type="mesh", noIntermediate=True)
    is_cloth = {shape: find_geometry(shape).input_shape.name != shape for shape in shapes}
    is_cloth |= dict.fromkeys(cmds.ls(type="nParticle"), True)
    cloths, others = (
        [cmds.getAttr(f"{shape}.worldMesh") for shape in shapes if is_cloth[shape] is wanted]
        for wanted in (True, False)
    )
    volumes = shown_volumes(cmds.currentTime(query=True))
    outlines = [*(mesh.points for mesh in cloths + others), *map(picture.smoke_outline, volumes)]
    camera = picture.fit_camera(outlines, size=SIZE, elevation=18)
    shown = picture.render(cloths, others, camera=camera, volumes=volumes)
    picture.save_picture(FOLDER / f"{name}.jpg", shown)
