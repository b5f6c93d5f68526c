"""Small scenes in which one force can be measured alone."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, grid, set_all

from dgsim import cmds

FPS, EARTH, DENSITY = 24, 9.81, 0.2
X, Y, Z = np.eye(3)
# Points along a side, and the quality.
each_setup = pytest.mark.parametrize("setup", [(3, "draft"), (3, "high"), (8, "draft"), (8, "high")], ids=str)


def cloth_of(mesh, quality="normal", gravity=0.0, **fabric):
    """In a vacuum, and meeting nothing."""
    cloth = cmds.nCloth(mesh)
    cmds.fabric(cloth, **{"density": DENSITY} | fabric)
    set_all(cloth, selfCollide=False, collide=False)
    set_all("nucleus1", airDensity=0, gravity=gravity, solverQuality=quality)
    return cloth


def patch(setup=(3, "normal"), size=0.2, place=(0, 0, 0), name="sheet", **options):
    """A free level square that faces up."""
    points, quads = grid(setup[0], size)
    return cloth_of(cmds.createMesh(points + place, quads[:, ::-1], name=name), setup[1], **options)


def tracer(place=(0, 0, 0), name="sheet"):
    """So small that a wide field is nearly the same all over it."""
    return patch((2, "normal"), 0.06, place, name)


def centre(frame, node="sheet"):
    return at(frame, node).mean(0, dtype=float)


def velocity(frame, node="sheet", fps=FPS):
    """Over the frame that ends here."""
    return (centre(frame, node) - centre(frame - 1, node)) * fps


def acceleration(frame=2, node="sheet", fps=FPS):
    return (velocity(frame + 1, node, fps) - velocity(frame, node, fps)) * fps


def near(expected, share=0.015):
    """Two results that pass are within 3 % of each other."""
    return pytest.approx(expected, abs=share * float(np.abs(expected).max()))


def enclosed(points, faces):
    fans = [(face[0], face[k], face[k + 1]) for face in faces for k in range(1, len(face) - 1)]
    return np.linalg.det(points[np.array(fans)].astype(float)).sum() / 6
