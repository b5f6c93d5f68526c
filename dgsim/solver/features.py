"""What a force or a family of constraints needs to take part in the step."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np
import torch

from dgsim.base.content import content_key
from dgsim.gpu.launch.memory import Buffer
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.points import Points
from dgsim.solver.events import Events
from dgsim.solver.inputs import Inputs
from dgsim.solver.layout import Layout
from dgsim.solver.state import Memory, State

if TYPE_CHECKING:
    from dgsim.solver.contact import ContactBuffers

NO_LINKS = np.zeros((0, 4), int)


@attrs.frozen
class Bench:
    """What all features of one simulator share."""

    layout: Layout
    points: Points
    device: torch.device
    workers: int
    marks: Buffer  # behind `points.marks`
    stiff_solids: set[int] = attrs.Factory(set)  # the soft bodies that multigrid solves, by their indices


@attrs.frozen
class Frame:
    """One attempt at a step."""

    state: State  # from which it starts
    before: Inputs
    after: Inputs
    substeps: int
    origin: np.ndarray  # [3] the place from which the device measures positions
    # By a cloth's index, its edges at rest in the middle of the frame, unless they are as at its start.
    rest_lengths: Mapping[int, np.ndarray] = attrs.Factory(dict)
    tied: np.ndarray = NO_LINKS  # all of `Feature.tied_points`
    held: Sequence[np.ndarray] = ()  # all of `Feature.held_points`
    ended: np.ndarray | None = None  # the positions that it led to, once it has been made
    contact: ContactBuffers | None = None  # from `Feature.load` on; None while no bodies meet

    @property
    def dt(self) -> float:
        return self.after.world.duration / self.substeps


class Feature:
    """Costs nothing while it is off: it then builds nothing, and only `begin` and `prepare` are called.

    Whatever it hands from one frame to the next must go through `remember` and `Frame.state.memory`.
    """

    needs_colliders = False  # to move through the substeps, even if no cloth meets them

    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    @property
    def stage(self) -> str:
        """What a profile calls its passes."""
        return " ".join(re.findall("[A-Z][a-z]*", type(self).__name__)).lower()

    def begin(self, before: Inputs) -> None:
        """Ahead of `prepare`, for a feature that needs the inputs at the frame's start there."""

    def prepare(self, inputs: Inputs, state: State) -> object:
        """Take the values of the next frame. Returns None while off, or else a value with a content key.

        The step is recorded again when that value changes.
        """
        raise NotImplementedError

    def follow_tears(self) -> bool:
        """After the layout has changed, ahead of `prepare`. Returns whether it has kept up, in place.

        If not, a new feature takes its place and the step is recorded again, which is slow.
        """
        return False

    def longest_substep(self) -> float:
        """In seconds, at normal quality."""
        return np.inf

    def fitted_substeps(self, count: int) -> int:
        """Ahead of each attempt: a count near this one that suits it."""
        return count

    def burden(self) -> float:
        """After `remember`: the most that this has laid on a body, over that body's own mass."""
        return 0.0

    def tensions(self, state: State) -> Mapping[int, float]:
        """By the body's index, the N/m with which this really stretches it. That is no false stretch."""
        return {}

    def added_masses(self, inputs: Inputs) -> np.ndarray | None:
        """[cloth_count] in kilograms, on top of the points' own. Some may be negative."""
        return None

    def tied_points(self) -> list[np.ndarray]:
        """[links, 4] the points that this holds together. Those beyond the cloth's are led."""
        return []

    def held_points(self, duration: float) -> list[np.ndarray]:
        """Those of `Bench.stiff_solids` that this holds as firmly as pins, in a frame of so many seconds."""
        return []

    def load(self, frame: Frame) -> None:
        """Before each attempt."""

    def record_prediction(self, do: Recorder) -> None:
        """First in each substep, for points that do not simply keep their velocities."""

    def record_forces(self, do: Recorder) -> None:
        """In each substep, once gravity has been added to the displacements."""

    def record_solve(self, do: Recorder) -> None:
        """After all forces and soft pins, and before contact looks ahead."""

    def record_constraints(self, do: Recorder) -> None:
        """After stretch and bend, and before contact."""

    def record_weighing(self, do: Recorder) -> None:
        """In each pass of contact's response, once the points have been weighed against their loads."""

    def record_pushes(self, do: Recorder) -> None:
        """Later in that pass, to take the pushes of points that do not move by themselves."""

    def record_last(self, do: Recorder) -> None:
        """After contact's response, and before its fail-safe."""

    def record_end(self, do: Recorder) -> None:
        """Once nothing more will move a point in this substep."""

    def remember(self, frame: Frame) -> Memory:
        """After each attempt. What it leaves out is forgotten."""
        return {}

    def events(self, frame: Frame) -> Iterable[Events]:
        """After `remember`, of the attempt that is kept."""
        return ()


class Changes:
    """Tells whether values differ from the last that were given the same name.

    As a context, it forgets them all after an error, since some of what they stand for was never built.
    """

    def __init__(self) -> None:
        self.keys: dict[str, bytes] = {}
        # How often each has changed. What is written into a new table goes by this: a key can come back.
        self.counts = Counter[str]()

    def __enter__(self) -> None:
        pass

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self.keys.clear()

    def forget(self, *names: str) -> None:
        for name in names:
            self.keys.pop(name, None)

    def __call__(self, name: str, *values: object) -> bool:
        last, self.keys[name] = self.keys.get(name), content_key(*values)
        has_changed = last != self.keys[name]
        self.counts[name] += has_changed
        return has_changed
