"""The start and step of samples whose times were rounded on their way into a file."""

from __future__ import annotations

import numpy as np

_SLACK = 0.02  # of a step: enough for milliseconds at 30 frames/s, or for thirds to two decimals
_DENOMINATORS = np.arange(1, 101)


def is_even(frames: np.ndarray) -> bool:
    """Of frames that rise."""
    even = np.linspace(frames[0], frames[-1], len(frames))
    return bool(np.abs(frames - even).max() <= 3 * _SLACK * _step(frames))


def tidy_timing(frames: np.ndarray) -> tuple[float, float]:
    """The simplest start and step that fit even frames, so that whole frames stay whole."""
    step = _step(frames) or 1.0
    slack = _SLACK * min(step, 1)
    return _simplest(frames[0], slack), _simplest(step, slack / max(len(frames) - 1, 1))


def _step(frames: np.ndarray) -> float:
    return float(frames[-1] - frames[0]) / max(len(frames) - 1, 1)


def _simplest(value: float, slack: float) -> float:
    fractions = np.append(np.round(value * _DENOMINATORS) / _DENOMINATORS, value)
    return float(fractions[(np.abs(fractions - value) <= slack).argmax()]) + 0.0  # never -0
