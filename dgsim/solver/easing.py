"""A cloth's rest state from frame to frame.

A cloth that starts far from its rest shape would snap to it and burst, so the rest shape sets off from the
cloth's own.
"""

from __future__ import annotations

import functools
import math

import numpy as np

from dgsim.base.content import content_key
from dgsim.geometry.lengths import lengths_of
from dgsim.solver.features import Frame
from dgsim.solver.layout import Part
from dgsim.solver.material_inputs import Rest
from dgsim.solver.rest import Change, Resting, as_started, resting
from dgsim.solver.sheet import Sheet
from dgsim.solver.state import Memory

EASE, REST_LENGTHS = "ease", "rest lengths"  # names in `State.memory`
_EASING_TIME = 0.25  # s
_EASING_SPEED = 0.5  # m/s, the fastest that an edge changes its length on the way


def _smooth(share: float) -> float:
    """Gentle at both ends."""
    return 0.5 - 0.5 * math.cos(math.pi * share)


class Easing:
    def __init__(self, part: Part, sheet: Sheet) -> None:
        self._part, self._sheet = part, sheet
        self._goals: dict[bytes, Resting] = {}  # the last two
        self.change: Change = None  # in the frame that was loaded
        self._memory: Memory = {}

    @functools.cached_property
    def started(self) -> Resting:
        return as_started(self._part.shape, self._sheet)

    @property
    def layouts(self) -> np.ndarray:
        """As `Sheet.layouts`, at the end of the frame that was loaded."""
        return self.change[1].layouts if self.change else self._sheet.layouts

    def load(self, frame: Frame, now: Part) -> bytes | None:
        """`now` may be torn. Returns a key of `change`."""
        index = self._part.index
        before, after = (inputs.bodies[index].effect(Rest) for inputs in (frame.before, frame.after))
        known = frame.state.memory.get((index, EASE))
        self.change, self._memory = None, {}
        if after is None and known is None:
            return None
        goals = self._goal(before), self._goal(after)
        share = float(known[0]) if known is not None else self._reached(frame, now, goals[0])
        time = max(_EASING_TIME, np.abs(goals[0].edges - self.started.edges).max(initial=0) / _EASING_SPEED)
        shares = share, min(share + frame.after.world.duration / float(time), 1.0)
        first, last = (
            self.started.toward(goal, _smooth(share)) for goal, share in zip(goals, shares, strict=True)
        )
        self.change = first, last
        if after:
            self._memory = {(index, EASE): np.array(shares[1:]), (index, REST_LENGTHS): last.edges}
        return content_key(before, after, shares)

    def remember(self) -> Memory:
        return self._memory

    def _goal(self, rest: Rest | None) -> Resting:
        if rest is None:
            return self.started
        key = content_key(rest)
        goal = self._goals.pop(key, None) or resting(self._part.shape, self._sheet, rest)
        self._goals = dict(list(self._goals.items())[-1:]) | {key: goal}
        return goal

    def _reached(self, frame: Frame, part: Part, goal: Resting) -> float:
        """How far the cloth is on the way already: all of it, if it was relaxed before it started."""
        started = self.started.edges
        way = goal.edges - started
        now = lengths_of(frame.state.positions[part.rows], part.shape.edges[: len(started)])
        if way @ way <= 1e-8 * (started @ started):
            return 1.0
        return math.acos(1 - 2 * np.clip((now - started) @ way / (way @ way), 0, 1)) / math.pi
