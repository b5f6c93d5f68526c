"""Strain, stress and damage. The heat maps' attributes are tested with the pictures."""

import numpy as np
import pytest
from nodes.nucleus.data_scenes import G, column, rope, strip
from sweep.rows import OFF_ON, Reading, falls, given, in_scene, rises

from dgsim.cmds.current import scene


def most(plug, frame=8):
    node, name = in_scene(plug).split(".")
    return lambda: scene().node(node)[name].get(frame).max(initial=0)


def small():
    strip(cells=4)


def clamped():
    rope(clampEnds=True, bendingStiffness=1)


_SIDEWAYS = {"gravityDirection": (0, 0, 1)}
_STIFF = given(small, "fabric", bend=0.1)
_WORN = given(small, "nCloth", damageStart=0.01)
_RELIEVED = given(_WORN, "nucleus", gravity={1: G, 5: 0})
_DAMAGE = most("nCloth.damage")

ROWS = [
    rises("nCloth.simulationData", OFF_ON, small, most("nCloth.strain")),
    rises("nCloth.measureBending", OFF_ON, given(_STIFF, "nucleus", **_SIDEWAYS), most("nCloth.strain")),
    rises("nStrands.measureBending", OFF_ON, given(clamped, "nucleus", **_SIDEWAYS), most("nStrands.strain")),
    falls("nCloth.damageStart", (0.005, 0.015), small, _DAMAGE),
    rises("nCloth.damageBuildUp", (5, 20), _WORN, _DAMAGE),
    falls("nCloth.damageRecovery", (0, 0.1), _RELIEVED, _DAMAGE),
    Reading("nCloth.strain", small, 30, np.mean, pytest.approx(G / 2 / 400, rel=0.15)),
    Reading("nCloth.stress", small, 30, np.mean, pytest.approx(G / 2, rel=0.15)),
    Reading("nCloth.damage", given(_WORN, "nCloth", damageBuildUp=1000), 8, np.max, 1),
    Reading("nStrands.stress", rope, 24, np.max, pytest.approx(G, rel=0.05)),
    Reading("nSoftBody.stress", column, 24, np.median, pytest.approx(1000 * G * 0.2, rel=0.1)),
]
