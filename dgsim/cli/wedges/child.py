"""One job, in a process of its own: `dgsim run --resume`, which starts afresh where that would refuse."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import attrs

from dgsim.base.child_pipes import take_pipes
from dgsim.base.errors import CannotResumeError, DgsimError
from dgsim.base.hardware import configure, requested_device
from dgsim.base.open_files import lock
from dgsim.cli import options
from dgsim.cli.app import prepare_process
from dgsim.cli.shot import scene_conventions
from dgsim.cli.simulate import simulate
from dgsim.cli.snapshots import Snapshot
from dgsim.cli.terminal import plain_notices, tell
from dgsim.cli.wedges.job import Job, Outcome, Status
from dgsim.cli.wedges.stored_snapshots import load_snapshots, save_snapshots
from dgsim.cmds.handles import current_scene
from dgsim.cmds.resuming import journal_path


def serve() -> None:
    """Read a job from standard input. Answer in lines of JSON: the shares that are done, then the outcome."""
    prepare_process()
    requests, answers = take_pipes()
    job, rank = pickle.load(requests)
    threading.Thread(target=_end_with_parent, args=[os.dup(requests.fileno())], daemon=True).start()

    def answer(value: object) -> None:
        answers.write(json.dumps(value).encode() + b"\n")
        answers.flush()

    with plain_notices() as warnings, _alone_in(job.folder):
        try:
            hardware = _take_hardware(rank)
            outcome = attrs.evolve(work(job, answer), hardware=hardware)
        except DgsimError as error:
            tell(f"Error: {error}")
            outcome = Outcome("failed", str(error))
    answer(attrs.asdict(attrs.evolve(outcome, warnings=warnings)))


def work(job: Job, on_progress: Callable[[float], None]) -> Outcome:
    options.load_plugins(list(job.plugins))
    had_begun = journal_path(job.outputs.cache).exists()
    try:
        return _simulated(job, on_progress, resume=had_begun)
    except CannotResumeError as error:
        tell(f"{error} Starting again.")
        return attrs.evolve(_simulated(job, on_progress, resume=False), status="redone")


def _simulated(job: Job, on_progress: Callable[[float], None], *, resume: bool) -> Outcome:
    bodies, settings = job.shot.prepare(job.outputs), current_scene().settings
    first, last = settings.min_time, settings.max_time
    pictured: list[float] = list(job.pictured) or [first + int(last - first)]
    snapshots: dict[float, Snapshot] = {}
    has_written = False

    def on_written(frame: float) -> None:
        nonlocal has_written
        if not has_written:
            job.snapshots.unlink(missing_ok=True)
            has_written = True
        if frame in pictured:
            snapshots[frame] = Snapshot.at(frame)
        on_progress((frame - first + 1) / (last - first + 1))

    summary = simulate(bodies, job.outputs, scene_conventions(), resume=resume, on_written=on_written)
    kept: dict[float, Snapshot] = {}
    with contextlib.suppress(DgsimError):  # a damaged file is made again
        kept = load_snapshots(job.snapshots)
    if lacking := [frame for frame in pictured if frame not in kept]:
        taken = {frame: snapshots.get(frame) or Snapshot.at(frame) for frame in lacking}
        save_snapshots(job.snapshots, kept | taken)
    status: Status = "skipped" if not has_written else "resumed" if resume else "done"
    return Outcome(status, summary=summary.values(), pictured=pictured)


def _take_hardware(rank: int) -> str:
    """The GPU whose turn it is for the worker of this rank on its machine, unless a device was named."""
    import torch

    from dgsim.gpu.device import hardware

    if requested_device() in (None, "cuda") and (count := torch.cuda.device_count()):
        configure(device=f"cuda:{rank % count}")
    device, threads = hardware()
    return f"cpu × {threads}" if device.type == "cpu" else str(device)


def _end_with_parent(pipe: int) -> None:
    """The pipe closes when the worker dies. The journal is sound wherever it is cut."""
    os.read(pipe, 1)
    os._exit(1)


@contextlib.contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """A worker that was given up for dead may still be writing here, or another wedge."""
    with (folder / ".lock").open("ab") as file:
        while not lock(file):
            time.sleep(0.2)
        yield
