"""The springs between grains, from a state to the device's lists and back. A state holds each pair once."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from dgsim.gpu.grains.neighbours import MOST_NEIGHBOURS
from dgsim.solver.state import Memory

_PAIRS = "grain pairs"  # [m, 3] the row of one's own, the other's system, and the other's row there
_SPRINGS = "grain springs"  # [m, 4]
_REVERSED = np.array([-1, -1, -1, 1], np.float32)


@attrs.frozen
class Seated:
    """Where one system's grains are among all."""

    index: int  # among the bodies
    name: int  # the same in any company
    rows: slice


@attrs.frozen
class Contacts:
    pairs: np.ndarray  # [m, 2] among all grains
    springs: np.ndarray  # [m, 4] as the first of each has them

    @classmethod
    def recalled(cls, memory: Memory, systems: Sequence[Seated]) -> Contacts:
        pairs, springs = [np.zeros((0, 2), np.int32)], [np.zeros((0, 4), np.float32)]
        for own in (own for own in systems if (own.index, _PAIRS) in memory):
            kept = memory[own.index, _PAIRS]
            for other in systems:
                chosen = np.flatnonzero(kept[:, 1] == other.name)
                pairs.append(kept.take(chosen, axis=0)[:, ::2] + (own.rows.start, other.rows.start))
                springs.append(memory[own.index, _SPRINGS].take(chosen, axis=0))
        return cls(np.concatenate(pairs), np.concatenate(springs))

    def remembered(self, systems: Sequence[Seated], is_alive: np.ndarray) -> Memory:
        """By the rows that the living will have."""
        rows = np.concatenate([is_alive[own.rows].cumsum() - 1 for own in systems])
        names = np.repeat([own.name for own in systems], [own.rows.stop - own.rows.start for own in systems])
        first, second = self.pairs.T
        owners, memory = np.where(is_alive[first] & is_alive[second], names[first], -1), {}
        for own in systems:
            chosen = np.flatnonzero(owners == own.name)
            columns = rows[first[chosen]], names[second[chosen]], rows[second[chosen]]
            memory[own.index, _PAIRS] = np.stack(columns, axis=1, dtype=np.int32)
            memory[own.index, _SPRINGS] = self.springs.take(chosen, axis=0)
        return memory

    @classmethod
    def from_lists(cls, lengths: np.ndarray, others: np.ndarray, springs: np.ndarray) -> Contacts:
        """Each has a row for each grain."""
        is_kept = (np.arange(MOST_NEIGHBOURS) < lengths[:, None]) & (others > np.arange(len(others))[:, None])
        slots = np.flatnonzero(is_kept)
        found = springs.reshape(-1, 4).take(slots, axis=0)
        touching = np.flatnonzero(found[:, 3] > 0)
        slots = slots[touching]
        return cls(
            np.stack([slots // MOST_NEIGHBOURS, others.ravel()[slots]], 1), found.take(touching, axis=0)
        )

    def as_lists(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The inverse of `from_lists`."""
        owners, partners = self.pairs.T.ravel(), self.pairs.T[::-1].ravel()
        order = np.argsort(owners.astype(np.int64) * count + partners)
        lengths, owners = np.bincount(owners, minlength=count), owners[order]
        slots = owners * MOST_NEIGHBOURS + np.arange(len(order)) - (lengths.cumsum() - lengths)[owners]
        others = np.zeros((count, MOST_NEIGHBOURS), np.int32)
        springs = np.zeros((count, MOST_NEIGHBOURS, 4), np.float32)
        others.ravel()[slots] = partners[order]
        both = np.concatenate([self.springs, self.springs * _REVERSED])
        springs.view("V16").ravel()[slots] = both.view("V16").ravel()[order]  # whole rows are far quicker
        return lengths, others, springs

    def renumbered(self, numbers: np.ndarray) -> Contacts:
        return Contacts(numbers[self.pairs], self.springs)
