"""Values on a grid of cubic cells, kept in tiles so that empty space costs nothing."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

TILE = 8  # cells a side


@attrs.frozen(eq=False, kw_only=True)
class Volume:
    """Cell (i, j, k) has its centre at `corner + ((i, j, k) + 0.5) * cell`, along the world's axes.

    Each field is float32 [tiles, TILE, TILE, TILE], by x, y and z, with a last axis of 3 for a vector. It is
    0 outside the tiles, and in those of their cells that lie beyond `shape`.
    """

    corner: tuple[float, float, float]
    cell: float
    shape: tuple[int, int, int]
    tiles: np.ndarray  # [tiles, 3] the first cell of each, over TILE
    fields: Mapping[str, np.ndarray]  # of "density", "temperature", "fuel", "flame", "color" and "velocity"

    def dense(self, name: str) -> np.ndarray:
        """One field as an array of `shape`."""
        values, counts = self.fields[name], [-(-size // TILE) for size in self.shape]
        tiled = np.zeros((*counts, *values.shape[1:]), np.float32)
        tiled[tuple(self.tiles.T)] = values
        whole = np.moveaxis(tiled, (3, 4), (1, 3)).reshape(*(TILE * n for n in counts), *values.shape[4:])
        return whole[: self.shape[0], : self.shape[1], : self.shape[2]]

    @property
    def box(self) -> np.ndarray:
        """[2, 2, 2, 3] its corners."""
        return self.corner + np.moveaxis(np.indices((2, 2, 2)), 0, -1) * self.shape * self.cell

    @classmethod
    def from_dense(cls, corner: tuple[float, float, float], cell: float, **fields: np.ndarray) -> Volume:
        """From arrays of one shape. Tiles in which all of them are 0 are left out."""
        x, y, z = next(iter(fields.values())).shape[:3]
        tiled = {name: _in_tiles(np.asarray(values, np.float32)) for name, values in fields.items()}
        used = np.logical_or.reduce([own.reshape(*own.shape[:3], -1).any(3) for own in tiled.values()])
        kept = {name: own[used] for name, own in tiled.items()}
        return cls(corner=corner, cell=cell, shape=(x, y, z), tiles=np.argwhere(used), fields=kept)


def _in_tiles(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, [(0, -size % TILE if axis < 3 else 0) for axis, size in enumerate(values.shape)])
    x, y, z = (size // TILE for size in padded.shape[:3])
    return np.moveaxis(padded.reshape(x, TILE, y, TILE, z, TILE, *values.shape[3:]), (1, 3), (3, 4))
