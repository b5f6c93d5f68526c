"""Which points of a grid lie inside closed triangles, and points spread over such triangles."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.grouping import places_along

__all__ = ["spread", "winding_numbers"]

# Rays pass this far beside the grid's points, so that none meets an edge of a mesh that is built on the grid.
_ASIDE = np.array([0.5 + 1.3e-5 * np.sqrt(2), 0.5 + 1.1e-5 * np.sqrt(3), 0.5])


def winding_numbers(corners: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """At the middle of each unit voxel, how many outward shells it is in. `corners` is [t, 3 corners, 3]."""
    corners = corners - _ASIDE
    low = np.ceil(corners[..., :2].min(1)).astype(int).clip(0)
    spans = (np.minimum(np.floor(corners[..., :2].max(1)).astype(int) + 1, shape[:2]) - low).clip(0)
    owners, numbers = places_along(spans.prod(1))
    rays = low[owners] + np.column_stack(np.divmod(numbers, spans[owners, 1]))
    x, y = (corners[owners, :, axis] - rays[:, axis, None] for axis in (0, 1))
    shares = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - y[:, [1, 2, 0]] * x[:, [2, 0, 1]]
    is_hit = (shares > 0).all(1) | (shares < 0).all(1)
    shares, totals = shares[is_hit], shares[is_hit].sum(1)
    depths = np.ceil((shares * corners[owners[is_hit], :, 2]).sum(1) / totals).astype(int).clip(0, shape[2])
    steps = np.zeros((*shape[:2], shape[2] + 1), np.int16)
    np.add.at(steps, (*rays[is_hit].T, depths), -np.sign(totals).astype(np.int16))
    return steps.cumsum(2, dtype=np.int16)[..., :-1]


def spread(corners: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Points inside the triangles, about `spacing` apart or closer, and the triangle of each.

    They stand in rows along the longest side, so that a long, narrow triangle has few.
    """
    lengths = np.linalg.norm(np.roll(corners, -1, 1) - corners, axis=2)
    order = (lengths.argmax(1) + np.arange(3)[:, None]) % 3
    start, end, tip = corners[np.arange(len(corners)), order]
    longest = lengths.max(1)
    heights = np.linalg.norm(np.cross(end - start, tip - start), axis=1) / longest
    rows = np.ceil(heights / spacing).astype(int).clip(1)
    of_row, row = places_along(rows)
    up = (row + 0.5) / rows[of_row]
    columns = np.ceil(longest[of_row] * (1 - up) / spacing).astype(int).clip(1)
    in_row, column = places_along(columns)
    owners, along, up = of_row[in_row], ((column + 0.5) / columns[in_row])[:, None], up[in_row, None]
    return (1 - up) * (start[owners] * (1 - along) + end[owners] * along) + up * tip[owners], owners
