"""The cells of a grid that cover a solid, cut into tetrahedra. Lengths are in cells."""

from __future__ import annotations

import attrs
import numpy as np
import scipy  # which loads its parts when they are first used

from dgsim.geometry.adjacency import islands
from dgsim.geometry.tets import volumes

__all__ = ["FINENESS", "TETS_PER_CELL", "Cover", "cover"]

FINENESS = 4  # voxels along a cell
TETS_PER_CELL = 5
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T


def _splits() -> np.ndarray:
    """[2, 5, 4] two mirror images, which alternate so that their faces match and no direction is favoured."""
    even = np.array([[0, 3, 5, 6], [1, 0, 3, 5], [2, 0, 3, 6], [4, 0, 5, 6], [7, 3, 5, 6]])
    tets = np.concatenate([even, even ^ 1])
    is_reversed = volumes(_CORNERS.astype(float), tets) < 0
    return np.where(is_reversed[:, None], tets[:, [0, 1, 3, 2]], tets).reshape(2, TETS_PER_CELL, 4)


_SPLITS = _splits()


@attrs.frozen(eq=False)
class Cover:
    points: np.ndarray  # [m, 3]
    tets: np.ndarray  # [5 * cells, 4], cell by cell
    voxels: np.ndarray  # [v, 3] the filled ones
    homes: np.ndarray  # [v] the tet that holds each


def cover(is_filled: np.ndarray) -> Cover:
    """From a grid of voxels. Cells share points only where the solid passes from one to the other.

    A cell that holds two parts, such as the sides of two legs, is there once for each (Teran et al. 2005).
    """
    voxels = np.argwhere(is_filled)
    # With an empty layer between the cells, each connected part of a cell has a label of its own.
    spaced = tuple((voxels + voxels // FINENESS).T)
    apart = np.zeros([size + size // FINENESS for size in is_filled.shape], bool)
    apart[spaced] = True
    labels, count = scipy.ndimage.label(apart)
    parts = labels[spaced] - 1
    cells = np.zeros((count, 3), int)
    cells[parts] = voxels // FINENESS

    links = []
    for axis in range(3):
        layers = np.moveaxis(labels, axis, 0)
        after = layers[FINENESS + 1 :: FINENESS + 1]
        before = layers[FINENESS - 1 :: FINENESS + 1][: len(after)]
        is_joined = (before > 0) & (after > 0)
        pairs = (
            np.column_stack(
                np.divmod(np.unique(before[is_joined] * np.int64(count + 1) + after[is_joined]), count + 1)
            )
            - 1
        )
        shared = np.column_stack([np.flatnonzero(_CORNERS[:, axis] == side) for side in (1, 0)])
        links.append((8 * pairs[:, None] + shared).reshape(-1, 2))
    corners = islands(8 * count, np.concatenate(links)).reshape(-1, 8)
    # Copies of a cell that share a point could never be drawn apart, and become one.
    while (merged := islands(len(corners), _sharing(corners))).max() + 1 < len(corners):
        firsts = np.unique(merged, return_index=True)[1]
        same = islands(corners.max() + 1, np.column_stack([corners.ravel(), corners[firsts[merged]].ravel()]))
        corners, cells, parts = same[corners[firsts]], cells[firsts], merged[parts]
    points = np.zeros((corners.max() + 1, 3))
    points[corners] = cells[:, None] + _CORNERS
    parities = cells.sum(1) % 2
    tets = corners[np.arange(len(cells))[:, None, None], _SPLITS[parities]].reshape(-1, 4)
    return Cover(
        points,
        tets,
        voxels,
        TETS_PER_CELL * parts + _tets_of_voxels()[(parities[parts], *(voxels % FINENESS).T)],
    )


def _sharing(corners: np.ndarray) -> np.ndarray:
    """[p, 2] cells that have one point as the same corner, and so are in one place."""
    _, first, alike = np.unique(8 * corners + np.arange(8), return_index=True, return_inverse=True)
    return np.column_stack([np.arange(corners.size), first[alike.ravel()]]) // 8


def _tets_of_voxels() -> np.ndarray:
    """[2, FINENESS, FINENESS, FINENESS] which of a cell's five holds each voxel's middle."""
    middles = (np.moveaxis(np.indices((FINENESS,) * 3), 0, -1) + 0.5) / FINENESS
    tips = _CORNERS[_SPLITS[:, 1:, 0]]
    reaches = np.abs(middles[None, :, :, :, None] - tips[:, None, None, None]).sum(-1)
    return np.where(reaches.min(-1) < 1, reaches.argmin(-1) + 1, 0)
