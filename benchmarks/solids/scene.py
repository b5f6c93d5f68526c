"""The dropped ball in no simulator's terms. The peers' Pythons read this too, so it needs only numpy."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.recording import Recording, peak_bytes

RADIUS, DROP = 0.2, 0.3  # m
FRAMES = 48


@dataclass(frozen=True)
class Drop:
    """The ball as dgsim fills it, with the defaults of nSoftBody, in SI."""

    points: np.ndarray
    tets: np.ndarray
    resolution: int
    density: float
    shear_modulus: float
    bulk_modulus: float
    damping: float
    thickness: float
    seconds: float  # after which a run begins no further step

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @property
    def volume(self) -> float:
        return float(np.linalg.det(self.points[self.tets[:, 1:]] - self.points[self.tets[:, :1]]).sum()) / 6

    def record(
        self,
        step: Callable[[], np.ndarray],
        substeps: Callable[[], int],
        bytes_before: float,
        share: float = 1,
    ) -> Recording:
        """Time `step`, which returns the points `share` of a frame later. The first is outside the limit."""
        points: list[np.ndarray] = []
        seconds: list[float] = []
        counts = []
        while len(points) * share < FRAMES and sum(seconds[1:]) <= self.seconds:
            began = time.perf_counter()
            points.append(np.array(step(), np.float32))
            seconds.append(time.perf_counter() - began)
            counts.append(substeps())
        memory = np.array([bytes_before, peak_bytes()])
        return Recording(np.array(points), np.array(seconds) / share, np.array(counts), memory, share)


def run_from_command_line(run: Callable[[Drop], Recording]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("scene", type=Path, help="the .npz to read")
    parser.add_argument("output", type=Path, help="the .npz to write")
    arguments = parser.parse_args()
    with np.load(arguments.scene) as arrays:
        drop = Drop(**{name: array if array.ndim else array.item() for name, array in arrays.items()})
    run(drop).save(arguments.output)
