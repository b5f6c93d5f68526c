"""The solver states that a nucleus holds on to, thinned out to stay within a budget of memory."""

from __future__ import annotations

import bisect
from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from dgsim.solver.cast_state import CastState

BUDGET_BYTES = 512 * 2**20  # for each nucleus


class KeptStates:
    """States by their number of steps from the start."""

    def __init__(self) -> None:
        self._states: dict[int, CastState] = {}
        self._steps: list[int] = []  # in rising order
        self._users = Counter[int]()  # of each array: frames with the same tears share those
        self.nbytes = 0
        self.is_frugal = False  # keeps only those that it never gives up

    def __getitem__(self, step: int) -> CastState:
        return self._states[step]

    @property
    def steps(self) -> tuple[int, ...]:
        return tuple(self._steps)

    def latest(self, step: int) -> int:
        """The last kept step that is not after `step`, or else 0."""
        place = bisect.bisect_right(self._steps, step)
        return self._steps[place - 1] if place else 0

    def add(self, step: int, state: CastState) -> None:
        self._states[step] = state
        bisect.insort(self._steps, step)
        for array in state.arrays:
            self.nbytes += 0 if self._users[id(array)] else array.nbytes
            self._users[id(array)] += 1
        budget = 0 if self.is_frugal else BUDGET_BYTES
        while self.nbytes > budget and (spare := self._least_missed(step)) is not None:
            self._remove(spare)

    def drop_from(self, step: int) -> None:
        while self._steps and self._steps[-1] >= step:
            self._remove(self._steps[-1])

    def _remove(self, step: int) -> None:
        self._steps.remove(step)
        for array in self._states.pop(step).arrays:
            self._users[id(array)] -= 1
            if not self._users[id(array)]:
                del self._users[id(array)]
                self.nbytes -= array.nbytes

    def _least_missed(self, newest: int) -> int | None:
        """Gaps grow with the distance from the newest state, so that a short scrub back stays cheap.

        The furthest state is never given up, nor the newest two, between which a fractional time lies.
        """
        steps = np.array([0, *self._steps])
        inner, gaps = steps[1:-1], steps[2:] - steps[:-2]
        spare = (inner != newest) & (inner != newest - 1)
        if not spare.any():
            return None
        return int(inner[spare][np.argmin(gaps[spare] / np.abs(inner[spare] - newest))])
