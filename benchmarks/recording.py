"""One timed run of a scene, as a simulator's own process hands it over. It needs only numpy."""

from __future__ import annotations

import argparse
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.scenes import SCENES, Scene


@dataclass(frozen=True)
class Recording:
    points: np.ndarray  # [frames + 1, n, 3]
    seconds: np.ndarray  # [frames]
    substeps: np.ndarray  # [frames]
    peak_bytes: np.ndarray  # [2] of the process: with its libraries loaded, and at the end
    share: float = 1.0  # of a frame, from one row to the next; `seconds` is scaled to whole frames

    @classmethod
    def load(cls, path: Path) -> Recording:
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @property
    def frame_seconds(self) -> float:
        """The first frame holds set-up and compilation, and is left out."""
        return float(self.seconds[1:].mean())

    @property
    def mean_substeps(self) -> float:
        return float(self.substeps[1:].mean())


def runner_parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that every runner takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("size", type=int, help="vertices along one side")
    parser.add_argument("--seconds", type=float, default=math.inf, help="begin no frame after so long")
    parser.add_argument("output", type=Path, help="the .npz to write")
    return parser


def record(
    scene: Scene,
    step: Callable[[int], np.ndarray],
    substeps: Callable[[], int],
    bytes_before: float,
    limit: float = math.inf,
) -> Recording:
    """Time step(1), step(2), ..., each of which returns the points after that many frames.

    It stops once the frames after the first have taken `limit` seconds.
    """
    points = np.empty((scene.frames + 1, *scene.points.shape), np.float32)
    points[0] = scene.points
    seconds: list[float] = []
    counts = []
    for frame in range(1, scene.frames + 1):
        began = time.perf_counter()
        points[frame] = step(frame)
        seconds.append(time.perf_counter() - began)
        counts.append(substeps())
        if sum(seconds[1:]) > limit:
            break
    memory = np.array([bytes_before, peak_bytes()])
    return Recording(points[: len(seconds) + 1], np.array(seconds), np.array(counts), memory)


def peak_bytes() -> float:
    """The most main memory that this process has held so far, or NaN on Windows."""
    if sys.platform == "win32":
        return math.nan
    if sys.platform == "linux":
        # Unlike ru_maxrss, this does not start at the peak of the process that started this one.
        return 1024.0 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
