"""Reaching any frame of a simulation from the nearest kept state whose inputs still hold."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from dgsim.base.errors import SimulationError
from dgsim.nodes.nucleus.kept_states import KeptStates
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.solver.members import Roll

if TYPE_CHECKING:
    from dgsim.solver.cast import Cast, CastState
    from dgsim.solver.simulator import Simulator


class Timeline:
    """Steps count frames from the start, and `key(n) = hash(key(n - 1), inputs at n)`.

    A new sampler means that the scene was edited. Its samples are then compared with the keys, only as far
    as a frame is asked for, and what was simulated from the first key that differs is dropped.

    `on_reached` hears of each state that is worked out, with its step and the state before it.
    """

    def __init__(self, on_reached: Callable[[Sampler, int, CastState | None, CastState], None]) -> None:
        self.kept = KeptStates()
        self._on_reached = on_reached
        self._keys: list[bytes] = []
        self._checked = 0  # how many keys are known to match the samples of `_sampler`
        self._sampler: Sampler | None = None
        self._beginning: tuple[Cast, CastState] | None = None

    def simulator(self, sampler: Sampler, state: CastState) -> Simulator:
        """The one that can measure this state."""
        return self._begun(sampler)[0].simulator(state)

    def state(self, sampler: Sampler, step: int) -> CastState:
        cast, start = self._begun(sampler)
        while self._checked <= self.kept.latest(step):
            self._checked_sample(sampler, self._checked)
        reached = self.kept.latest(step)
        state = self.kept[reached] if reached else start
        for following in range(reached + 1, step + 1):
            before = sampler.sample(following - 1).roll
            after = self._checked_sample(sampler, following)
            with _naming_frame(sampler.start_frame + following):
                last, state = state, cast.step(state, before, after)
            self.kept.add(following, state)
            self._on_reached(sampler, following, last, state)
        return state

    def _begun(self, sampler: Sampler) -> tuple[Cast, CastState]:
        if sampler is not self._sampler:
            self._checked, self._sampler = 0, sampler
        roll = self._checked_sample(sampler, 0)
        if self._beginning is None:
            from dgsim.solver.cast import Cast  # loads torch

            cast = Cast(roll.world)
            with _naming_frame(sampler.start_frame):
                self._beginning = cast, cast.start(roll)
            self._on_reached(sampler, 0, None, self._beginning[1])
        return self._beginning

    def _checked_sample(self, sampler: Sampler, step: int) -> Roll:
        sample = sampler.sample(step)
        if step == self._checked:
            key = sample.key_after(self._keys[step - 1] if step else None)
            if self._keys[step : step + 1] != [key]:
                self.kept.drop_from(step)
                if step == 0:
                    self._beginning = None
                self._keys[step:] = [key]
            self._checked += 1
        return sample.roll


@contextlib.contextmanager
def _naming_frame(frame: float) -> Iterator[None]:
    try:
        yield
    except SimulationError as error:
        raise SimulationError(f"Frame {frame:g}: {error}") from error
