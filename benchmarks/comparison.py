"""dgsim beside its peers, at their defaults and at the fewest steps with which they pass the judge."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence

from benchmarks import report
from benchmarks.ledger import Case, Ledger, Run
from benchmarks.scenes import SCENES

NAMES = {"dgsim": "dgsim", "blender": "Blender", "newton": "Newton"}
# The steps in a frame that are tried, and the default. Blender calls them its quality, and allows 80.
_LADDERS = {"blender": ((1, 2, 3, 4, 5, 10, 20, 40, 80), 5), "newton": ((6, 12, 24, 48, 96, 192, 384), 24)}
_COLUMNS = (
    "Scene",
    "Vertices",
    "Simulator",
    "Steps",
    "Frames",
    "ms a frame",
    "Verdict",
    "dgsim is faster by",
)
_NOTE = (
    "A run that the time limit cut short is timed and judged on the frames that it reached, and has a *. "
    "Ratios are over the frames that both runs reached. Where no setting passed, the one shown has the most "
    "steps that were tried, so one that passes costs at least as much."
)


def default_case(scene: str, size: int, simulator: str, device: str) -> Case:
    steps = _LADDERS[simulator][1] if simulator in _LADDERS else None
    return Case(scene, size, simulator, steps, "cpu" if simulator == "blender" else device)


def searched(default: Case, run_of: Callable[[Case], Run | None]) -> list[Run]:
    """The default run; and for a peer the cheapest that passes, or else the last that was tried.

    It goes down from a default that passes. It goes up from one that fails, until the time limit cuts a run.
    """
    first = last = run_of(default)
    if not (first and last) or not default.steps:
        return [first] if first else []
    ladder = _LADDERS[default.simulator][0]
    place = ladder.index(default.steps)
    for steps in ladder[:place][::-1] if first.passes else ladder[place + 1 :]:
        if not last.is_whole or last.passes != first.passes:
            break
        run = run_of(dataclasses.replace(default, steps=steps))
        if not run or (first.passes and not run.passes):
            break
        last = run
    return [first] if last is first else [first, last]


def kept_runs(ledger: Ledger, device: str) -> Iterator[list[list[Run]]]:
    """For each scene and size in the ledger, what `searched` gives for each simulator, ours first."""
    order = list(SCENES)
    places = sorted({(order.index(case.scene), case.size) for case in ledger.runs})
    for scene, size in places:
        yield [searched(default_case(order[scene], size, name, device), ledger.runs.get) for name in NAMES]


def table(ledger: Ledger, device: str) -> str:
    lines = [report.header(_COLUMNS)]
    for found in kept_runs(ledger, device):
        for runs in found:
            lines += [report.row(_cells(run, runs, found[0])) for run in runs]
    return "\n".join([*lines, "", _NOTE])


def vertices(case: Case) -> int:
    return len(SCENES[case.scene](case.size).points)


def _cells(run: Run, own: Sequence[Run], ours: Sequence[Run]) -> list[str]:
    case, name = run.case, NAMES[run.case.simulator]
    if case.steps:
        kinds = ["default"] * (run is own[0]) + ["cheapest that passes"] * (run is own[-1] and run.passes)
        name += f", {' and '.join(kinds) or 'most tried'}"
    cells = [case.scene, f"{vertices(case):,}", name]
    if run.error:
        return [*cells, str(case.steps or ""), "", "", run.error, ""]
    mark, ratio = "" if run.is_whole else "*", ""
    if case.steps and ours and not ours[0].error:
        shared = min(len(run.seconds), len(ours[0].seconds))
        ratio = f"{run.frame_seconds(shared) / ours[0].frame_seconds(shared):,.1f}"
        ratio += mark or "*" * (not ours[0].is_whole)
    return [
        *cells,
        f"{run.substeps:.0f}",
        f"{run.frames:.2g}{mark}",
        f"{1e3 * run.frame_seconds():,.{int(run.frame_seconds() < 0.1)}f}{mark}",
        ", ".join(run.faults) or ("passes" if run.is_whole else "no fault so far"),
        ratio,
    ]
