"""Long hair on a turning head, in metres. It needs only numpy, so that every simulator can load it."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.recording import Recording, peak_bytes

FPS, POINTS = 24, 16
HEAD, LENGTH = 0.1, 0.3  # the head's radius, and a strand's length
_SWING, _PERIOD = np.radians(60), 1.5  # to each side; s
_SCALP = np.radians(75)  # from the crown
# The Hair preset, for the peers: m, kg/m^3, N, N m^2, N m^2, s, and the friction.
RADIUS, DENSITY, STRETCH, BEND, TWIST, DAMPING, FRICTION = 0.0005, 300, 200, 5e-7, 4e-7, 0.02, 0.2
Step = Callable[
    [int], tuple[np.ndarray, int]
]  # the points after that many frames, and the last one's substeps
_LIFT = 0.002  # of the roots over the scalp


def groom(strands: int) -> np.ndarray:
    """[strands, POINTS, 3] combed down from the crown, rising off the scalp as they go."""
    order = np.arange(strands) + 0.5
    around = order * np.pi * (3 - np.sqrt(5))
    down = np.arccos(1 - order / strands * (1 - np.cos(_SCALP)))
    outward = np.column_stack([np.cos(around), 0 * around, np.sin(around)])
    up = np.array([0.0, 1.0, 0.0])
    points = [(HEAD + _LIFT) * (outward * np.sin(down)[:, None] + up * np.cos(down)[:, None])]
    for _ in range(POINTS - 1):
        slope = np.minimum(np.arctan2((points[-1] * outward).sum(1), points[-1][:, 1]) - 0.15, 1.45)[:, None]
        points.append(points[-1] + LENGTH / (POINTS - 1) * (outward * np.cos(slope) - up * np.sin(slope)))
    return np.stack(points, axis=1)


def angle(frame: float) -> float:
    """The head's turn about Y in radians, from frame 0. It sets off smoothly."""
    seconds = frame / FPS
    return float(_SWING * np.sin(2 * np.pi * seconds / _PERIOD) * min(3 * seconds / _PERIOD, 1))


def turned(points: np.ndarray, frame: float) -> np.ndarray:
    cosine, sine = np.cos(angle(frame)), np.sin(angle(frame))
    return points @ np.array([[cosine, 0, -sine], [0, 1, 0], [sine, 0, cosine]])


def stretch(points: np.ndarray) -> float:
    """The strain of the most stretched strand of [strands, POINTS, 3]."""
    return float(np.linalg.norm(np.diff(points, axis=1), axis=2).sum(1).max() / LENGTH - 1)


def depth(points: np.ndarray) -> float:
    """Of the point that is deepest in the head's sphere."""
    return float(max(HEAD - np.linalg.norm(points, axis=2).min(), 0))


def run_from_command_line(set_up: Callable[[int, int], Step]) -> None:
    """`set_up` takes the counts of strands and of frames. The first frame is outside the time limit."""
    parser = argparse.ArgumentParser()
    for name, kind in ("strands", int), ("frames", int), ("seconds", float), ("output", Path):
        parser.add_argument(name, type=kind)
    options, bytes_before = parser.parse_args(), peak_bytes()
    step = set_up(options.strands, options.frames)
    points: list[np.ndarray] = []
    seconds: list[float] = []
    counts = []
    while len(points) < options.frames and sum(seconds[1:]) <= options.seconds:
        began = time.perf_counter()
        found, substeps = step(len(points) + 1)
        seconds.append(time.perf_counter() - began)
        points.append(np.array(found, np.float32).reshape(-1, POINTS, 3))
        counts.append(substeps)
    memory = np.array([bytes_before, peak_bytes()])
    Recording(np.array(points), np.array(seconds), np.array(counts), memory).save(options.output)
