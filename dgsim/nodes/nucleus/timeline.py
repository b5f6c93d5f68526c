"""Reaching any frame of a simulation from the nearest kept state whose inputs still hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dgsim.base.errors import SimulationError
from dgsim.nodes.nucleus.kept_states import KeptStates
from dgsim.nodes.nucleus.sampler import Sampler
from dgsim.solver.inputs import Inputs

if TYPE_CHECKING:
    from dgsim.solver.simulator import Simulator, State


class Timeline:
    """Steps count frames from the start, and `key(n) = hash(key(n - 1), inputs at n)`.

    A new sampler means that the scene was edited. Its samples are then compared with the keys, only as far
    as a frame is asked for, and what was simulated from the first key that differs is dropped.
    """

    def __init__(self) -> None:
        self.kept = KeptStates()
        self._keys: list[bytes] = []
        self._checked = 0  # how many keys are known to match the samples of `_sampler`
        self._sampler: Sampler | None = None
        self._simulator: Simulator | None = None

    def simulator(self, sampler: Sampler) -> Simulator:
        if sampler is not self._sampler:
            self._checked, self._sampler = 0, sampler
        start = self._checked_sample(sampler, 0)
        if self._simulator is None or not self._simulator.hardware_is_current():
            from dgsim.solver.simulator import Simulator  # loads torch

            self._simulator = None  # free the old one first
            try:
                self._simulator = Simulator(start)
            except SimulationError as error:
                raise SimulationError(f"Frame {sampler.start_frame:g}: {error}") from error
        return self._simulator

    def state(self, sampler: Sampler, step: int) -> State:
        simulator = self.simulator(sampler)
        while self._checked <= self.kept.latest(step):
            self._checked_sample(sampler, self._checked)
        reached = self.kept.latest(step)
        state = self.kept[reached] if reached else simulator.start
        for following in range(reached + 1, step + 1):
            before = sampler.sample(following - 1).inputs
            after = self._checked_sample(sampler, following)
            try:
                state = simulator.step(state, before, after)
            except SimulationError as error:
                raise SimulationError(f"Frame {sampler.start_frame + following:g}: {error}") from error
            self.kept.add(following, state)
        return state

    def _checked_sample(self, sampler: Sampler, step: int) -> Inputs:
        sample = sampler.sample(step)
        if step == self._checked:
            key = sample.key_after(self._keys[step - 1] if step else None)
            if self._keys[step : step + 1] != [key]:
                self.kept.drop_from(step)
                if step == 0:
                    self._simulator = None
                self._keys[step:] = [key]
            self._checked += 1
        return sample.inputs
