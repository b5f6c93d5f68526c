"""Carrying values at the vertices from one mesh to another."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array

from dgsim.base.errors import DgsimError
from dgsim.geometry.binding import triangles_with_area
from dgsim.geometry.footing import Ground
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangles_of, triangulate
from dgsim.geometry.uv_samples import uv_samples

__all__ = ["Carrier", "by_nearest_point", "by_uv", "uvs_overlap"]

Carrier = Callable[[np.ndarray], np.ndarray]  # from a value at each source vertex to one at each target's
_ELSEWHERE = 0.01  # of a mesh's size
_SAME_PLACE = 1e-5  # of a triangle: points are rounded to 32 bits, which must not blur a sharp map


def by_nearest_point(source: Mesh, target: Mesh) -> Carrier:
    """Each vertex takes the value at the nearest point of the source's surface."""
    triangles = triangles_of(source)
    ends, weights = _nearest(source.points.astype(np.float64), triangles, target.points.astype(np.float64))
    return _carrier(np.arange(len(ends)), ends, weights, len(source.points), len(target.points))


def by_uv(source: Mesh, target: Mesh) -> Carrier:
    """Each vertex takes the value at its UV, or at the nearest that the source has. Both must have UVs."""
    topology = source.topology
    assert topology.uvs is not None and topology.uv_indices is not None
    corners = triangulate(source)[0]
    places = np.pad(topology.uvs[topology.uv_indices].astype(np.float64), ((0, 0), (0, 1)))
    samples = uv_samples(target.topology)
    mapped = corners[topology.uv_indices[corners[:, 0]] >= 0]
    ends, weights = _nearest(places, mapped, np.pad(samples.uvs, ((0, 0), (0, 1))))
    weights /= np.bincount(samples.vertices)[samples.vertices, None]
    return _carrier(samples.vertices, topology.indices[ends], weights, len(source.points), len(target.points))


def uvs_overlap(mesh: Mesh) -> bool:
    """Whether some vertex's UV leads to another part of the mesh, as where two halves share a layout."""
    points = mesh.points.astype(np.float64)
    try:
        strays = (by_uv(mesh, mesh)(points) - points)[mesh.topology.indices]
    except DgsimError:  # they all lie on one line or one spot
        return True
    return bool(np.abs(strays).max() > _ELSEWHERE * np.ptp(points, axis=0).max())


def _nearest(places: np.ndarray, triangles: np.ndarray, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[m, 3] the corners of the triangle nearest to each of `asked`, and their shares."""
    triangles = triangles_with_area(places, triangles)
    if not len(triangles):
        raise DgsimError("the source has no faces with an area to take values from; use another method.")
    ground = Ground(places[triangles])
    feet = ground.feet(asked, ground.nearest(asked))
    weights = np.where(feet.weights > _SAME_PLACE, feet.weights, 0)
    return triangles[feet.triangles], weights / weights.sum(1, keepdims=True)


def _carrier(
    vertices: np.ndarray, ends: np.ndarray, weights: np.ndarray, sources: int, targets: int
) -> Carrier:
    matrix = coo_array((weights.ravel(), (vertices.repeat(3), ends.ravel())), (targets, sources)).tocsr()
    # Rounded, so that between weights of 1 a pin stays hard.
    return lambda values: (matrix @ values).round(12)
