"""Reaching any frame of a simulation from the nearest kept state whose inputs still hold."""

from __future__ import annotations

import contextlib
import time
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from dgsim.base.errors import SimulationError
from dgsim.base.garbage import collector_paused
from dgsim.base.profile import stage
from dgsim.graph import Node
from dgsim.nodes.nucleus.errands import Errand
from dgsim.nodes.nucleus.kept_states import KeptStates
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.nodes.nucleus.stored_states import StoredStates
from dgsim.nodes.nucleus.waiting import Pending, patience
from dgsim.solver.cast_state import CastState
from dgsim.solver.members import Roll
from dgsim.solver.tasks import Report, Task, done_and_reported

if TYPE_CHECKING:
    from dgsim.solver.cast import Cast
    from dgsim.solver.simulator import Simulator

MOST_STEPS = 1_000_000  # over 11 hours of film, so more is a slip


class Timeline:
    """Steps count frames from the start, and `key(n) = hash(key(n - 1), inputs at n)`.

    A new sampler means that the scene was edited. Its samples are then compared with the keys, only as far
    as a frame is asked for, and what was simulated from the first key that differs is dropped.

    The method `on_reached` hears of each state that is worked out, with its step and the state before it. It
    is held weakly, so that the states and the simulators are freed as soon as its owner is dropped.
    """

    def __init__(
        self, nucleus: Node, on_reached: Callable[[Sampler, int, CastState | None, CastState], None]
    ) -> None:
        self.kept = KeptStates()
        self.stored: StoredStates | None = None  # given only while the scene has the inputs of its keys
        self.reports: dict[int, Report] = {}  # of the steps that a worker has done, or that are stored
        self.awaited = 0  # the step that was last asked of a worker
        self.changes = 0  # rises whenever a state is added or dropped
        self._nucleus, self._on_reached = nucleus, weakref.WeakMethod(on_reached)
        self._keys: list[bytes] = []
        self._checked = 0  # how many keys are known to match the samples of `_sampler`
        self._sampler: Sampler | None = None
        self._start: CastState | None = None
        self._cast: Cast | None = None
        self._errand = Errand(nucleus)

    def simulator(self, sampler: Sampler, state: CastState) -> Simulator:
        """The one that can measure this state."""
        return self._cast_here(sampler).simulator(state)

    def state(self, sampler: Sampler, step: int) -> CastState:
        self.check(sampler, step)
        reached, state = self.latest(step)
        if self.stored and (stored := self.stored.latest(step)) > max(reached, 0):
            self.key(sampler, stored)
            last, is_next = state, stored == reached + 1
            state, self.reports[stored] = self.stored.load(stored, sampler.sample(stored).roll)
            self.kept.add(reached := stored, state)
            self.changes += 1
            if is_next and (tell := self._on_reached()):
                tell(sampler, stored, last, state)
        for following in range(reached + 1, step + 1):
            with naming_frame(sampler.start_frame + following):
                last, state = state, self._solved(sampler, following, state)
            if following:
                self.kept.add(following, state)
                if self.stored:
                    self.stored.save(self._keys, following, state, self.reports[following])
            else:
                self._start = state
            self.changes += 1
            if tell := self._on_reached():
                tell(sampler, following, last, state)
        assert state
        return state

    def key(self, sampler: Sampler, step: int) -> bytes:
        """Of all the inputs up to this step. Nothing is simulated for it."""
        self.check(sampler, step)
        while self._checked <= step:
            self._checked_sample(sampler, self._checked)
        return self._keys[step]

    def has(self, sampler: Sampler | None, step: int) -> bool:
        return sampler is self._sampler and step < self._checked and self.latest(step)[0] == step

    def latest(self, step: int) -> tuple[int, CastState | None]:
        """The last state up to this step, unchecked; or -1 and None."""
        if reached := self.kept.latest(step):
            return reached, self.kept[reached]
        return (0, self._start) if self._start else (-1, None)

    def check(self, sampler: Sampler, step: int) -> None:
        """Drop whatever an edit has changed, up to this step."""
        if step > MOST_STEPS:
            raise SimulationError(
                f"{self._nucleus}: frame {sampler.start_frame + step:g} is over {MOST_STEPS:,} frames after "
                f"its start at {sampler.start_frame:g}; ask for an earlier frame, or raise its startFrame."
            )
        if sampler is not self._sampler:
            self._checked, self._sampler = 0, sampler
        while self._checked <= self.kept.latest(step):
            self._checked_sample(sampler, self._checked)
            if self._checked <= self.kept.latest(step) and time.perf_counter() > patience.deadline:
                raise Pending(self._nucleus, is_checking=True)

    def _solved(self, sampler: Sampler, step: int, last: CastState | None) -> CastState:
        def task() -> Task:
            before = sampler.sample(step - 1).roll if step else None
            return Task(last, before, self._checked_sample(sampler, step))

        if patience.worker is None and patience.waits:
            if not self.stored:
                return task().done_by(self._cast_here(sampler))
            state, self.reports[step] = done_and_reported(task(), self._cast_here(sampler))
            return state
        if self._checked <= step:
            if not (patience.starts_work or self._errand.is_done):
                raise Pending(self._nucleus)
            task()
        self.awaited = step
        state, self.reports[step] = self._errand.result(self._keys[step], task)
        return state

    @stage("set up")
    def _cast_here(self, sampler: Sampler) -> Cast:
        if self._cast is None:
            with collector_paused():
                from dgsim.solver.cast import Cast  # loads torch
            self._cast = Cast(sampler.sample(0).roll.world)
        return self._cast

    def _checked_sample(self, sampler: Sampler, step: int) -> Roll:
        sample = sampler.sample(step)
        if step == self._checked:
            key = sample.key_after(self._keys[step - 1] if step else None)
            if self._keys[step : step + 1] != [key]:
                self.kept.drop_from(step)
                if step < len(self._keys):
                    self.changes += 1
                    self.reports = {done: report for done, report in self.reports.items() if done < step}
                if step == 0:
                    self._start = self._cast = None
                self._keys[step:] = [key]
            self._checked += 1
        return sample.roll


@contextlib.contextmanager
def naming_frame(frame: float) -> Iterator[None]:
    try:
        yield
    except SimulationError as error:
        raise SimulationError(f"Frame {frame:g}: {error}") from error
