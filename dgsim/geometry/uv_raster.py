"""Painting values at the vertices into an image, through the UVs."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import distance_transform_edt

from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangulate

__all__ = ["rasterize"]

_BATCH = 1 << 20  # pixels tested at once


def rasterize(mesh: Mesh, uvs: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """[size, size] from the top row down. `uvs` stands for the mesh's own, and lies in the unit square.

    Pixels outside the faces take the nearest value, so that filtering brings in nothing else.
    """
    topology = mesh.topology
    assert topology.uv_indices is not None
    corners = triangulate(mesh)[0]
    corners = corners[topology.uv_indices[corners[:, 0]] >= 0]
    places = (np.stack([uvs[:, 0], 1 - uvs[:, 1]], 1) * size - 0.5)[topology.uv_indices[corners]]  # [t, 3, 2]
    at_corners = values[topology.indices[corners]]
    image = np.full((size, size), np.nan)
    _fill(image, places, at_corners)
    # The four pixels that a vertex is read from get its very value, so that it comes back exactly.
    for across, down in ((np.floor, np.floor), (np.floor, np.ceil), (np.ceil, np.floor), (np.ceil, np.ceil)):
        x, y = (
            part.clip(0, size - 1).astype(np.intp) for part in (across(places[..., 0]), down(places[..., 1]))
        )
        image[y, x] = at_corners
    return image[tuple(distance_transform_edt(np.isnan(image), return_distances=False, return_indices=True))]


def _fill(image: np.ndarray, places: np.ndarray, at_corners: np.ndarray) -> None:
    """Test each pixel in each triangle's box."""
    lows = np.ceil(places.min(1)).clip(0).astype(np.intp)
    spans = (np.floor(places.max(1)).clip(max=len(image) - 1).astype(np.intp) + 1 - lows).clip(0)
    b, c = places[:, 1] - places[:, 0], places[:, 2] - places[:, 0]
    areas = _cross(b, c)
    sizes = spans.prod(1) * (areas != 0)
    ends = np.cumsum(sizes)
    for first in range(0, ends[-1], _BATCH):
        numbers = np.arange(first, min(first + _BATCH, ends[-1]))
        owner = np.searchsorted(ends, numbers, side="right")
        row, column = np.divmod(numbers - (ends - sizes)[owner], spans[owner, 0])
        pixels = lows[owner] + np.stack([column, row], 1)
        offsets = pixels - places[owner, 0]
        s, t = _cross(offsets, c[owner]) / areas[owner], _cross(b[owner], offsets) / areas[owner]
        shares = np.stack([1 - s - t, s, t], 1)
        inside = (shares >= -1e-9).all(1)
        image[pixels[inside, 1], pixels[inside, 0]] = (shares.clip(0) * at_corners[owner]).sum(1)[inside]


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
