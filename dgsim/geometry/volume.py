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
