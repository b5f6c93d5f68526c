"""Lists of unequal length, such as the faces at each point, worked on all at once."""

from __future__ import annotations

import numpy as np

__all__ = ["Grouping", "distinct", "least_of_each", "places_along", "spans"]


class Grouping:
    """The `members` of each of `count` groups."""

    def __init__(self, groups: np.ndarray, members: np.ndarray, count: int) -> None:
        self.sizes = np.bincount(groups, minlength=count)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._members = members[groups.argsort(kind="stable")]

    def of(self, groups: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """For each member of each of `groups`, up to `most`: the position in `groups`, and the member."""
        sizes = self.sizes[groups] if most is None else np.minimum(self.sizes[groups], most)
        asked = np.repeat(np.arange(len(groups)), sizes)
        shifts = self._starts[groups] - (np.cumsum(sizes) - sizes)
        return asked, self._members[np.arange(len(asked)) + shifts[asked]]


def distinct(values: np.ndarray) -> np.ndarray:
    """As `np.unique`, which takes several times as long over integers."""
    ordered = np.sort(values, axis=None)
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return ordered[is_first]


def least_of_each(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The index of the first least value in each run of equal `groups`."""
    is_first = np.diff(groups, prepend=-1) != 0
    least = np.minimum.reduceat(values, np.flatnonzero(is_first))[np.cumsum(is_first) - 1]
    found = np.flatnonzero(values == least)
    return found[np.diff(groups[found], prepend=-1) != 0]


def places_along(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each item of lists of these lengths, laid end to end: its list, and its place in that."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Every `range(start, start + size)`, laid end to end."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
