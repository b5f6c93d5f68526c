"""Simulating a shot's first frames, to tell what the whole of it will take."""

from __future__ import annotations

import math
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import attrs

from dgsim.base.errors import DgsimError
from dgsim.graph import Node
from dgsim.nodes.nucleus import Nucleus, kept_states
from dgsim.nodes.nucleus.places import Place

USUAL_TIMED_FRAMES = 24
_PATIENCE = 10.0  # seconds of timing, after which no further frame is begun


@attrs.define
class Trial:
    nucleus: Node
    start: float = 0
    frames: int = 0  # from there to the end of the playback range
    crossings: int = 0  # at the start
    places: Sequence[Place] = ()
    seconds: list[float] = attrs.Factory(list)  # of each timed frame
    substeps: int = 0  # the most
    state_bytes: int = 0  # of one frame
    error: str = ""


def run_trial(nucleus: Node, timed_frames: int) -> Trial:
    """With a memory of its own, since frames that the nucleus has kept would take no time."""
    assert isinstance(nucleus, Nucleus)
    trial, remembered = Trial(nucleus), nucleus.simulation
    nucleus.release()
    try:
        _simulate(nucleus, trial, timed_frames)
    except DgsimError as error:
        trial.error = str(error)
    finally:
        nucleus.simulation = remembered
    return trial


def _simulate(nucleus: Nucleus, trial: Trial, timed_frames: int) -> None:
    start = trial.start = nucleus["startFrame"].get()
    trial.frames = max(math.ceil(nucleus.graph.settings.max_time - start), 0)
    trial.crossings, trial.places = nucleus["crossings"].get(start), nucleus["crossingPlaces"].get(start)
    steps, most = 0, min(timed_frames and timed_frames + 1, trial.frames)
    while steps < most and sum(trial.seconds) < _PATIENCE:
        steps, began = steps + 1, time.perf_counter()
        trial.substeps = max(trial.substeps, nucleus["substepsTaken"].get(start + steps))
        if steps > 1:  # the first holds the set-up
            trial.seconds.append(time.perf_counter() - began)
    state = nucleus.simulation.timeline.latest(steps)[1]
    trial.state_bytes = state.nbytes if state else 0


@attrs.frozen
class Cost:
    """Of the playback range on this machine, without starting the solver."""

    frames: int
    timed_frames: int
    substeps: int
    seconds: float | None  # None if no frame was timed
    kept_bytes: int  # of simulated frames
    memory_bytes: int | None  # of the whole process with those, if the system tells

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Cost:
        timed = [trial for trial in trials if trial.seconds]
        kept = sum(min(trial.state_bytes * trial.frames, kept_states.BUDGET_BYTES) for trial in trials)
        peak = _peak_bytes()
        return cls(
            frames=max(trial.frames for trial in trials),
            timed_frames=min((len(trial.seconds) for trial in timed), default=0),
            substeps=max(trial.substeps for trial in trials),
            seconds=sum(expected_seconds(it.seconds, it.frames) for it in timed) if timed else None,
            kept_bytes=kept,
            memory_bytes=peak and peak + kept,
        )


def expected_seconds(timed: Sequence[float], frames: int) -> float:
    """The other frames go by the later half of those timed, since cloth starts at rest and untouched."""
    later = timed[len(timed) // 2 :]
    return sum(timed[:frames]) + sum(later) / len(later) * max(frames - len(timed), 0)


def _peak_bytes() -> int | None:
    if sys.platform == "linux":  # where getrusage would count the process that started this one
        found = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
        return int(found[1]) * 1024 if found else None
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return None
