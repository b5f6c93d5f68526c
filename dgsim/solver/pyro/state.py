"""The gas that one frame hands to the next. It loads no torch."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.volume import TILE, Volume
from dgsim.solver.pyro.inputs import Grid, Pyro

PER_TILE = TILE**3
_CUBES = -1, TILE, TILE, TILE
_FAINTEST = 1e-6  # density, of smoke that still has a colour of its own


@attrs.frozen(eq=False)
class Contents:
    """Of the tiles of one grid that are awake. Arrays of values are float32 [tiles, PER_TILE, 4]."""

    tiles: np.ndarray = attrs.Factory(lambda: np.zeros((0, 3), np.int32))  # sorted
    gas: np.ndarray = attrs.Factory(lambda: np.zeros((0, PER_TILE, 4), np.float32))  # as in `Burning`
    tint: np.ndarray | None = None
    flow: np.ndarray | None = None  # an upres has none

    @property
    def arrays(self) -> list[np.ndarray]:
        return [own for own in (self.tiles, self.gas, self.tint, self.flow) if own is not None]


@attrs.frozen(eq=False)
class Smoke:
    grid: Grid
    base: Contents = attrs.Factory(Contents)
    fine: Contents = attrs.Factory(Contents)  # of the upres
    elapsed: float = 0.0  # s
    divergence: float = 0.0  # that the last pressure left, over what there was before it

    @property
    def arrays(self) -> list[np.ndarray]:
        return [*self.base.arrays, *self.fine.arrays]

    def volume(self, pyro: Pyro, metres_per_unit: float) -> Volume:
        """In the scene's units."""
        grid, upres = self.grid, self.grid.upres
        shown = self.fine if upres > 1 else self.base
        names = ("density", "temperature", "fuel", "flame")[: 4 if pyro.fire else 2]
        fields = {name: shown.gas[..., k].reshape(_CUBES) for k, name in enumerate(names)}
        if shown.tint is not None:
            density = shown.gas[..., :1]
            colours = (shown.tint[..., :3] / np.maximum(density, _FAINTEST)).clip(0, 1)
            fields["color"] = (colours * (density > _FAINTEST)).reshape(*_CUBES, 3)
        fields["velocity"] = self._velocities(shown.tiles) / np.float32(metres_per_unit)
        x, y, z = (part / metres_per_unit for part in grid.corner)
        nx, ny, nz = (size * upres for size in grid.shape)
        cell = grid.cell / upres / metres_per_unit
        return Volume(corner=(x, y, z), cell=cell, shape=(nx, ny, nz), tiles=shown.tiles, fields=fields)

    def _velocities(self, shown: np.ndarray) -> np.ndarray:
        """At the centres of the base grid's cells, for each cell of these tiles of the output."""
        grid, tiles = self.grid, self.base.tiles
        if self.base.flow is None:
            return np.zeros((0, TILE, TILE, TILE, 3), np.float32)
        faces, places = self.base.flow.reshape(*_CUBES, 4), np.full(grid.tile_counts() + 1, -1)
        places[tuple(tiles.T)] = np.arange(len(tiles))
        centred = np.empty((*faces.shape[:4], 3), np.float32)
        for axis, step in enumerate(np.eye(3, dtype=int)):
            low, following = np.moveaxis(faces[..., axis], axis + 1, 1), places[tuple((tiles + step).T)]
            is_shut = grid.shut_high[axis] & ((tiles[:, axis] + 1) * TILE >= grid.shape[axis])
            beyond = np.where(following[:, None, None] < 0, low[:, -1], low[following, 0])
            high = np.concatenate([low[:, 1:], (beyond * ~is_shut[:, None, None])[:, None]], axis=1)
            centred[..., axis] = np.moveaxis(low + high, 1, axis + 1) / 2
        cells = shown[:, :, None] * TILE + np.arange(TILE)
        inside = _spread(cells < np.multiply(grid.shape, grid.upres)[:, None])
        if grid.upres > 1:
            parents = places[tuple((shown // grid.upres).T)][:, None, None, None]
            centred = centred[(parents, *_spread(cells // grid.upres % TILE))]
        return centred * (inside[0] & inside[1] & inside[2])[..., None]


def _spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[tiles, 3, TILE] as three arrays that broadcast to the tiles' cells."""
    return values[:, 0, :, None, None], values[:, 1, None, :, None], values[:, 2, None, None, :]
