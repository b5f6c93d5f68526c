"""Particles as a Points prim. Their count changes, so all that they have is written at every frame."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.formats.spool import Spool
from dgsim.formats.writer import Shot
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.particles import AGE, VELOCITY
from dgsim.geometry.widths import WIDTH


def set_particle_frames(prim: Any, spool: Spool, count: int, shot: Shot) -> Iterator[Mesh]:
    """Yields each sample once the stage has it."""
    from pxr import Sdf, UsdGeom

    prim.SetWidthsInterpolation(UsdGeom.Tokens.vertex)
    ages = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(AGE, Sdf.ValueTypeNames.FloatArray, UsdGeom.Tokens.vertex)
    for index, mesh in enumerate(spool.first(count)):
        values = mesh.topology.attributes
        for attribute, rows in (
            (prim.GetPointsAttr(), mesh.points),
            (prim.GetIdsAttr(), mesh.topology.ids),
            (prim.GetWidthsAttr(), values[WIDTH]),
            (prim.GetVelocitiesAttr(), values[VELOCITY]),
            (prim.GetExtentAttr(), _extent(mesh.points, values[WIDTH])),
            (ages.GetAttr(), values[AGE]),
        ):
            sample = attribute.GetTypeName().type.pythonClass.FromNumpy(rows)
            attribute.Set(sample, shot.frame(index))
            if index == 0:
                attribute.Set(sample)  # for readers that ask for no particular time
        yield mesh


def _extent(points: np.ndarray, widths: np.ndarray) -> np.ndarray:
    if not len(points):
        return np.zeros((2, 3), np.float32)
    return np.array([points.min(0) - widths.max() / 2, points.max(0) + widths.max() / 2])
