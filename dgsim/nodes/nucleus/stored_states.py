"""One nucleus's states in a journal on disk, with the keys of the inputs that they came from."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.solver.cast_state import CastState
from dgsim.solver.members import Roll
from dgsim.solver.tasks import Report

if TYPE_CHECKING:
    from dgsim.formats.journal import Journal, Label


class StoredStates:
    """`add` puts a value in the journal, and gives its place, or None if that can no longer be written."""

    def __init__(self, nucleus: str, journal: Journal, add: Callable[[Label, Any], int | None]) -> None:
        self.keys: list[bytes] = []  # from the start up to the furthest state
        self._nucleus, self._journal, self._add = nucleus, journal, add
        self._places: dict[int, int] = {}
        self._steps: list[int] = []  # in rising order

    def note(self, place: int, label: Label) -> None:
        """Of a state that is in the journal."""
        self.keys += map(bytes.fromhex, label["keys"])
        self._places[step := range(len(self.keys)).index(label["step"])] = place
        bisect.insort(self._steps, step)

    def latest(self, step: int) -> int:
        """The last stored step that is not after `step`, or else 0."""
        place = bisect.bisect_right(self._steps, step)
        return self._steps[place - 1] if place else 0

    def load(self, step: int, roll: Roll) -> tuple[CastState, Report]:
        """`roll` holds the inputs at that step."""
        with self._journal.reading():
            state, report = self._journal.value(self._places[step])
            return _with_starts(state, [member.start for member in roll.members]), report

    def save(self, keys: Sequence[bytes], step: int, state: CastState, report: Report) -> None:
        label = self._label(step, keys[len(self.keys) : step + 1])
        bare = _with_starts(state, [None] * len(state.seats))
        if place := self._add(label, (bare, report)):
            self.note(place, label)

    def copy(self, steps: Iterable[int], journal: Journal) -> None:
        """The latest states up to these steps, and all keys that lead to them."""
        known = 0
        for step in sorted(set(map(self.latest, steps)) - {0}):
            label = self._label(step, self.keys[known : step + 1])
            journal.add(label, self._journal.value(self._places[step]))
            known = step + 1

    def _label(self, step: int, new_keys: Sequence[bytes]) -> Label:
        keys = [key.hex() for key in new_keys]
        return {"kind": "state", "nucleus": self._nucleus, "step": step, "keys": keys}


def _with_starts(state: CastState, starts: Sequence[Any]) -> CastState:
    """A body's start is an input, which the scene gives again. It may hold a plug-in's code."""
    seats = {own: attrs.evolve(seat, start=starts[seat.index]) for own, seat in state.seats.items()}
    return attrs.evolve(state, seats=seats)
