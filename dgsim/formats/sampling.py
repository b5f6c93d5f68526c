"""Which animation of a file is played, and at which frames."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from dgsim.base.errors import DgsimError, suggestion
from dgsim.base.wording import some
from dgsim.formats.contents import Reading
from dgsim.formats.limits import check_limit

SAME_FRAME = 1e-3
_MOST_A_FRAME = 20  # samples, where the file's are uneven
_ON_A_FRAME = 0.01  # keys are often 32-bit seconds


def chosen_take(takes: Sequence[str], reading: Reading, source: object) -> int:
    if reading.take is None:
        return 0
    if reading.take not in takes:
        hint = suggestion(reading.take, takes)
        raise DgsimError(f"{source}: it has no take '{reading.take}'; pick from {some(takes, 40)}.{hint}")
    return takes.index(reading.take)


def frames_spanning(first: float, last: float, step: float, source: object) -> np.ndarray:
    """Every `step`, from the whole frame at or before `first` until `last` is reached."""
    check_limit((last - first) / step, "samples", source)
    start = math.floor(first + _ON_A_FRAME)
    count = max(math.ceil((last - start) / step - _ON_A_FRAME), 0) + 1
    return start + step * np.arange(count, dtype=float)


def even_frames(keys: np.ndarray, source: str) -> tuple[float, float, int]:
    """A start, a step and a count that meet all these frames, if any do."""
    frames = np.unique(keys)
    frames = frames[np.diff(frames, prepend=-math.inf) > SAME_FRAME]
    if len(frames) < 2:
        return 0.0, 1.0, 1
    first, last = float(frames[0]), float(frames[-1])
    if np.abs(frames - np.linspace(first, last, len(frames))).max() < SAME_FRAME:
        return _tidy(first), _tidy((last - first) / (len(frames) - 1)), len(frames)
    rates = range(1, _MOST_A_FRAME + 1)
    meeting = (rate for rate in rates if np.abs(frames - np.round(frames * rate) / rate).max() < SAME_FRAME)
    rate = next(meeting, min(math.ceil(1 / np.diff(frames).min()), _MOST_A_FRAME))
    begin, end = math.floor((first + SAME_FRAME) * rate), math.ceil((last - SAME_FRAME) * rate)
    check_limit(end - begin + 1, "samples", source)
    return begin / rate, 1 / rate, end - begin + 1


def _tidy(frames: float) -> float:
    """Without the rounding that came of its being in seconds."""
    simple = float(Fraction(frames).limit_denominator(120))
    return simple if math.isclose(simple, frames, rel_tol=1e-6, abs_tol=1e-9) else frames
