"""The demo's garment: a flared dress that hangs from the mannequin's shoulders by two straps.

The dress is a tube of rings. A place on it is a `turn`, the share of the way round from the front towards
+X, and a `row`, counted down from the neckline.
"""

from __future__ import annotations

import numpy as np

from dgsim.geometry.figure import trunk_distance
from dgsim.geometry.mesh import Mesh, Topology

__all__ = ["sundress"]

_EASE = 0.010  # from the skin
_WAIST, _HEM, _HEM_RADIUS = 1.085, 0.545, 0.355
_BODICE_COLUMNS, _BODICE_ROWS, _SKIRT_ROWS = 60, 15, 39
# Each of these rows has two more points for each gore, which keeps the edges even as the skirt widens.
_GORE_ROWS, _GORES = (18, 23, 29, 35, 42, 49), 7
_STRAP_COLUMNS, _STRAP_ROWS = np.arange(5, 10), 21
_OUTLINE_POINTS = 120


def sundress() -> Mesh:
    """Quads with UVs, clear of `figure.mannequin()` in its rest pose."""
    places, tube_quads = _tube()
    points = _on_dress(places)
    corner_turns = places[tube_quads, 0]
    corner_turns += np.round(corner_turns[:, :1] - corner_turns)  # close the seam within each face
    uvs = [np.stack([0.02 + 0.9 * corner_turns, 0.7 - 0.7 * places[tube_quads, 1] / places[-1, 1]], -1)]
    quads = [tube_quads]
    for front, left in (_STRAP_COLUMNS, 0.1), (_BODICE_COLUMNS - _STRAP_COLUMNS[::-1], 0.8):
        back = (_BODICE_COLUMNS // 2 - front) % _BODICE_COLUMNS
        arch = _arch(points[back], points[front])
        grid = np.vstack([back, len(points) + np.arange(len(arch)).reshape(-1, len(front)), front])
        u, v = np.meshgrid(left + 0.015 * np.arange(len(front)), np.linspace(0.98, 0.75, len(grid)))
        points = np.vstack([points, arch])
        quads.append(_grid_quads(grid))
        uvs.append(_grid_quads(np.stack([u, v], -1)))
    faces = np.vstack(quads)
    uv_rows, uv_indices = np.unique(np.vstack(uvs).reshape(-1, 2).round(6), axis=0, return_inverse=True)
    return Mesh(points, Topology(np.full(len(faces), 4), faces.ravel(), uv_rows, uv_indices.ravel()))


def _grid_quads(grid: np.ndarray) -> np.ndarray:
    corners = np.stack([grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:], grid[:-1, :-1]], 2)
    return corners.reshape(-1, *corners.shape[2:])


