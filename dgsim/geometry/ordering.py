"""An order of places in which neighbours stay together at every scale."""

from __future__ import annotations

import numpy as np

__all__ = ["spatial_order"]

_STEPS = 1 << 24  # places are rounded to whole numbers up to this


def spatial_order(places: np.ndarray, group: int) -> np.ndarray:
    """Halve the places along their longest side, again and again, down to runs of `group`.

    Every aligned run of `group` times a power of two is then one compact cell.
    """
    count = len(places)
    size = group << int(np.ceil(np.log2(max(count / group, 1))))
    order = np.arange(count)
    if size == group:
        return order
    offsets = np.ascontiguousarray((places - places[:1]).T)
    columns = np.rint(offsets / (np.abs(offsets).max() or 1) * _STEPS).astype(np.int32)
    while size > group:
        whole = count - count % size
        for start, stop in ((0, whole), (whole, count)):
            if (length := min(size, stop - start)) > size // 2:
                moves = _along_longest_sides(columns[:, start:stop], length)
                for row in (order, *columns):
                    row[start:stop] = row[start:stop].take(moves)
        size //= 2
    return order


def _along_longest_sides(columns: np.ndarray, length: int) -> np.ndarray:
    """The order that sorts each run of `length` places along its own longest side."""
    starts = np.arange(0, columns.shape[1], length)
    extents = np.maximum.reduceat(columns, starts, axis=1) - np.minimum.reduceat(columns, starts, axis=1)
    # The index in the low half breaks ties alike on every processor, and is far quicker than a stable sort.
    halves = np.empty((columns.shape[1], 2), "<i4")
    halves[:, 0] = np.arange(len(halves))
    halves[:, 1] = columns.reshape(3, -1, length)[extents.argmax(0), np.arange(len(starts))].ravel()
    halves.view("<i8").reshape(-1, length).sort(axis=1)
    return halves[:, 0].astype(np.intp)
