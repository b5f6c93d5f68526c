"""The nodes of a pre-roll, on a limb that is bent and moving at frame 1."""

import numpy as np
from geometry import limbs
from pytest import approx
from sweep.rows import WIRED, From, Reading, falls, rises

from dgsim import cmds
from dgsim.nodes.animator import Clip
from dgsim.nodes.matrices import affine
from dgsim.nodes.mesh_data import EMPTY_MESH

_REST = limbs.tube()[0]
_SHOT = limbs.shot(_REST, 2)
_SKINNED = Clip(list(_SHOT), 1, skin=limbs.skin(_REST, [limbs.pose(0), limbs.pose(1)]))
_MATRICES = [affine(np.eye(3), np.array([0, y, 0])).ravel().tolist() for y in (0, -0.5)]


def dressed():
    cmds.createMesh(*limbs.tube(), name="rest")
    cmds.animatePoints(cmds.createMesh(*limbs.tube(), name="body"), _SHOT)
    cmds.nRigid("body")
    cmds.nCloth(cmds.createMesh(*limbs.tube(0.1, 0.2, 0.4, 2, is_open=True), name="sheet"))
    cmds.preRoll(restBody="rest", frames=10, settle=10)


def _body(frame):
    return cmds.getAttr("preRollMesh1.outputGeometry", time=frame).points


def straightness(frame):
    return lambda: np.linalg.norm(np.subtract(*limbs.axis(_body(frame))[[0, -1]])) - 0.9


def away(frame, vertices=slice(None)):
    """From where they are at frame 1."""
    return lambda: np.linalg.norm(_body(frame) - _SHOT[0], axis=1)[vertices].mean()


def garment_height():
    return cmds.getAttr("nClothShape1.inputMesh").points[:, 1].mean()


ROWS = [
    rises("preRoll.firstFrame", (1, 11), dressed, straightness(-9)),
    falls("preRoll.blendFrames", (4, 20), dressed, straightness(-14)),
    falls("preRoll.settleFrames", (5, 10), dressed, straightness(-12)),
    rises("preRoll.runUp", (2, 12), dressed, away(-9, slice(10))),
    rises("preRoll.limbRunUp", (1, 10), dressed, away(-9, slice(-10, None)), runUp=1),
    falls("preRoll.startPose", ("rest pose", "first frame"), dressed, straightness(-19)),
    rises("preRoll.restMatrix", _MATRICES, dressed, garment_height),
    falls("preRoll.parts[0]", (WIRED, From(None)), dressed, straightness(-19)),
    Reading("preRoll.startFrame", dressed, 1, float, -19),
    Reading("preRoll.approach", dressed, 1, lambda approach: approach.rest, approx(_REST)),
    Reading("preRoll.routes[1]", dressed, 1, lambda route: (route.first_frame, route.part), (1, 1)),
    rises("preRollMesh.inputGeometry", (WIRED, From("restShape.outMesh")), dressed, away(1)),
    rises("preRollMesh.restMesh", (EMPTY_MESH, WIRED), dressed, straightness(-19)),
    rises("preRollMesh.clip", (WIRED, _SKINNED), dressed, straightness(-19), restMesh=EMPTY_MESH),
    rises("preRollMesh.geomMatrix", _MATRICES[::-1], dressed, lambda: garment_height() + 0.5),
    falls("preRollMesh.firstFrame", (1, 2), dressed, away(-5)),
    rises("preRollMesh.time", ({1: 0}, {1: -19}), dressed, straightness(1)),
    falls("preRollMesh.route", (WIRED, From(None)), dressed, straightness(-19)),
    falls("preRollMesh.role", ("body", "carried"), dressed, straightness(-19)),
    falls("preRollMesh.role", ("body", "follower"), dressed, straightness(-19)),
    Reading("preRollMesh.outPart", dressed, 1, lambda part: part.second, approx(_SHOT[1])),
    Reading("preRollMesh.outputGeometry", dressed, 2, lambda mesh: mesh.points, approx(_SHOT[1])),
]
