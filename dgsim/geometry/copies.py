"""Finding the rows of an array that are exactly alike."""

from __future__ import annotations

import numpy as np


def joined_copies(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of each set of equal rows, in rising order, and the set of each row."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(1))
    firsts, sets = order[is_new], np.empty(len(rows), np.intp)
    sets[order] = np.argsort(np.argsort(firsts))[np.cumsum(is_new) - 1]
    return np.sort(firsts), sets
