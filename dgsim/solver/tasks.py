"""One frame's work as a value, so that it can be done elsewhere. Torch loads only where it is done."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import attrs
import numpy as np

from dgsim.solver.cast_state import CastState
from dgsim.solver.members import Roll
from dgsim.solver.state import NO_CROSSINGS

if TYPE_CHECKING:
    from dgsim.solver.cast import Cast


@attrs.frozen(eq=False)
class Task:
    """The step from `before` to `after`, or with no state the start at `after`."""

    state: CastState | None
    before: Roll | None
    after: Roll

    def done_by(self, cast: Cast) -> CastState:
        if self.state is None or self.before is None:
            return cast.start(self.after)
        return cast.step(self.state, self.before, self.after)


@attrs.frozen
class Figures:
    """Of one simulated frame."""

    substeps: int = 0
    stretch: float = 0.0
    contacts: int = 0  # pairs of elements that are near enough to touch
    crossings: int = 0
    kinetic_energy: float = 0.0  # J
    potential_energy: float = 0.0  # J, of height above the origin
    seconds: float = 0.0  # that it took


@attrs.frozen(eq=False)
class Report:
    """All that would otherwise need the solver to tell of a state."""

    figures: Figures = Figures()
    crossing_places: np.ndarray = NO_CROSSINGS  # as `Simulator.crossing_places` gives them


def done_and_reported(task: Task, cast: Cast) -> tuple[CastState, Report]:
    began = time.perf_counter()
    state = task.done_by(cast)
    if not state.seats:
        return state, Report()
    seconds, solved, inputs = time.perf_counter() - began, state.solved, task.after.inputs
    simulator = cast.simulator(state)
    contacts = simulator.pairs_listed() if task.state else 0
    energies = simulator.energies(solved, inputs)
    return state, Report(
        Figures(solved.substeps, simulator.stretch(solved), contacts, solved.crossings, *energies, seconds),
        simulator.crossing_places(solved, inputs) if solved.crossings else NO_CROSSINGS,
    )
