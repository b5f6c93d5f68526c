"""An order of places in which neighbours stay together at every scale."""

from __future__ import annotations

import numpy as np

__all__ = ["spatial_order"]


def spatial_order(places: np.ndarray, group: int) -> np.ndarray:
    """Halve the places along their longest side, again and again, down to runs of `group`.

    Every aligned run of `group` times a power of two is then one compact cell.
    """
    count = len(places)
    size = group << int(np.ceil(np.log2(max(count / group, 1))))
    columns = np.ascontiguousarray((places - places[:1]).T, np.float32)
    order = np.arange(count)
    while size > group:
        whole = count - count % size
        for start, stop in ((0, whole), (whole, count)):
            length = min(size, stop - start)
            if length > size // 2:
                cells = columns[:, start:stop].reshape(3, -1, length)
                keys = cells[np.ptp(cells, axis=2).argmax(0), np.arange(cells.shape[1])]
                # A stable sort, since `argpartition` breaks ties differently on each kind of processor.
                moves = (
                    keys.argsort(axis=1, kind="stable") + np.arange(start, stop, length)[:, None]
                ).ravel()
                order[start:stop], columns[:, start:stop] = order[moves], columns.take(moves, axis=1)
        size //= 2
    return order
