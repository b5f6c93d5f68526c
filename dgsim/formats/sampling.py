"""Which animation of a file is played, and at which frames."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from dgsim.base.errors import DgsimError, suggestion
from dgsim.base.wording import some
from dgsim.formats.contents import Reading
from dgsim.formats.limits import check_limit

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
