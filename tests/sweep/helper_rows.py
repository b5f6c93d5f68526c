"""The nodes that feed a cloth: wrap and deformableMap."""

import numpy as np
from pytest import approx
from sweep import scenes as s
from sweep.measures import Y, distance, drop, height, shift
from sweep.rows import WIRED, From, Reading, falls, given, put, put_all, rises

from dgsim import cmds


def wrapped(shape, driver=None):
    """A pinned cloth, which follows a driver that rises by a tenth in each frame."""

    def build():
        s.mesh(driver or s.square(size=1), "driver")
        s.key("driver.translateY", {1: 0, 11: 1})
        s.mesh(s.square(0.5, size=1), "still")
        s.held("nCloth", shape, "sheet")
        cmds.wrap("sheet", "driver")

    return build


def on_growing_driver():
    """A small loose part, on a driver that doubles in size."""
    wrapped(s.square(0.01, size=0.05))()
    s.key("driver.scaleX", {1: 1, 4: 2})


def over_parting_legs():
    """A strip spans two drivers, of which one rises."""
    points, quads = s.strip(8, 0.8)
    s.mesh(s.moved(s.square(size=0.3), (0, -0.1, 0.15)), "left")
    s.mesh(s.moved(s.square(size=0.3), (0, -0.1, 0.65)), "right")
    s.key("right.translateY", {1: 0, 4: 0.1})
    s.held("nCloth", (points, quads), "sheet")
    cmds.wrap("sheet", ["left", "right"])


def steepest_step():
    return np.abs(np.diff(cmds.getAttr("outputCloth1.worldMesh", time=4).points[::2, 1])).max()


def on_turning_driver():
    wrapped(s.square(0.01))()
    s.key("driver.rotateZ", {1: 0, 4: 30})
    s.mesh(s.square(), "aside")
    cmds.setAttr("aside.translateX", 0.3)


_RIDING = wrapped(s.square(0.01))

WRAP = [
    rises("wrap.envelope", (0, 0.5, 1), _RIDING, shift(Y)),
    falls("wrap.bindFrame", (1, 3), _RIDING, height()),
    falls("wrap.smoothness", (0, 3), over_parting_legs, steepest_step),
    falls("wrap.rigidSize", (0, 0.2), on_growing_driver, distance(0, 2, 4)),
    rises("wrap.inputGeometry", (WIRED, From("stillShape.outMesh")), _RIDING, height()),
    falls("wrap.baseMesh[0]", (WIRED, From("stillShape.worldMesh")), _RIDING, shift(Y)),
    rises("wrap.driverMesh[0]", (From(None), From("stillShape.worldMesh")), _RIDING, height(2)),
    rises("wrap.geomMatrix", (WIRED, From("aside.worldMatrix")), on_turning_driver, shift(Y)),
    Reading("wrap.binding", _RIDING, 4, lambda bound: (bound.point_count, list(bound.bases)), (9, [0])),
    Reading("wrap.outputGeometry", _RIDING, 4, lambda mesh: mesh.points[:, 1], approx(0.31)),
]


def mapped():
    """A deformableMap gives the drag, from the channel R of `paint`, which is 0.2."""
    s.painted_in_air()
    node = cmds.createNode("deformableMap")
    put_all("deformableMap", colorSet="paint")
    put("nCloth.dragMap", From(f"{node}.value"))


_NO_SOURCE = given(mapped, "deformableMap", colorSet="")

DEFORMABLE_MAP = [
    falls("deformableMap.vertexGroup", ("faint", "whole"), _NO_SOURCE, drop()),
    falls("deformableMap.pointAttribute", ("new", "wear"), _NO_SOURCE, drop()),
    falls("deformableMap.colorSet", ("dark", "paint"), mapped, drop()),
    falls("deformableMap.channel", ("R", "G", "B", "A"), mapped, drop()),
    falls("deformableMap.black", (0, 1), mapped, drop()),
    falls("deformableMap.white", (0.2, 1), mapped, drop()),
    Reading("deformableMap.value", given(mapped, "deformableMap", white=3), 1, float, 3),
]

ROWS = WRAP + DEFORMABLE_MAP
