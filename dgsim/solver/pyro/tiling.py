"""Which tiles of a grid are awake."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from dgsim.base.errors import SimulationError
from dgsim.geometry.volume import TILE
from dgsim.solver.pyro.inputs import Grid, Pyro
from dgsim.solver.pyro.state import PER_TILE, Contents

_FAINT = 1e-3  # of density, temperature, fuel or flame, that keeps no tile awake
_CALM = 0.03  # of the quickest speed against the wind, likewise
_STILL = 0.01  # m/s
_LEAST_MARGIN = 5  # cells, beyond where the gas can get in a step


def awake_tiles(
    pyro: Pyro, last: Contents, wind: np.ndarray, dt: float, places: np.ndarray, boxes: Sequence[np.ndarray]
) -> np.ndarray:
    """[n, 3] sorted. `places` [m, 3] and `boxes`, each [2, 3], hold what acts on the gas, in cells."""
    grid, counts = pyro.grid, pyro.grid.tile_counts()
    if not grid.is_sparse:
        return np.argwhere(np.ones(counts, bool)).astype(np.int32)
    is_busy, fastest = np.zeros(counts, bool), 0.0
    if last.flow is not None and len(last.tiles):
        flat = len(last.tiles), -1
        against = np.tile(np.append(wind, 0).astype(np.float32), PER_TILE)
        speeds = np.abs(last.flow.reshape(flat) - against).max(1)
        is_stirred = speeds > max(_CALM * (fastest := float(speeds.max())), _STILL)
        is_busy[tuple(last.tiles[is_stirred | (last.gas.reshape(flat).max(1) > _FAINT)].T)] = True
    near = places[((places > -1) & (places < np.add(grid.shape, 1))).all(1)]
    is_busy[tuple(np.clip(near // TILE, 0, counts - 1).astype(int).T)] = True
    for box in boxes:
        low, high = np.clip(box // TILE + [[0], [1]], 0, counts).astype(int)
        is_busy[tuple(map(slice, low, high))] = True
    reach = (fastest + np.abs(wind).max()) * dt / grid.cell + _LEAST_MARGIN
    width = 2 * min(math.ceil(reach / TILE), int(counts.max())) + 1
    tiles = np.argwhere(ndimage.maximum_filter(is_busy, width, mode="constant")).astype(np.int32)
    if len(tiles) * PER_TILE > pyro.capacity:
        raise SimulationError(
            f"{pyro.name} needs {len(tiles) * PER_TILE:,} cells, but {pyro.name}.sparseCapacity is "
            f"{pyro.capacity:,}; raise it, lower the resolution, or let smoke and heat fade sooner."
        )
    return tiles


def fine_tiles(grid: Grid, tiles: np.ndarray) -> np.ndarray:
    """Those of the upres that lie in these, sorted."""
    parts = np.argwhere(np.ones((grid.upres,) * 3, bool))
    found = (tiles[:, None] * grid.upres + parts).reshape(-1, 3)
    found = found[(found < grid.tile_counts(grid.upres)).all(1)]
    return found[np.lexsort(found.T[::-1])].astype(np.int32)
