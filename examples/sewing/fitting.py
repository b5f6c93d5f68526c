"""What both sewing examples do with their seams: close them, let the garment settle, and wear it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dgsim import cmds
from dgsim.formats.picture import contact_sheet, fit_camera, render, save_picture
from dgsim.geometry.build import build_mesh

SEWING, SETTLING = 24, 12  # frames, before the motion's first
START = 1 - SEWING - SETTLING


def sew_weightless() -> None:
    """Start early, with no gravity until the seams nearly hold, or the pieces would fall past the body."""
    cmds.setAttr("nucleus1.startFrame", START)
    cmds.setKeyframe("nucleus1.gravity", time=START + SEWING - 4, value=0)
    cmds.setKeyframe("nucleus1.gravity", time=START + SEWING + 4, value=9.8)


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
