"""A weight swings down on a rope, which snaps where it is frayed. Give a path to save a picture.

dgsim/cmds/examples/snapping_rope.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.snapping_rope import FRAYED, MASS, POINTS, STRENGTH, TOP
from dgsim.formats import picture
from dgsim.geometry.mesh import Mesh

SHOWN, LAST = (1, 9, 11, 13, 17, 72), 72


def shown(shape: str, frame: int) -> Mesh:
    return cmds.getAttr(f"{shape}.worldMesh", time=frame)


def pull(frame: int) -> float:
    """A pendulum that is let go from level pulls with 3 M g sin(angle)."""
    offset = shown("outputSoftBody1", frame).points.mean(0) - (0, TOP, 0)
    return 3 * MASS * 9.8 * -offset[1] / np.linalg.norm(offset)


examples.load("snapping_rope")

if sys.argv[1:]:
    frames = [[shown("outputCurves1", frame), shown("outputSoftBody1", frame)] for frame in SHOWN]
    props = [shown("beamShape", 1), shown("postShape", 1)]
    seen = [mesh.points for meshes in [*frames, props] for mesh in meshes]
    camera = picture.fit_camera(seen, size=(480, 400), elevation=12)
    views = [picture.render(meshes, props, camera=camera) for meshes in frames]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

pieces = {frame: shown("outputCurves1", frame).topology.curve_counts.tolist() for frame in range(1, LAST + 1)}
snapped = min(frame for frame, counts in pieces.items() if len(counts) > 1)
assert pieces[LAST] in ([FRAYED, POINTS - FRAYED], [FRAYED + 1, POINTS - FRAYED - 1]), "once, at the fray"
assert pull(snapped - 1) < 1.05 * STRENGTH and pull(snapped) > 0.95 * STRENGTH, (
    "as the pull passes its strength"
)
rope, weight = shown("outputCurves1", LAST).points, shown("outputSoftBody1", LAST).points
assert np.allclose(rope[0], (0, TOP, 0), atol=1e-5), "one piece stays on the beam"
assert weight[:, 1].min() < 0.02 and rope[FRAYED + 1 :, 1].max() < 0.3, "and the weight takes the other down"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in pieces)
