"""Judged runs, kept in a file so that a long comparison can be made in parts."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path

import numpy as np

from benchmarks.judge import judge_so_far
from benchmarks.peers import RunError, record_in
from benchmarks.scenes import SCENES
from dgsim.base.files import atomic_path


@dataclasses.dataclass(frozen=True)
class Case:
    scene: str
    size: int
    simulator: str
    steps: int | None  # a peer's, in each frame
    device: str


@dataclasses.dataclass(frozen=True)
class Run:
    case: Case
    limit: float  # the seconds after which it began no frame
    seconds: list[float] = dataclasses.field(default_factory=list)  # of each frame
    frames: float = 0.0  # that it reached
    is_whole: bool = False
    substeps: float = 0.0
    faults: list[str] = dataclasses.field(default_factory=list)  # in those frames
    error: str = ""

    @property
    def passes(self) -> bool:
        return self.is_whole and not self.faults

    def frame_seconds(self, frames: int | None = None) -> float:
        """The mean over the first so many. The very first holds the set-up, and is left out."""
        return float(np.mean(self.seconds[1:frames]))


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path
        kept = json.loads(path.read_text()) if path.exists() else []
        runs = (Run(**values | {"case": Case(**values["case"])}) for values in kept)
        self.runs = {run.case: run for run in runs}

    def run(self, case: Case, limit: float, patience: float) -> Run:
        """The kept one, unless it was cut short by a lower limit. `patience` is for all that is not timed."""
        kept = self.runs.get(case)
        if not (kept and (kept.is_whole or kept.limit >= limit)):
            self.runs[case] = _measured(case, limit, patience)
            self._save()
        return self.runs[case]

    def forget(self, case: Case) -> None:
        """With any number of steps."""
        self.runs = {
            own: run for own, run in self.runs.items() if dataclasses.replace(own, steps=case.steps) != case
        }

    def _save(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(self._path) as scratch:
            scratch.write_text(json.dumps(list(map(dataclasses.asdict, self.runs.values()))))


def _measured(case: Case, limit: float, patience: float) -> Run:
    options = ("--seconds", limit, *(("--steps", case.steps) if case.steps else ()), case.scene, case.size)
    try:
        recording = record_in(case.simulator, f"run_{case.simulator}", *options, patience=limit + patience)
    except RunError as error:
        return Run(case, limit, error=str(error))
    scene = SCENES[case.scene](case.size)
    return Run(
        case,
        limit,
        seconds=recording.seconds.tolist(),
        frames=len(recording.seconds) * float(recording.share),
        is_whole=len(recording.points) > scene.frames,
        substeps=recording.mean_substeps,
        faults=list(judge_so_far(case.scene, scene, recording.points).faults),
    )
