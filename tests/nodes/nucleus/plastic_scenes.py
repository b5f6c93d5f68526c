"""Small scenes for the tests of plasticity."""

import numpy as np
from nodes.nucleus.cloth_scenes import at, key, set_all
from nodes.nucleus.tear_scenes import mesh_of

from dgsim import cmds

LENGTH = 0.5  # m


def strip(kind="grid", cells=4, *, frames=None, quality="normal", fabric=None, **values):
    """Along +X and a quarter as wide, with no gravity or air. `frames` moves the points of its input."""
    points, faces = mesh_of(kind, (LENGTH, LENGTH / 4), (4 * cells, cells))
    mesh = cmds.createMesh(points, faces, name="sheet")
    if frames:
        cmds.animatePoints(mesh, frames(points))
    cloth = cmds.nCloth(mesh)
    cmds.fabric(cloth, **fabric or {})
    set_all(cloth, **{"plasticity": True, "selfCollide": False, "damp": 4} | values)
    set_all("nucleus1", gravity=0, airDensity=0, solverQuality=quality)
    return cloth, points


def pulled(strain, *, held=12, **options):
    """Its ends are parted by frame 7 and held. Then one is let go, and a slight weight keeps it straight."""
    cloth, points = strip(frames=stretched(strain), **options)
    cmds.pin(cloth, points[:, 0] == 0)
    key(f"{cmds.pin(cloth, points[:, 0] == LENGTH)}.strength", {1: 1, held: 0}, "step")
    set_all("nucleus1", gravityDirection=(1, 0, 0))
    key("nucleus1.gravity", {1: 0, held: 0.5}, "step")
    return cloth, points


def bent(curvature, *, fabric, **options):
    """It is rolled up by frame 7, and eased free from frame 10 to 25."""
    cloth, points = strip(frames=rolled(curvature), fabric={"bend": 0.01} | fabric, damp=10, **options)
    key(f"{cmds.pin(cloth, range(len(points)))}.strength", {10: 1, 25: 0})
    return cloth, points


def paint(body, stem, values):
    set_all(body, **{f"{stem}MapType": "Per-vertex", f"{stem}PerVertex": np.asarray(values, float)})


def growth(frame, points, node="sheet", between=(0, LENGTH)):
    """The strain from one cross-section of `points` to another."""
    now = at(frame, node)
    first, last = (now[np.isclose(points[:, 0], x, atol=1e-6)].mean(0) for x in between)
    strain = float(np.linalg.norm(last - first) / (between[1] - between[0]) - 1)
    print(f"strain {strain:.4f}")
    return strain


def eased(count):
    return (1 - np.cos(np.linspace(0, np.pi, count))) / 2


def stretched(strain, frames=7):
    return lambda points: [points * (1 + strain * share, 1, 1) for share in eased(frames)]


def rolled(curvature, frames=7):
    def arcs(points):
        x, _, z = points.T
        bends = np.maximum(eased(frames) * curvature, 1e-6)
        return [np.stack([np.sin(k * x) / k, (1 - np.cos(k * x)) / k, z], 1) for k in bends]

    return arcs


def curvature(frame, points):
    """Of the circle through the strip's two ends and its middle."""
    now = at(frame).astype(float)
    edge = np.flatnonzero(points[:, 2] == 0)
    a, b, c = (now[edge[np.abs(points[edge, 0] - x).argmin()]] for x in (0, LENGTH / 2, LENGTH))
    found = 2 * np.linalg.norm(np.cross(b - a, c - a)) / np.linalg.norm([b - a, c - b, a - c], axis=1).prod()
    print(f"curvature {found:.3f} /m")
    return float(found)


def weighted(kind="grid", cells=4, *, modulus=2000, strain, **values):
    """It hangs along X, and at frame 25 its weight would strain its top by `strain` if it did not yield."""
    fabric = {"density": 2, "stretchWarp": modulus, "stretchWeft": modulus, "shear": modulus / 2}
    cloth, points = strip(kind, cells, fabric=fabric, **values)
    cmds.pin(cloth, points[:, 0] == 0)
    set_all("nucleus1", gravityDirection=(1, 0, 0))
    # A little weight stays, which keeps it straight.
    loads = np.append(eased(25), np.maximum(eased(7)[::-1], 0.005)) * strain * modulus / (2 * LENGTH)
    key("nucleus1.gravity", dict(enumerate(loads, 1)))
    return cloth, points


def bar(strain, cells=8, *, quality="normal", held=12, **values):
    """A soft body along X, whose ends are parted by frame 7 and held. Then one is let go."""
    points, faces = box((LENGTH, LENGTH / 4, LENGTH / 4), (8, 2, 2))
    mesh = cmds.createMesh(points, faces, name="sheet")
    cmds.animatePoints(mesh, stretched(strain)(points))
    body = cmds.nSoftBody(mesh, volumeResolution=cells)
    material = {"youngsModulus": 1e5, "poissonRatio": 0.3, "density": 100, "damping": 0.01}
    set_all(body, **{"plasticity": True, "selfCollide": False} | material | values)
    set_all("nucleus1", gravity=0, airDensity=0, solverQuality=quality)
    cmds.pin(body, points[:, 0] == 0)
    key(f"{cmds.pin(body, points[:, 0] == LENGTH)}.strength", {1: 1, held: 0}, "step")
    return body, points


def box(size, cells):
    """Points and quads, from the origin along +X."""
    flags = dict(zip(["width", "height", "depth"], size, strict=True))
    flags |= {f"subdivisions{axis}": count for axis, count in zip("XYZ", cells, strict=True)}
    cube = cmds.polyCube(**flags)[0]
    points, faces = cmds.points(cube) + np.array([size[0] / 2, 0, 0]), cmds.faces(cube)
    cmds.delete(cube)
    return points.round(6), faces
