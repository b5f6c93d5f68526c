"""Alembic's sample times, which each property has its own of."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit
from dgsim.formats.sampling import SAME_FRAME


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
        after = int(np.searchsorted(self.frames[:-1], frame - SAME_FRAME))
        if after == 0 or self.frames[after] <= frame + SAME_FRAME:
            return self._get(after)
        earlier, later = self.frames[after - 1 : after + 1]
        before = self._get(after - 1)
        return before + (self._get(after) - before) * ((frame - earlier) / (later - earlier))
