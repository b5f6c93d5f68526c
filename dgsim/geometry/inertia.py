"""The volume, centre and inertia of what a closed mesh holds, at an even density."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.enclosure import Enclosure, enclose
from dgsim.geometry.mesh import Mesh

__all__ = ["Inertia", "inertia_of"]


@attrs.frozen(eq=False)
class Inertia:
    volume: float
    centre: np.ndarray  # [3]
    axes: np.ndarray  # [3, 3] a rotation whose columns are the principal axes
    moments: np.ndarray  # [3] about those, for a mass of 1


def inertia_of(mesh: Mesh) -> Inertia:
    """Each face spans a signed tetrahedron with one place, and their integrals add up."""
    enclosure = enclose(mesh, seals=False)
    origin = enclosure.points.mean(0)
    corners = enclosure.points[enclosure.triangles] - origin
    volumes = np.einsum("tc,tc->t", corners[:, 0], np.cross(corners[:, 1], corners[:, 2])) / 6
    volumes *= np.where(_are_cavities(enclosure), -1, 1)[enclosure.shells]
    volume, sums = float(volumes.sum()), corners.sum(1)
    centre = np.einsum("t,tc->c", volumes, sums) / (4 * volume)
    four = np.concatenate([corners, sums[:, None]], axis=1)
    spread = np.einsum("t,tki,tkj->ij", volumes, four, four) / (20 * volume) - np.outer(centre, centre)
    moments, axes = np.linalg.eigh(np.trace(spread) * np.eye(3) - spread)
    axes[:, 0] *= np.sign(np.linalg.det(axes))
    return Inertia(volume, origin + centre, axes, moments)


def _are_cavities(enclosure: Enclosure) -> np.ndarray:
    """[shells] true for those that lie within the largest one's box and are wound the other way."""
    volumes, corners = enclosure.volumes, enclosure.points[enclosure.triangles]
    largest = np.abs(volumes).argmax()
    outer = corners[enclosure.shells == largest]
    sticks_out = ((corners <= outer.min((0, 1))) | (corners >= outer.max((0, 1)))).any((1, 2))
    are_cavities = (volumes * volumes[largest] < 0) & (np.bincount(enclosure.shells, sticks_out) == 0)
    return are_cavities & (np.abs(volumes[are_cavities].sum()) < np.abs(volumes[largest]))