def _tube() -> tuple[np.ndarray, np.ndarray]:
    """Each point's turn and row, and the quads."""
    turns = np.arange(_BODICE_COLUMNS) / _BODICE_COLUMNS
    ring = np.arange(len(turns))
    places, quads = [np.column_stack([turns, np.zeros_like(turns)])], []
    for row in range(1, _BODICE_ROWS + _SKIRT_ROWS + 1):
        # Below a gore's tip there are three points instead of one, and the four make a kite.
        spread = np.ones(len(ring), int)
        if row in _GORE_ROWS:
            spread[
                ((np.arange(_GORES) + _GORE_ROWS.index(row) * 0.38 % 1) * len(ring) / _GORES).astype(int)
            ] = 3
        lasts = ring[-1] + np.cumsum(spread)
        firsts = lasts - spread + 1
        quads.append(np.column_stack([lasts, np.roll(firsts, -1), np.roll(ring, -1), ring]))
        quads.append(np.column_stack([ring, firsts, firsts + 1, lasts])[spread == 3])
        even = np.arange(spread.sum()) / spread.sum()
        turns = even + turns.mean() - even[firsts - firsts[0] + spread // 2].mean()
        ring = firsts[0] + np.arange(len(turns))
        places.append(np.column_stack([turns, np.full(len(turns), row)]))
    faces = np.vstack(quads)
    return _relaxed(np.vstack(places), faces), faces


def _relaxed(places: np.ndarray, quads: np.ndarray) -> np.ndarray:
    """Even out the skirt round the gores' tips by treating its edges, and its diagonals, as springs."""
    rows = places[:, 1].astype(int)
    scale = np.column_stack([np.bincount(rows)[rows], np.ones(len(rows))])  # edges for a turn and for a row
    free = np.column_stack([rows > _BODICE_ROWS, (rows > _BODICE_ROWS) & (rows < rows[-1])])
    for _ in range(30):
        pull = np.zeros_like(places)
        for shift, length, stiffness in (1, 1.0, 1.0), (3, 1.0, 1.0), (2, 2**0.5, 0.5):
            others = np.roll(quads, shift, 1)
            span = places[others] - places[quads]
            span[..., 0] -= np.round(span[..., 0])
            span *= (scale[others] + scale[quads]) / 2
            np.add.at(
                pull, quads, stiffness * span * (1 - length / np.linalg.norm(span, axis=2, keepdims=True))
            )
        places = places + 0.12 * free * pull / scale
    return places


def _on_dress(places: np.ndarray) -> np.ndarray:
    """Points for turns and rows, from a finer grid of rings that is evenly spaced round each one."""
    rings = np.array([_evenly_spaced(ring, _OUTLINE_POINTS) for ring in _rings()])
    across, down = places[:, 0] % 1 * _OUTLINE_POINTS, places[:, 1]
    column, row = (
        np.minimum(across.astype(int), _OUTLINE_POINTS - 1),
        np.minimum(down.astype(int), len(rings) - 2),
    )
    s, t = (across - column)[:, None], (down - row)[:, None]
    left = rings[row, column] * (1 - t) + rings[row + 1, column] * t
    right = rings[row, column + 1] * (1 - t) + rings[row + 1, column + 1] * t
    return left * (1 - s) + right * s


def _rings() -> np.ndarray:
    """[rows, angles, 3], closed. The bodice follows the trunk, and the skirt opens from it like a bell."""
    angles = np.linspace(0, 2 * np.pi, _OUTLINE_POINTS + 1)
    outwards = np.column_stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)])
    # The neckline rises to the straps, and dips under the arms and in the middle.
    neckline = 1.300 + 0.018 * np.cos(2 * angles) - 0.008 * np.cos(4 * angles)
    heights = np.linspace(neckline, _WAIST, _BODICE_ROWS + 1)
    radii = _reach(heights[..., None] * [0, 1, 0], outwards)
    # Cloth bridges hollows, so each ring becomes its convex hull.
    cosines = np.cos(angles[:, None] - angles)
    support = (radii[:, None] * cosines).max(2)
    radii = (support[:, None] / np.maximum(cosines, 1e-3)).min(2)

    down = np.linspace(0, 1, _SKIRT_ROWS + 1)[1:, None]
    flare = down + 0.35 * down * (1 - down)
    radii = np.vstack([radii, radii[-1] + (_HEM_RADIUS - radii[-1]) * flare])
    heights = np.vstack([heights, np.tile(_WAIST + (_HEM - _WAIST) * down, len(angles))])
    return heights[..., None] * [0, 1, 0] + radii[..., None] * outwards


def _arch(back: np.ndarray, front: np.ndarray) -> np.ndarray:
    """The rows of a strap that lie between its two ends, evenly spaced over the shoulder."""
    share = np.linspace(0, 1, 60)[:, None, None]
    centres = (back + (front - back) * share) * [1, 1, 0]
    directions = np.sin(np.pi * share) * [0, 1, 0] - np.cos(np.pi * share) * [0, 0, 1]
    paths = centres + _reach(centres, directions)[..., None] * directions
    paths += (back - paths[0]) * (1 - share) ** 4 + (front - paths[-1]) * share**4
    return np.stack([_evenly_spaced(path, _STRAP_ROWS)[1:-1] for path in paths.swapaxes(0, 1)], 1).reshape(
        -1, 3
    )


def _evenly_spaced(path: np.ndarray, edges: int) -> np.ndarray:
    way = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])
    return np.column_stack([np.interp(np.linspace(0, way[-1], edges + 1), way, values) for values in path.T])


def _reach(origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How far rays from inside the trunk go before they are `_EASE` outside it."""
    reach = np.zeros(origins.shape[:-1])
    for step in 0.1 / 2 ** np.arange(14):
        reach += step * (trunk_distance(origins + (reach + step)[..., None] * directions) < _EASE)
    return reach
