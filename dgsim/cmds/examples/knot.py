"""A loose overhand knot is pulled tight."""

from __future__ import annotations

import numpy as np

from dgsim import cmds

SIZE, POINTS, TIGHT_BY = 0.025, 90, 30
TIGHT_LENGTH = 10.1 * 2 * 0.005  # that the tightest overhand knot takes up: 10.1 diameters


def loose_knot() -> np.ndarray:
    """A trefoil, cut open at one lobe, with its ends led off along X."""
    t = np.linspace(0.6, 2 * np.pi - 0.6, 200) + np.pi
    loops = SIZE * np.c_[np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -0.7 * np.sin(3 * t)]
    lead = np.array([4 * SIZE * np.sign(loops[0, 0]), 0, 0])
    line = np.vstack([loops[0] + lead, loops, loops[-1] - lead])
    way = np.append(0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1)))
    line = np.transpose([np.interp(np.linspace(0, way[-1], POINTS), way, column) for column in line.T])
    for _ in range(6):  # round off the corners
        line[1:-1] = (line[:-2] + 2 * line[1:-1] + line[2:]) / 4
    return line


def build() -> None:
    line = loose_knot()
    rope = cmds.nStrands(cmds.createCurves([line], name="rope"))
    cmds.setAttr(f"{rope}.restShape", "Straight")
    cmds.setAttr(f"{rope}.selfCollide", True)
    cmds.setAttr(f"{rope}.pinPoints", "Both Ends")

    length = np.linalg.norm(np.diff(line, axis=0), axis=1).sum()
    pull = (length - 1.05 * TIGHT_LENGTH) / np.ptp(line[:, 0]) - 1
    shares = np.sin(np.linspace(0, np.pi / 2, TIGHT_BY)) ** 2
    cmds.animatePoints("rope", line * (1 + pull * shares[:, None, None] * [1, 0, 0]))
