"""The nucleus."""

import numpy as np
from sweep import scenes as s
from sweep.measures import X, Y, Z, drop, height, shift, shown_height, squeeze, worst_stretch
from sweep.rows import OFF_ON, falls, given, rises, vector_rises

from dgsim import cmds


def upside_down():
    s.falling()
    cmds.setAttr("nucleus1.rotateZ", 180)


def flicked():
    """The table jumps up and is back before the next frame."""
    s.adrift()
    s.held("nRigid", s.square(-0.02, size=1))
    s.key("table.translateY", {1: 0, 1.5: 0.05, 2: 0})


def gusts():
    """Across the wind."""
    return np.hypot(shift(Y, 3)(), shift(Z, 3)())


_SLOPE = s.on_ground(gravity=X - 2 * Y)
_CORNER = given(s.on_ground(0.4, gravity=-1), "nucleus", planeNormal=(1, 1, 1), planeFriction=2)
_OVER_GROUND = s.on_ground(0.12)

ROWS = [
    rises("nucleus.gravity", (2, 9.8), s.falling, drop()),
    *vector_rises("nucleus.gravityDirection", -1, 1, s.falling, shift),
    falls("nucleus.airDensity", (0, 1, 5), s.falling_in_air, drop(8)),
    rises("nucleus.windSpeed", (-1, 0, 2), s.tracer, shift(X)),
    *vector_rises("nucleus.windDirection", -1, 1, s.tracer, shift),
    rises("nucleus.windNoise", (0, 0.5, 1), s.tracer, gusts),
    falls("nucleus.usePlane", OFF_ON, s.on_ground(), drop()),
    *vector_rises("nucleus.planeOrigin", -0.2, 0.1, _CORNER, lambda axis: shift(axis, 10)),
    rises("nucleus.planeNormal", ((-1, 2, -1), (1, 2, 1)), _OVER_GROUND, shift(X + Z, 8)),
    rises("nucleus.planeNormalX", (-0.5, 0.5), _OVER_GROUND, shift(X, 8)),
    falls("nucleus.planeNormalY", (1, 10), _OVER_GROUND, shift(X, 8), planeNormalX=0.5),
    rises("nucleus.planeNormalZ", (-0.5, 0.5), _OVER_GROUND, shift(Z, 8)),
    falls("nucleus.planeFriction", (0, 0.6), _SLOPE, shift(X)),
    rises("nucleus.planeBounce", (0, 1), _OVER_GROUND, height(6)),
    falls("nucleus.planeStickiness", (0, 1), s.on_ground(gravity=Y), shift(Y)),
    falls("nucleus.useTransform", OFF_ON, upside_down, drop()),
    falls(
        "nucleus.solverQuality", ("draft", "normal", "high", "reference"), s.long_and_stiff, worst_stretch()
    ),
    falls("nCloth.solverQuality", ("draft", "nucleus", "high"), s.long_and_stiff, worst_stretch()),
    falls("nCloth.solverQuality", ("normal", "reference"), s.long_and_stiff, worst_stretch()),
    rises("nucleus.samplesPerFrame", (1, 2), flicked, shift(Y, 3)),
    falls("nucleus.subSteps", (3, 100), s.long_and_stiff, worst_stretch()),
    falls("nucleus.maxSubSteps", (4, 12), s.long_and_stiff, worst_stretch()),
    rises("nucleus.errorLimit", (0.002, 0.05), s.long_and_stiff, worst_stretch()),
    falls("nucleus.maxCollisionIterations", (2, 16), s.stack_of_cloths, squeeze),
    rises("nucleus.collisionSoftness", (0, 1), s.stack_of_cloths, squeeze, maxCollisionIterations=16),
    falls(
        "nucleus.collisionLayerRange", (1, 4), given(s.on_table("nRigid"), "nCloth", collisionLayer=2), drop()
    ),
    rises("nucleus.timeScale", (0.5, 1), s.falling, drop()),
    falls("nucleus.spaceScale", (0.5, 1), s.falling, drop()),
    rises("nucleus.enable", OFF_ON, s.falling, drop()),
    falls("nucleus.startFrame", (1, 3), s.falling, drop()),
    falls("nucleus.currentTime", (1, 2.5, 4), s.falling, shown_height),
]
