"""Running a cloth scene in a process of its own, so that its peak memory is its own, and judging the run."""

from __future__ import annotations

from dataclasses import dataclass

from benchmarks.judge import Verdict, judge
from benchmarks.peers import record_in
from benchmarks.recording import Recording
from benchmarks.scenes import SCENES


@dataclass(frozen=True)
class Result:
    recording: Recording
    verdict: Verdict


def measure_dgsim(scene: str, size: int, mode: str, runs: int) -> Result:
    """The fastest of several runs, since the first may compile and a machine is noisy."""
    recordings = (record_in("dgsim", "run_dgsim", "--mode", mode, scene, size) for _ in range(runs))
    return _judged(scene, size, min(recordings, key=lambda recording: recording.frame_seconds))


def measure_blender(scene: str, size: int) -> Result:
    return _judged(scene, size, record_in("blender", "run_blender", scene, size))


def _judged(scene: str, size: int, recording: Recording) -> Result:
    return Result(recording, judge(scene, SCENES[scene](size), recording.points))
