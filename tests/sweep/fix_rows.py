"""What shot fixes add to a body: a take, and a target."""

import numpy as np
from sweep import scenes as s
from sweep.measures import drop, height
from sweep.rows import From, falls, put, rises

from dgsim import cmds


def beside_a_raised_copy():
    s.falling()
    s.mesh(s.square(0.1), "raised")
    cmds.createNode("take")
    put("take.cachedMesh", From("raisedShape.worldMesh"))
    put("take.frame", 3)


def drawn_up():
    beside_a_raised_copy()
    put("nCloth.attractMesh", From("raisedShape.worldMesh"))


def highest():
    return np.max([height(frame)() for frame in range(2, 9)])


ROWS = [
    rises("nCloth.take", (From(None), From("bodyTake1.outTake")), beside_a_raised_copy, height()),
    rises("nCloth.attractMesh", (From(None), From("raisedShape.worldMesh")), beside_a_raised_copy, height()),
    falls("nCloth.targetAttract", (0.4, 1), drawn_up, drop(8)),
    falls("nCloth.targetAttractDamp", (0.1, 1), drawn_up, highest),
]
