"""Check how dgsim shares cores, how much memory a huge sheet takes, and how soon the demo starts.

Run it on a quiet machine with two cores or more. The exit status is 1 if a limit is missed.
"""

from __future__ import annotations

import argparse
import concurrent.futures
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unittest import mock

import numpy as np

from benchmarks import report
from benchmarks.peers import record_in
from benchmarks.recording import Recording
from benchmarks.scenes import USUAL


class Figure(NamedTuple):
    measure: str
    value: float
    limit: float
    is_least: bool = False

    @property
    def holds(self) -> bool:
        return self.value >= self.limit if self.is_least else self.value <= self.limit


def threads(options: argparse.Namespace) -> Iterator[Figure]:
    size = options.size or 316
    for scene in options.scenes:
        found = []
        for count in 1, 2:
            with mock.patch.dict(os.environ, DGSIM_THREADS=str(count)):
                found.append(_recorded(scene, size, options.seconds))
        one, two = _over_shared_frames(found)
        yield Figure(f"{scene}, {size} a side: two threads' speed over one's", one / two, 1.6, is_least=True)


def processes(options: argparse.Namespace) -> Iterator[Figure]:
    """Each has two threads. They start together and do the same work, so they overlap throughout."""
    size = options.size or 100
    for scene in options.scenes:
        with mock.patch.dict(os.environ, DGSIM_THREADS="2"):
            alone = _recorded(scene, size, options.seconds)
            with concurrent.futures.ThreadPoolExecutor() as pool:
                both = list(pool.map(_recorded, [scene] * 2, [size] * 2, [2 * options.seconds] * 2))
        first, *others = _over_shared_frames([alone, *both])
        yield Figure(
            f"{scene}, {size} a side: the slower of two processes over one", max(others) / first, 2.5
        )


def memory(options: argparse.Namespace) -> Iterator[Figure]:
    size = options.size or 1000
    peak = _recorded("drape", size, 0).peak_bytes[1]
    yield Figure(f"drape, {size} a side: peak GB over two frames", peak / 1e9, 4)


def start(options: argparse.Namespace) -> Iterator[Figure]:
    """From the start of Python until the demo has written its first simulated frame."""
    with tempfile.TemporaryDirectory() as folder:
        for caches, limit in ("cold", 45), ("warm", 5):
            began, variables = time.perf_counter(), os.environ | {"WARP_CACHE_PATH": f"{folder}/kernels"}
            command = [sys.executable, "-c", _FIRST_FRAME, folder]
            subprocess.run(command, env=variables, check=True, stderr=subprocess.DEVNULL)
            yield Figure(
                f"Seconds to the demo's first frame, on {caches} caches", time.perf_counter() - began, limit
            )


# The whole demo, but it ends where its progress would show frame 2.
_FIRST_FRAME = """
import contextlib, os, sys
from dgsim.cli import main, progress
progress.frame_progress = lambda *_: contextlib.nullcontext(lambda frame: frame < 2 or os._exit(0))
main(["demo", "-o", sys.argv[1]])
sys.exit(1)
"""
_CHECKS = {check.__name__: check for check in (threads, processes, memory, start)}


def _recorded(scene: str, size: int, seconds: float) -> Recording:
    return record_in("dgsim", "run_dgsim", "--seconds", seconds, scene, size)


def _over_shared_frames(recordings: Sequence[Recording]) -> list[float]:
    shared = min(len(own.seconds) for own in recordings)
    return [float(np.mean(own.seconds[1:shared])) for own in recordings]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.limits", description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=_CHECKS, default=list(_CHECKS))
    parser.add_argument(
        "--scenes", nargs="+", choices=USUAL, default=["hang", "drape"], help="for the first two"
    )
    parser.add_argument("--size", type=int, help="vertices a side, in place of each check's own")
    parser.add_argument("--seconds", type=float, default=8, help="for each timed run; by default, 8")
    options = parser.parse_args(arguments)
    print(f"{report.hardware()}\n\n{report.header(('Measure', 'Value', 'Limit', 'Verdict'))}", flush=True)
    holds = True
    with _on_two_cores():
        for figure in (figure for name in options.checks for figure in _CHECKS[name](options)):
            limit = f"at {'least' if figure.is_least else 'most'} {figure.limit:g}"
            verdict = "holds" if figure.holds else "missed"
            print(report.row([figure.measure, f"{figure.value:.2f}", limit, verdict]), flush=True)
            holds &= figure.holds
    return int(not holds)


@contextlib.contextmanager
def _on_two_cores() -> Iterator[None]:
    """For the processes that are started within it, where the system allows."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


if __name__ == "__main__":
    sys.exit(main())
