"""A ball strikes a can in two places, and the dents stay. Give a path to save a picture.

dgsim/cmds/examples/dented_can.py builds the scene.
"""

import sys

import numpy as np

from dgsim import cmds
from dgsim.cmds import examples
from dgsim.cmds.examples.dented_can import BLOWS, DEPTH, RADIUS
from dgsim.formats import picture
from dgsim.geometry.mesh import Mesh

SHOWN, LAST = (1, 8, 24, 36), 36
BACK = (-1.6, 0.15)  # a place that the ball never touches


def shown(shape: str, frame: int) -> Mesh:
    return cmds.getAttr(f"{shape}.worldMesh", time=frame)


def depth(place: tuple[float, float], frame: int) -> float:
    """How far the wall is pushed in there."""
    angle, height = place
    on_wall = RADIUS * np.cos(angle), height, RADIUS * np.sin(angle)
    vertex = np.linalg.norm(shown("outputCloth1", 1).points - on_wall, axis=1).argmin()
    return float(RADIUS - np.hypot(*shown("outputCloth1", frame).points[vertex, ::2]))


examples.load("dented_can")

if sys.argv[1:]:
    frames = [([shown("outputCloth1", frame)], [shown("ballShape", frame)]) for frame in SHOWN]
    camera = picture.fit_camera(
        [frames[-1][0][0].points, frames[-1][1][0].points], size=(480, 440), elevation=15
    )
    views = [picture.render(*meshes, camera=camera) for meshes in frames]
    picture.save_picture(sys.argv[1], picture.contact_sheet(views, labels=[f"frame {n}" for n in SHOWN]))

for place in BLOWS.values():
    assert 0.6 * DEPTH < depth(place, LAST) < 1.1 * DEPTH, "most of each dent stays"
    assert abs(depth(place, LAST + 12) - depth(place, LAST)) < 1e-3, "and does not creep"
assert abs(depth(BACK, LAST)) < 0.003, "the far side is still round"
assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(1, LAST + 1))

cmds.setAttr("nClothShape1.plasticity", False)
assert all(abs(depth(place, LAST)) < 0.002 for place in BLOWS.values()), "an elastic can springs back"
