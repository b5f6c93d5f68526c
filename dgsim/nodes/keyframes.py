"""Maya's keyframe interpolation: tangent types, cubic segments and infinities."""

from __future__ import annotations

import bisect
import enum
import math
from collections.abc import Sequence

import attrs

_CLAMP_TOLERANCE = 0.05  # a clamped key is flat when a neighbour's value is this near


class Tangent(enum.IntEnum):
    FIXED = 1
    LINEAR = 2
    FLAT = 3
    SMOOTH = 4
    STEP = 5
    SPLINE = 9
    CLAMPED = 10
    PLATEAU = 16
    STEP_NEXT = 17
    AUTO = 18


class Infinity(enum.IntEnum):
    CONSTANT = 0
    LINEAR = 1
    CYCLE = 3
    CYCLE_WITH_OFFSET = 4
    OSCILLATE = 5


@attrs.frozen
class Side:
    """How a curve enters or leaves a key. `run` [frames] and `rise` count only for a fixed tangent."""

    tangent: int
    run: float = 0.0
    rise: float = 0.0


@attrs.frozen
class Key:
    time: float
    value: float
    entering: Side
    leaving: Side


@attrs.frozen
class Curve:
    keys: Sequence[Key]  # at different times, in rising order
    weighted: bool  # whether the length of a fixed tangent counts, as well as its slope
    before: int
    after: int

    def value(self, time: float) -> float:
        if not self.keys:
            return 0.0
        first, last = self.keys[0], self.keys[-1]
        if first.time <= time <= last.time:
            return self._between_keys(time)
        early = time < first.time
        end, infinity = (first, self.before) if early else (last, self.after)
        if infinity == Infinity.LINEAR:
            slope = self.slope(0 if early else len(self.keys) - 1, leaving=not early)
            return end.value + slope * (time - end.time)
        if infinity == Infinity.CONSTANT or first is last:
            return end.value
        cycles, into_cycle = divmod(time - first.time, last.time - first.time)
        if infinity == Infinity.OSCILLATE and cycles % 2:
            return self._between_keys(max(last.time - into_cycle, first.time))
        offset = cycles * (last.value - first.value) if infinity == Infinity.CYCLE_WITH_OFFSET else 0.0
        return self._between_keys(first.time + into_cycle) + offset

    def _between_keys(self, time: float) -> float:
        index = bisect.bisect_right(self.keys, time, key=lambda key: key.time) - 1
        start = self.keys[index]
        if time == start.time or start is self.keys[-1] or start.leaving.tangent == Tangent.STEP:
            return start.value
        end = self.keys[index + 1]
        if start.leaving.tangent == Tangent.STEP_NEXT:
            return end.value
        span = end.time - start.time
        reach_out, reach_in = self._reach(start.leaving, span), self._reach(end.entering, span)
        along = _solve_bezier(reach_out, 1 - reach_in, (time - start.time) / span)
        rise = end.value - start.value
        handle_out = self.slope(index, leaving=True) * reach_out * span
        handle_in = self.slope(index + 1, leaving=False) * reach_in * span
        # Relative to the first key, so that a level segment is exactly constant.
        return start.value + _bezier(handle_out, rise - handle_in, rise, along)

    def _reach(self, side: Side, span: float) -> float:
        """The part of a segment that a Bezier handle spans. A third at both ends makes a Hermite cubic."""
        if self.weighted and side.tangent == Tangent.FIXED:
            return min(max(side.run / span / 3, 0.0), 1.0)
        return 1 / 3

    def slope(self, index: int, *, leaving: bool) -> float:
        """Per frame, on one side of a key."""
        key = self.keys[index]
        side = key.leaving if leaving else key.entering
        if side.tangent == Tangent.FIXED:
            return side.rise / max(side.run, 1e-4)
        if side.tangent in (Tangent.FLAT, Tangent.STEP, Tangent.STEP_NEXT) or len(self.keys) == 1:
            return 0.0
        earlier, later = self.keys[max(index - 1, 0)], self.keys[min(index + 1, len(self.keys) - 1)]
        neighbours = [other for other in (earlier, later) if other is not key]
        chords = [_chord(key, other) for other in neighbours]
        spline = _chord(earlier, later)
        if side.tangent == Tangent.LINEAR:
            return chords[-1 if leaving else 0]
        if side.tangent in (Tangent.AUTO, Tangent.PLATEAU):
            if len(chords) < 2 or chords[0] * chords[1] <= 0:
                return 0.0
            # No steeper than three times either chord, beyond which the cubic overshoots.
            return math.copysign(min(abs(spline), 3 * abs(chords[0]), 3 * abs(chords[1])), spline)
        is_level = any(abs(other.value - key.value) <= _CLAMP_TOLERANCE for other in neighbours)
        return 0.0 if side.tangent == Tangent.CLAMPED and is_level else spline


def _chord(a: Key, b: Key) -> float:
    return (b.value - a.value) / (b.time - a.time)


def _bezier(first: float, second: float, end: float, along: float) -> float:
    """A cubic from 0 to `end`, with two control values."""
    rest = 1 - along
    return 3 * rest * along * (rest * first + along * second) + along**3 * end


def _solve_bezier(first: float, second: float, target: float) -> float:
    """Where a cubic from 0 to 1 reaches `target`. Control values from 0 to 1 keep it rising."""
    if (first, second) == (1 / 3, 1 - 1 / 3):
        return target
    low, high = 0.0, 1.0
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if _bezier(first, second, 1, middle) < target else (low, middle)
    return low
