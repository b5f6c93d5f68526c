"""From Alembic's sample times, which each property has its own of, to evenly spaced frames."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit

_MOST_A_FRAME = 20  # samples, where the file's are uneven
_SAME_FRAME = 1e-3


class Track:
    """Something that is sampled in time: linear between its samples, and held beyond them."""

    def __init__(self, sampled: Any, fps: float, get: Callable[[int], np.ndarray], source: str) -> None:
        count, sampling = sampled.getNumSamples(), sampled.getTimeSampling()
        check_limit(count, "samples", source)
        self._get = get
        # One sample holds at all times.
        self.frames = fps * np.array([sampling.getSampleTime(index) for index in range(count * (count > 1))])
        if not (np.isfinite(self.frames).all() and (np.diff(self.frames) > 0).all()):
            raise DgsimError(f"{source}: the times of its samples do not rise; export it again.")

    def at(self, frame: float) -> np.ndarray:
        if not len(self.frames):
            return self._get(0)
        after = int(np.searchsorted(self.frames[:-1], frame - _SAME_FRAME))
        if after == 0 or self.frames[after] <= frame + _SAME_FRAME:
            return self._get(after)
        earlier, later = self.frames[after - 1 : after + 1]
        before = self._get(after - 1)
        return before + (self._get(after) - before) * ((frame - earlier) / (later - earlier))


def even_frames(tracks: Sequence[Track], source: str) -> tuple[float, float, int]:
    """A start, a step and a count that meet every sample of the tracks, if any do."""
    frames = np.unique(np.concatenate([track.frames for track in tracks]))
    frames = frames[np.diff(frames, prepend=-math.inf) > _SAME_FRAME]
    if len(frames) < 2:
        return 0.0, 1.0, 1
    first, last = float(frames[0]), float(frames[-1])
    if np.abs(frames - np.linspace(first, last, len(frames))).max() < _SAME_FRAME:
        return _tidy(first), _tidy((last - first) / (len(frames) - 1)), len(frames)
    rates = range(1, _MOST_A_FRAME + 1)
    meeting = (rate for rate in rates if np.abs(frames - np.round(frames * rate) / rate).max() < _SAME_FRAME)
    rate = next(meeting, min(math.ceil(1 / np.diff(frames).min()), _MOST_A_FRAME))
    begin, end = math.floor((first + _SAME_FRAME) * rate), math.ceil((last - _SAME_FRAME) * rate)
    check_limit(end - begin + 1, "samples", source)
    return begin / rate, 1 / rate, end - begin + 1


def _tidy(frames: float) -> float:
    """Without the rounding that came of its being in seconds."""
    simple = float(Fraction(frames).limit_denominator(120))
    return simple if math.isclose(simple, frames, rel_tol=1e-6, abs_tol=1e-9) else frames
