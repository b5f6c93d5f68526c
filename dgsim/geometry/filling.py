"""Filling a closed surface with tetrahedra."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.cells import FINENESS, cover
from dgsim.geometry.enclosure import Enclosure
from dgsim.geometry.voxels import winding_numbers


def fill(solid: Enclosure, resolution: int) -> tuple[np.ndarray, np.ndarray]:
    corners = solid.points[solid.triangles]
    low, size = corners.min((0, 1)), np.ptp(corners, axis=(0, 1))
    counts = np.rint(size / size.max() * resolution).astype(int).clip(1)
    cell = size / counts
    found = cover(winding_numbers((corners - low) / cell * FINENESS, tuple(counts * FINENESS)) > 0)
    return low + found.points * cell, found.tets
