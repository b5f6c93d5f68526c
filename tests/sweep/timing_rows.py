"""How bodies start, stop, jump and play a cache."""

import tempfile

import numpy as np
from sweep import scenes as s
from sweep.measures import X, Y, drop, height, shift, tip_angle, worst_stretch
from sweep.rows import OFF_ON, WIRED, From, falls, given, put_all, rises, vector_rises

from dgsim import cmds


def jumping():
    """Nothing ties the cloth to its input, so it goes along only if the jump is a teleport."""
    s.adrift()
    s.key("sheet.translateX", {1: 0, 3: 5}, "step")


def table_jumping_past():
    s.on_table("nRigid", 0.1, gravity=0)()
    s.key("table.translateY", {1: 0, 3: 0.2}, "step")


def _lifted(shape, by):
    return s.moved(shape, by * Y)[0]


_TABLE, _SHEET = s.moved(s.square(size=4, side=2), 0.5 * X), s.square()
_UP = np.eye(4)
_UP[3, 1] = 0.05
_MATRICES = np.eye(4).ravel().tolist(), _UP.ravel().tolist()


def _cached(kind, scene, shape):
    return given(
        scene, kind, playFromCache=True, positions=_lifted(shape, 0.02), localSpaceMatrix=_MATRICES[1]
    )


def output_height():
    return cmds.getAttr("nClothShape1.outputMesh", time=2).points[:, 1].mean()


def channels_cached():
    with tempfile.TemporaryDirectory() as folder:
        path = cmds.exportGeometry("nClothShape1", f"{folder}/a.xml", 1, 2)
        return len(cmds.cacheFile(query=True, fileName=path, channelName=True))


def leaving_creased_cache():
    s.creased()
    put_all("nCloth", restitutionAngle=20, cacheableAttributes=2)
    cmds.createNCache(f"{_FOLDER.name}/creased.xml", "nClothShape1", start=1, end=12)


_FOLDER = tempfile.TemporaryDirectory()
_CACHED_CLOTH = _cached("nCloth", s.falling, _SHEET)
_CACHED_TABLE = _cached("nRigid", s.on_table("nRigid", 0.1), _TABLE)
_LEAVING_CACHE = given(s.adrift, "nCloth", positions=_SHEET[0], playFromCache={1: 1, 3: 0})
_STILL, _RISING = np.zeros((9, 3)), np.tile(Y, (9, 1))
_LOCAL = given(s.adrift, "nCloth", localSpaceOutput=True, localSpaceMatrix=_MATRICES[1])

ROWS = [
    falls("nCloth.startFrame", (1, 3), s.falling, drop()),
    rises("nRigid.startFrame", (1, 4), s.on_table("nRigid"), drop(6)),
    rises("nCloth.isDynamic", OFF_ON, s.falling, drop()),
    falls("nRigid.isDynamic", OFF_ON, s.on_table("nRigid"), drop()),
    rises("nCloth.active", OFF_ON, s.falling, drop()),
    *vector_rises("nCloth.initialVelocity", -1, 1, s.adrift, shift),
    rises("nCloth.startPositions", ([], _lifted(_SHEET, 1)), s.falling, height()),
    rises("nCloth.startVelocities", ([], _RISING), s.falling, height()),
    falls("nCloth.startSubSteps", (0, 100), s.long_and_stiff, worst_stretch()),
    rises("nCloth.teleport", (False, {1: 0, 3: 1, 4: 0}), jumping, shift(X)),
    falls("nCloth.teleportDistance", (1, 10), jumping, shift(X)),
    falls("nRigid.teleport", (False, {1: 0, 3: 1, 4: 0}), table_jumping_past, shift(Y, 3)),
    rises("nRigid.teleportDistance", (0.1, 1), table_jumping_past, shift(Y, 3)),
    rises("nCloth.playFromCache", OFF_ON, _CACHED_CLOTH, height(6)),
    rises("nRigid.playFromCache", OFF_ON, _CACHED_TABLE, height(6)),
    rises("nCloth.positions", (_lifted(_SHEET, 0.02), _lifted(_SHEET, 0.05)), _CACHED_CLOTH, height(6)),
    rises("nRigid.positions", (_lifted(_TABLE, 0.02), _lifted(_TABLE, 0.05)), _CACHED_TABLE, height(6)),
    rises("nCloth.cacheUnit", (1, 3), _CACHED_CLOTH, height(6)),
    rises("nRigid.cacheUnit", (1, 3), _CACHED_TABLE, height(6)),
    rises("nCloth.cacheableAttributes", (0, 1, 2), s.falling, channels_cached),
    rises("nCloth.velocities", (_STILL, _RISING), _LEAVING_CACHE, height()),
    rises("nCloth.internalState", (From(None), WIRED), leaving_creased_cache, tip_angle(24)),
    falls("nCloth.localSpaceOutput", OFF_ON, _LOCAL, output_height),
    falls("nCloth.localSpaceMatrix", _MATRICES, _LOCAL, output_height),
    rises("nRigid.localSpaceOutput", OFF_ON, _CACHED_TABLE, height(6)),
    rises("nRigid.localSpaceMatrix", _MATRICES, _CACHED_TABLE, height(6), localSpaceOutput=True),
]
