"""Long hair swings on a turning head. Give a path to save a picture.

dgsim/cmds/examples/hair.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.hair import CENTRE, HEAD_RADIUS
from dgsim.formats import picture

SHOWN = (1, 17, 30)
SHAPES = ("outputCurves1", "headShape", "neckShape", "shouldersShape")


def strands(frame: int) -> np.ndarray:
    return cmds.getAttr("outputCurves1.worldMesh", time=frame).points.reshape(-1, 16, 3) - CENTRE


def lengths(frame: int) -> np.ndarray:
    return np.linalg.norm(np.diff(strands(frame), axis=1), axis=2).sum(1)


def flare(frame: int) -> float:
    return np.linalg.norm(strands(frame)[:, -1, ::2], axis=1).mean()


examples.load("hair")

if sys.argv[1:]:
    frames = [[cmds.getAttr(f"{shape}.worldMesh", time=frame) for shape in SHAPES] for frame in SHOWN]
    camera = picture.fit_camera([meshes[0].points for meshes in frames], size=(480, 480), elevation=10)
    views = [picture.render(meshes, camera=camera) for meshes in frames]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

for frame in SHOWN:
    turn = cmds.getAttr("head.worldMatrix", time=frame)
    roots = strands(1)[:, 0] @ np.reshape(turn, (4, 4))[:3, :3]
    assert np.abs(strands(frame)[:, 0] - roots).max() < 1e-5, "every root stays on the scalp"
    assert np.abs(lengths(frame) / lengths(1) - 1).max() < 0.02
    assert (np.linalg.norm(strands(frame), axis=2) < 0.95 * HEAD_RADIUS).mean() < 0.002, "and out of the head"
assert flare(30) > 1.3 * flare(6), "the turn throws the tips outwards"
