"""The turning head in dgsim, through its commands and at its defaults."""

from __future__ import annotations

import numpy as np

from benchmarks.hair import scene
from dgsim import cmds


def build(strands: int, frames: int) -> tuple[str, str]:
    """The curves, and their body."""
    cmds.file(new=True, force=True)
    head = cmds.polySphere(radius=scene.HEAD, subdivisionsAxis=32, subdivisionsHeight=24, name="head")[0]
    curves = cmds.createCurves(list(scene.groom(strands)), name="hair")
    for moved in (head, curves):
        for frame in range(frames + 1):
            cmds.setKeyframe(moved, attribute="rotateY", time=frame + 1, value=np.degrees(scene.angle(frame)))
    body = cmds.nStrands(curves, preset="Hair")
    cmds.nRigid(head)
    return curves, body


def set_up(strands: int, frames: int) -> scene.Step:
    curves, _ = build(strands, frames)

    def step(frame: int) -> tuple[np.ndarray, int]:
        cmds.currentTime(frame + 1)
        return cmds.points(curves), cmds.getAttr("nucleus1.substepsTaken")

    return step


if __name__ == "__main__":
    scene.run_from_command_line(set_up)
