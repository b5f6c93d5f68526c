"""How quickly sampled points move at one of their samples."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

__all__ = ["stride_at"]

_SLACK = 1e-6  # frames
_ROUNDING = 8 * np.finfo(np.float32).eps


def stride_at(
    points_at: Callable[[float], np.ndarray], frame: float, span: tuple[float, float], step: float
) -> np.ndarray:
    """[n, 3] in units a frame. The samples are `step` frames apart, over `span`.

    The last move is half a step out of date, so half a step's acceleration is added. Of two estimates of
    that the lesser counts: a landing then gives no rebound, and a burst in the next sample no kick.
    """
    at = functools.cache(lambda time: points_at(time).astype(np.float64))
    if step < 1 and frame - 1 >= span[0] - _SLACK:
        on_chord = at(frame) + step * (at(frame - 1) - at(frame))
        if np.abs(at(frame - step) - on_chord).max() <= _ROUNDING * np.abs(on_chord).max():
            step = 1.0  # the samples between frames were only interpolated

    def moves(*places: int) -> list[np.ndarray]:
        """Those that the cache has. Move 0 sets off from the frame."""
        times = ((frame + place * step, frame + (place + 1) * step) for place in places)
        held = ((a, b) for a, b in times if span[0] - _SLACK <= a and b <= span[1] + _SLACK)
        return [(at(b) - at(a)) / step for a, b in held]

    if not (last := moves(-1)):
        ahead = moves(0, 1)
        return 1.5 * ahead[0] - 0.5 * ahead[-1] if ahead else np.zeros_like(at(frame))
    changes = np.diff(moves(-3, -2, -1, 0)[-3:], axis=0)
    if not len(changes):
        return last[0]
    return last[0] + 0.5 * np.median([changes[0], changes[-1], 0 * changes[0]], axis=0)
