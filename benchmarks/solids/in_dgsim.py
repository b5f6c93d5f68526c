"""The dropped ball in dgsim, through its commands and at their defaults."""

from __future__ import annotations

import itertools

import numpy as np

from benchmarks import scenes
from benchmarks.recording import Recording, peak_bytes
from benchmarks.run_dgsim import load_solver
from benchmarks.solids.scene import DROP, RADIUS, Drop, run_from_command_line
from dgsim import cmds
from dgsim.geometry.lattice import Lattice
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.nodes.nucleus.soft_material import PASCALS_PER_STIFFNESS

_TETS_PER_CELL = 5 * np.pi / 6  # of the box around the ball


def ball() -> tuple[np.ndarray, np.ndarray]:
    """The visible points and triangles."""
    return scenes.sphere((0, RADIUS + DROP, 0), RADIUS)


def build(resolution: int) -> str:
    cmds.file(new=True, force=True)
    body = cmds.nSoftBody(cmds.createMesh(*ball()))
    cmds.setAttr(f"{body}.volumeResolution", resolution)
    cmds.setAttr("nucleus1.usePlane", True)
    return body


def describe(tets: int, seconds: float) -> Drop:
    """At a resolution that gives at least so many tetrahedra."""
    points, triangles = ball()
    mesh = Mesh(points, Topology(np.full(len(triangles), 3), triangles.ravel()))
    resolution = int(np.ceil(np.cbrt(tets / _TETS_PER_CELL)))
    while len((lattice := Lattice(mesh, resolution)).tets) < tets:
        resolution += 1
    body = build(resolution)
    return Drop(
        points=lattice.mesh.points.astype(float),
        tets=lattice.tets,
        resolution=resolution,
        density=cmds.getAttr(f"{body}.density"),
        shear_modulus=PASCALS_PER_STIFFNESS * cmds.getAttr(f"{body}.shapeStiffness"),
        bulk_modulus=PASCALS_PER_STIFFNESS * cmds.getAttr(f"{body}.volumeStiffness"),
        damping=cmds.getAttr(f"{body}.damping"),
        thickness=cmds.getAttr(f"{body}.thickness"),
        seconds=seconds,
    )


def run(drop: Drop) -> Recording:
    """It records the visible points."""
    load_solver()
    bytes_before = peak_bytes()
    body, frames = build(drop.resolution), itertools.count(2)

    def step() -> np.ndarray:
        cmds.currentTime(next(frames))
        return cmds.points(body)

    return drop.record(step, lambda: cmds.getAttr("nucleus1.substepsTaken"), bytes_before)


if __name__ == "__main__":
    run_from_command_line(run)
