"""Turbulence as a few waves of place and time that the wind carries along."""

from __future__ import annotations

import numpy as np

from dgsim.solver.air_inputs import Wind

WAVES = 10
_LENGTHS = np.geomspace(0.7, 9.0, WAVES)  # m
_CHURN = 0.3  # of the wind's speed, at which waves travel through the air, so that gusts change as they pass
_MEAN_SQUARE = 8 / 15  # of the kernel's wave


def _directions() -> tuple[np.ndarray, np.ndarray]:
    """Those in which the waves travel, spread over a sphere, and those in which they blow."""
    k = np.arange(WAVES)
    height, turn = (2 * (3 * k % WAVES) + 1) / WAVES - 1, np.pi * (3 - np.sqrt(5)) * k
    level = np.sqrt(1 - height**2)
    along = np.column_stack([level * np.cos(turn), height, level * np.sin(turn)])
    sideways, tilt = np.column_stack([-np.sin(turn), 0 * turn, np.cos(turn)]), 2.0 * k[:, None]
    return along, sideways * np.cos(tilt) + np.cross(along, sideways) * np.sin(tilt)


_ALONG, _ACROSS = _directions()
_NUMBERS = _ALONG / _LENGTHS[:, None]
_STRENGTHS = np.cbrt(_LENGTHS)  # as in Kolmogorov's spectrum
_VELOCITIES = _ACROSS * (_STRENGTHS / np.sqrt(_MEAN_SQUARE * np.square(_STRENGTHS).sum()))[:, None]
FIRST_PHASES = np.arange(WAVES) ** 2 * np.sqrt(2) % 1


def phase_rates(wind: Wind) -> np.ndarray:
    """Turns per second. Phases are summed frame by frame, so that a change of wind makes no jump."""
    return _CHURN * np.linalg.norm(wind.velocity) / _LENGTHS - (_NUMBERS * wind.velocity).sum(1)


def gust_rows(wind: Wind, phases: np.ndarray, origin: np.ndarray, dt: float) -> np.ndarray:
    """For `Airflow.gusts`."""
    velocities = _VELOCITIES * wind.gusts * np.linalg.norm(wind.velocity)
    here = (phases + (_NUMBERS * origin).sum(1)) % 1
    return np.column_stack([_NUMBERS, here, velocities, phase_rates(wind) * dt]).reshape(-1, 4)
