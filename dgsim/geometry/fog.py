"""How smoke and flame look, for pictures and the viewport alike."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.geometry.volume import TILE, Volume

SMOKE_DEPTH = 16.0  # the optical depth of a metre, at a density of 1
_FLAME_DEPTH, _HALF_FLAME = 50.0, 0.3  # that of the strongest flame, and the value that has half of it
_FAINTEST = 0.02  # a depth of a metre, under which a cell is not worth drawing
_PLAINLY_SEEN = 0.4
_GREY = 0.35  # of smoke that has no colour
# Linear RGB by the flame's value: red at its edges, yellow at its heart.
_FLAME_STOPS = (0.0, 0.3, 1.0, 2.5)
_FLAME_COLORS = ((1.2, 0.1, 0.0), (1.7, 0.3, 0.0), (1.8, 0.65, 0.02), (1.8, 1.3, 0.3))


@attrs.frozen(eq=False, kw_only=True)
class Fog:
    """The part of a volume that can be seen, with a border of clear cells.

    Each array is float32 [x, y, z, 4]: a linear colour times the optical depth across a cell, and that depth.
    """

    corner: np.ndarray
    cell: float
    smoke: np.ndarray  # its colour is the share of the light that it gives back
    flame: np.ndarray  # its colour is the light that it gives off

    @property
    def size(self) -> np.ndarray:
        return np.multiply(self.smoke.shape[:3], self.cell)


def fog_of(volume: Volume, metres_per_unit: float, most_cells: int) -> Fog | None:
    """None if nothing can be seen. Cells are merged, up to a tile in one, to leave about `most_cells`."""
    if not all(np.isfinite(volume.fields.get(name, 0)).all() for name in ("density", "flame", "color")):
        raise DgsimError(
            "A volume has values that are not finite, so it cannot be drawn; use an earlier frame."
        )
    smoke, flame = _depths(volume)
    seen = (smoke + flame > _FAINTEST).any((1, 2, 3))
    if not seen.any():
        return None
    tiles = volume.tiles[seen] - (first := volume.tiles[seen].min(0))
    counts = tiles.max(0) + 1
    merged = next((n for n in (1, 2, 4) if counts.prod() * (TILE // n) ** 3 <= most_cells), TILE)
    cell, side = volume.cell * merged, TILE // merged

    def dense(depths: np.ndarray, colors: np.ndarray | float) -> np.ndarray:
        values = np.repeat(depths[..., None] * np.float32(cell * metres_per_unit), 4, axis=-1)
        values[..., :3] *= colors
        for axis in (1, 2, 3) if merged > 1 else ():
            values = values.reshape(*values.shape[:axis], side, merged, *values.shape[axis + 1 :])
            values = values.mean(axis + 1)
        whole = np.zeros((counts[0], side, counts[1], side, counts[2], side, 4), np.float32)
        whole[tiles[:, 0], :, tiles[:, 1], :, tiles[:, 2]] = values
        return np.pad(whole.reshape(*counts * side, 4), [(1, 1)] * 3 + [(0, 0)])

    tints = volume.fields["color"][seen].clip(0, 1) if "color" in volume.fields else _GREY
    smoke, flame = smoke[seen], flame[seen]
    return Fog(
        corner=volume.corner + first * TILE * volume.cell - cell,
        cell=cell,
        smoke=dense(smoke, tints),
        flame=dense(flame, _flame_colors(volume.fields["flame"][seen]) if flame.any() else 0.0),
    )


def plainly_seen(volume: Volume) -> np.ndarray:
    """[n, 3] points that bound the smoke and flame, but for faint wisps: what a camera should hold."""
    seen = np.add(*_depths(volume)) > _PLAINLY_SEEN
    tile, x, z = np.nonzero(seen.any(2))
    columns = seen[tile, x, :, z]
    ends = [
        np.stack([x + 0.5, y, z + 0.5], 1) for y in (columns.argmax(1), TILE - columns[:, ::-1].argmax(1))
    ]
    return (volume.corner + (volume.tiles[tile] * TILE + np.array(ends)) * volume.cell).reshape(-1, 3)


def _depths(volume: Volume) -> tuple[np.ndarray, np.ndarray]:
    clear = np.zeros((len(volume.tiles), TILE, TILE, TILE), np.float32)
    smoke, flame = (np.maximum(volume.fields.get(name, clear), 0) for name in ("density", "flame"))
    # The last of a flame must not redden all the smoke, nor its heart be so thick that its cells show.
    return smoke * SMOKE_DEPTH, _FLAME_DEPTH * (flame / np.hypot(flame, _HALF_FLAME)) ** 2


def _flame_colors(flame: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(flame, _FLAME_STOPS, part) for part in np.transpose(_FLAME_COLORS)], axis=-1)
