"""Where the time goes, by stage. Outside `profiling`, nothing is measured."""

from __future__ import annotations

import collections
import contextlib
import contextvars
import operator
import time
from collections.abc import Iterator

import attrs

_current = contextvars.ContextVar["Profile | None"]("profile", default=None)


@attrs.frozen
class PassTime:
    seconds: float = 0.0
    runs: int = 0
    # Over all runs, of a pass over a fixed table:
    table_elements: int = 0
    table_bytes: int = 0


class Profile:
    """Each moment belongs to one stage, the innermost, so that the stages add up to the whole."""

    def __init__(self, outermost: str) -> None:
        self.seconds: dict[str, float] = collections.defaultdict(float)
        self.passes: dict[str, dict[str, PassTime]] = {}  # by stage and name
        self._stage, self._since = outermost, time.perf_counter()

    def switch_to(self, stage: str) -> str:
        """Returns the stage that this ends."""
        ended, now = self._stage, time.perf_counter()
        self.seconds[ended] += now - self._since
        self._stage, self._since = stage, now
        return ended

    def add_pass(self, stage: str, name: str, taken: PassTime) -> None:
        """The time is taken from the present stage, in which the host waited for the pass."""
        self.seconds[self._stage] -= taken.seconds
        self.seconds[stage] += taken.seconds
        passes = self.passes.setdefault(stage, {})
        earlier = attrs.astuple(passes.get(name, PassTime()))
        passes[name] = PassTime(*map(operator.add, earlier, attrs.astuple(taken)))


def current_profile() -> Profile | None:
    return _current.get()


@contextlib.contextmanager
def profiling(outermost: str) -> Iterator[Profile]:
    """Only the programs that are recorded within it tell their passes apart."""
    profile = Profile(outermost)
    token = _current.set(profile)
    try:
        yield profile
    finally:
        profile.switch_to(outermost)
        _current.reset(token)


@contextlib.contextmanager
def stage(name: str) -> Iterator[None]:
    """Of the host's work, as a block or a decorator. Passes get theirs from `Recorder.stage`."""
    profile = _current.get()
    outer = profile.switch_to(name) if profile else ""
    try:
        yield
    finally:
        if profile:
            profile.switch_to(outer)
