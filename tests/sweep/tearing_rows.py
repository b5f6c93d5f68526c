"""Tearing."""

import numpy as np
from sweep import scenes as s
from sweep.rows import OFF_ON, falls, put_all, rises

from dgsim import cmds

_SHEET = s.square(side=13, size=1)


def pulled():
    """Its ends part by a hundredth of its length in each frame."""
    cloth = s.cloth(_SHEET, tearing=True)
    cmds.pin(cloth, np.abs(_SHEET[0][:, 0]) > 0.49)
    s.key("sheet.scaleX", {1: 1, 101: 2})
    s.world(gravity=0)


def nicked():
    """It is weak only at one place on its border."""
    pulled()
    is_weak = (np.abs(_SHEET[0][:, 0]) < 0.01) & (_SHEET[0][:, 2] > 0.4)
    cmds.setMap("nClothShape1", "tearThreshold", np.where(is_weak, 0.2, 1))
    put_all("nCloth", tearThreshold=0.2)


def new_points(frame):
    def measure():
        cmds.currentTime(frame)
        return len(cmds.points("sheet")) - len(_SHEET[0])

    return measure


ROWS = [
    rises("nCloth.tearing", OFF_ON, pulled, new_points(14)),
    falls("nCloth.tearThreshold", (0.04, 0.2), pulled, new_points(8)),
    falls("nCloth.tearResistance", (0.05, 1), nicked, new_points(8)),
    rises("nCloth.tearsPerFrame", (0, 1, 3), pulled, new_points(6), tearThreshold=0.03),
]
