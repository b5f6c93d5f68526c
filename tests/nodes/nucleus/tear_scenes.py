"""Small scenes for the tests of tearing."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import key, set_all
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from solver import scenes

from dgsim import cmds


def mesh_of(kind, size, cells):
    """Points and faces of a level sheet, from the origin towards +X and +Z."""
    points, topology = getattr(scenes, kind)(size, cells)
    return points, topology.indices.reshape(len(topology.counts), -1)


def pulled_sheet(kind="grid", size=1.0, cells=20, *, pace=0.012, **values):
    """With no gravity or air. Its ends along X are pinned, and part by `pace` of its length in a frame."""
    points, faces = mesh_of(kind, size, cells)
    mesh = cmds.createMesh(points, faces, name="sheet")
    cloth = cmds.nCloth(mesh)
    set_all(cloth, **{"tearing": True} | values)
    set_all("nucleus1", gravity=0, airDensity=0)
    cmds.pin(cloth, np.flatnonzero(np.isin(points[:, 0], (0, points[:, 0].max()))))
    key("sheet.scaleX", {1: 1, 101: 1 + 100 * pace})
    return cloth


def surface(frame, node="sheet"):
    """Points, and triangles that fan out from each polygon's first corner."""
    cmds.currentTime(frame)
    fans = [(face[0], face[k], face[k + 1]) for face in cmds.faces(node) for k in range(1, len(face) - 1)]
    return cmds.points(node).astype(float), np.array(fans)


def pieces(frame, node="sheet"):
    """How many triangles each separate piece has, the largest first."""
    points, triangles = surface(frame, node)
    links = triangles[:, [0, 0]].ravel(), triangles[:, 1:].ravel()
    labels = connected_components(coo_array((np.ones(len(links[0])), links), (len(points),) * 2))[1]
    return sorted(np.bincount(labels[triangles[:, 0]]), reverse=True)


def crosses(frame, *nodes):
    """Whether ipctk finds an edge through a face, within or between them."""
    return have_crossings([surface(frame, node) for node in nodes or ["sheet"]])


def have_crossings(meshes):
    """The same for pairs of points and triangles."""
    ipctk = pytest.importorskip("ipctk")
    firsts = np.cumsum([0] + [len(points) for points, _ in meshes])
    points = np.concatenate([points for points, _ in meshes])
    faces = np.concatenate([own + first for (_, own), first in zip(meshes, firsts, strict=False)])
    return ipctk.has_intersections(ipctk.CollisionMesh(points, ipctk.edges(faces), faces), points)


STRENGTH = 100.0  # N/m


def hanging_strip(kind="grid", cells=8, quality="normal", *, loads, **values):
    """1 m long and a quarter as wide. `loads` keys the tension at its top, over its strength, by gravity."""
    points, faces = mesh_of(kind, (0.25, 1.0), (cells, 4 * cells))
    cloth = cmds.nCloth(cmds.createMesh(points[:, [0, 2, 1]] * (1, -1, 1), faces, name="sheet"))
    cmds.fabric(cloth, "cotton", density=10, stretchWarp=2000, stretchWeft=2000, stretchLimit=1)
    set_all(cloth, **{"tearing": True, "tearThreshold": STRENGTH / 2000, "selfCollide": False} | values)
    set_all("nucleus1", airDensity=0, solverQuality=quality)
    cmds.pin(cloth, points[:, 2] == 0)
    key("nucleus1.gravity", {frame: load * STRENGTH / 10 for frame, load in loads.items()})
    return cloth


def first_torn_frame(last, node="sheet"):
    """None if it holds."""
    cmds.currentTime(1)
    whole = len(cmds.points(node))
    for frame in range(2, last + 1):
        cmds.currentTime(frame)
        if len(cmds.points(node)) > whole:
            return frame
    return None


def hung_off_the_grain(points, faces, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    uvs = points[:, [2, 0]] @ [[cos, sin], [-sin, cos]]
    cloth = cmds.nCloth(cmds.createMesh(points[:, [0, 2, 1]] * (1, -1, 1), faces, uvs, name="sheet"))
    cmds.pin(cloth, np.abs(points[:, 2]) < 1e-9)
    return cloth
