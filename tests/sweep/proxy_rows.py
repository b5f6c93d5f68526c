"""Solving cloth on a reduced or a custom mesh."""

import numpy as np
from sweep import scenes as s
from sweep.measures import Y, shift
from sweep.rows import From, Reading, falls, given, rises

from dgsim import cmds

_FINE, _COARSE = s.square(side=13), s.square(side=3)


def fine():
    s.cloth(_FINE)
    s.world()


def solved_points():
    return len(cmds.getAttr("nucleus1.snapshot", time=1).roll.members[0].body.points)


def with_meshes():
    """It is pinned at a corner, and one of the two coarse meshes rises."""
    fine()
    for name in ("still", "rising"):
        s.mesh(_COARSE, name)
    s.key("rising.translateY", {1: 0, 4: 0.5})
    cmds.setSimulationMesh("sheet", "still")
    cmds.pin("sheet", [0])


def with_group():
    with_meshes()
    cmds.setVertexGroup("still", "all", range(9))


# Its last quad lies apart, and nothing that is seen follows it.
_WITH_TAG = np.vstack([_COARSE[0], _COARSE[0][_COARSE[1][0]] + 5]), np.vstack([_COARSE[1], np.arange(9, 13)])
_TAG_UP = np.outer(np.arange(13) >= 9, Y)


def with_tag():
    fine()
    cmds.setSimulationMesh("sheet", s.mesh(_WITH_TAG, "tagged"))


def tag_height():
    (positions, _), *_ = cmds.getAttr("nucleus1.snapshot", time=3).motions.values()
    return positions[9:, 1].mean() - 5


_STARTED = given(
    with_tag,
    "nCloth",
    startPositions=_FINE[0],
    startVelocities=0 * _FINE[0],
    startProxyPositions=_WITH_TAG[0],
)
_MESHES = From("stillShape.worldMesh"), From("risingShape.worldMesh")

ROWS = [
    falls("nCloth.simulationResolution", ("full", "50%", "33%", "25%", "custom"), with_meshes, solved_points),
    rises("nCloth.simulationMesh", _MESHES, with_meshes, shift(Y, 4, [0])),
    rises("nCloth.startProxyPositions", (_WITH_TAG[0], _WITH_TAG[0] + _TAG_UP), _STARTED, tag_height),
    rises("nCloth.startProxyVelocities", (0 * _TAG_UP, _TAG_UP), _STARTED, tag_height),
    Reading("nCloth.customMesh", with_meshes, 1, lambda mesh: len(mesh.points), 9),
    Reading("nCloth.customGroups", with_group, 1, lambda groups: len(groups["all"].vertices), 169),
]
