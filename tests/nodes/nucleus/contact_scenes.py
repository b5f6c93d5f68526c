"""Small scenes for the tests of contact. Every surface is `THICKNESS` thick, and there is no air."""

import numpy as np
from nodes.nucleus.cloth_scenes import at, grid, set_all

from dgsim import cmds

THICKNESS = 0.005
GAP = 2 * THICKNESS
GRAVITY = 9.8


def cloth_of(mesh, name="sheet", **values):
    body = cmds.nCloth(cmds.createMesh(*mesh, name=name))
    set_all(body, **{"thickness": THICKNESS} | values)
    set_all("nucleus1", airDensity=0)
    return body


def collider_of(mesh, name="table", **values):
    body = cmds.nRigid(cmds.createMesh(*mesh, name=name))
    set_all(body, **{"thickness": THICKNESS} | values)
    return body


def patch(height, name="sheet", **values):
    return cloth_of(grid(4, 0.2, height), name, **values)


def floor(**values):
    """A collider at a height of 0, whose normal points up."""
    points, quads = grid(2, 8.0)
    return collider_of((points, quads[:, ::-1]), **values)


def rectangle(width, depth, height=0.0, x=0.0):
    points, quads = grid(2, 1.0)
    return points * [width, 0, depth] + [x, height, 0], quads


RIBBONS = rectangle(0.4, 0.1), rectangle(0.1, 0.16, 0.03)
CLEAR_OF_THE_DIAGONAL = [[-0.15, 0, 0.1], [0.15, 0, -0.1], [0.1, 0, 0.25], [-0.1, 0, -0.25]]


def spikes():
    """Four, whose tips are under the faces of a quad 1 m wide."""
    feet = np.array([[0, 0, 0], [0.005, -0.05, 0], [0, -0.05, 0.005]])
    return (np.array(CLEAR_OF_THE_DIAGONAL)[:, None] + feet).reshape(-1, 3), np.arange(12).reshape(4, 3)


def jelly(name, size, level, **values):
    cmds.polyCube(width=size[0], height=size[1], depth=size[2], name=name)
    set_all(name, translateY=level)
    body = cmds.nSoftBody(name, volumeResolution=2)
    set_all(body, **{"thickness": THICKNESS} | values)
    return body


def stacked_jellies(**values):
    """One soft body of two cubes, with eight vertices each. The upper falls on the lower, which is pinned."""
    cube = cmds.polyCube(width=0.1, height=0.1, depth=0.1)[0]
    points, faces = cmds.points(cube), np.array(cmds.faces(cube))
    cmds.delete(cube)
    mesh = cmds.createMesh(
        np.vstack([points, points + np.array([0, 0.15, 0])]), [*faces, *faces + 8], name="sheet"
    )
    body = cmds.nSoftBody(mesh, volumeResolution=2)
    set_all(body, friction=2, damping=0.02, **values)
    cmds.pin(body, range(8))
    return body


def two_pieces(lower, upper, **values):
    """One cloth, of which the first piece is pinned."""
    count = len(lower[0])
    body = cloth_of((np.vstack([lower[0], upper[0]]), np.vstack([lower[1], upper[1] + count])), **values)
    cmds.pin(body, range(count))
    return body


def height(frame, node="sheet"):
    return float(at(frame, node)[:, 1].mean())


def heights(frames, node="sheet"):
    return np.array([height(frame, node) for frame in frames])


def tilt_gravity(degrees):
    """As if the level surfaces sloped down along X."""
    angle = np.radians(degrees)
    set_all("nucleus1", gravityDirection=(np.sin(angle), -np.cos(angle), 0))
