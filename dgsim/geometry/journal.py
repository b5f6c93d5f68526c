"""Changes to the triangles of a mesh, any of which can be taken back with those that build on it."""

from __future__ import annotations

import attrs
import numpy as np

__all__ = ["Changes", "Journal"]


@attrs.frozen(eq=False)
class Changes:
    """Collapses or flips that were made at once, and share no triangle."""

    starts: np.ndarray  # [c] of each one's edge; a collapse takes this point away
    ends: np.ndarray  # [c]
    are_collapses: bool
    owners: np.ndarray  # [r] the change that replaced
    slots: np.ndarray  # [r] the triangle of this number,
    triangles: np.ndarray  # [r, 3] whose corners were these
    wedges: np.ndarray  # [r, 3]

    def only(self, is_kept: np.ndarray) -> Changes:
        at, numbers = is_kept[self.owners], np.cumsum(is_kept) - 1
        rows = numbers[self.owners[at]], self.slots[at], self.triangles[at], self.wedges[at]
        return Changes(self.starts[is_kept], self.ends[is_kept], self.are_collapses, *rows)


class Journal:
    def __init__(self, slot_count: int, point_count: int) -> None:
        self.rounds: list[Changes] = []
        self._slot_count, self._point_count = slot_count, point_count

    def latest(self) -> np.ndarray:
        """[slots] the round that last changed each triangle, or -1."""
        latest = np.full(self._slot_count, -1)
        for number, changes in enumerate(self.rounds):
            latest[changes.slots] = number
        return latest

    def take_back(self, slots: np.ndarray) -> tuple[list[Changes], list[Changes]]:
        """Forget these triangles' last changes. Returns all that is to be undone in turn, and just those."""
        wanted = np.full(self._slot_count, -1)
        wanted[slots] = self.latest()[slots]
        is_needed, is_point_needed = np.zeros(self._slot_count, bool), np.zeros(self._point_count, bool)
        undone, culprits = [], []
        for number, changes in enumerate(self.rounds):
            is_culprit, is_built_on = (
                np.bincount(changes.owners, marks, len(changes.starts)) > 0
                for marks in (wanted[changes.slots] == number, is_needed[changes.slots])
            )
            is_undone = is_culprit | is_built_on | (is_point_needed[changes.starts] & changes.are_collapses)
            if is_undone.any():
                undone.append(changes.only(is_undone))
                culprits.append(changes.only(is_culprit))
                is_needed[undone[-1].slots] = is_point_needed[undone[-1].triangles] = True
                self.rounds[number] = changes.only(~is_undone)
        return undone[::-1], culprits
