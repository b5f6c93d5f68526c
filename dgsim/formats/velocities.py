"""The velocities that are written with points, for motion blur."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import counterparts


def velocities(before: Mesh | None, mesh: Mesh, after: Mesh | None, seconds: float) -> np.ndarray:
    """[units/s] on to the next sample, so that following them arrives there; failing that, from the last."""
    for other, sign in (after, 1), (before, -1):
        if other and (same := counterparts(mesh, other)) is not None:
            return (other.points[same] - mesh.points) * np.float32(sign / seconds)
    return np.zeros_like(mesh.points)
