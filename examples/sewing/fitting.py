"""What both sewing examples do with their garment: wear it, and see that nothing crosses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim import cmds
from dgsim.cmds.examples.sewing import SEWING, START
from dgsim.formats.picture import contact_sheet, fit_camera, render, save_picture
from dgsim.geometry.build import build_mesh


def wear(garments: Sequence[str], body: str, last: int, picture: str | None) -> None:
    """Play to the frame `last`, with no crossing in any frame."""
    shown, pictures = np.linspace(START, last, 6).round(), []
    shown[1:3] = START + SEWING // 2, 1
    camera = fit_camera([cmds.points(body)], size=(330, 440))
    for frame in range(START, last + 1):
        cmds.currentTime(frame)
        assert cmds.getAttr("nucleus1.crossings") == 0, frame
        if picture and frame in shown:
            meshes = [
                build_mesh(cmds.points(node), cmds.faces(node), source=node) for node in (*garments, body)
            ]
            pictures.append(render(meshes[:-1], meshes[-1:], camera=camera))
    if picture:
        save_picture(picture, contact_sheet(pictures))
