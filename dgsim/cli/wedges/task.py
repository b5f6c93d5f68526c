"""What runs on a Dask worker. It only watches a child process, so no variant can harm it or the next one."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable

import attrs
from distributed import Reschedule, Status, Worker, get_client, get_worker

from dgsim.base.hardware import usable_cores
from dgsim.cli.wedges.job import Job, Outcome

_TRIES = 2  # a process that was killed from outside gets further the second time
_SECONDS_BETWEEN_LOOKS = 0.2


def run_job(job: Job, topic: str, threads: int | None, is_local: bool) -> Outcome:
    """Progress goes to `topic`, as the name of the job's folder and the share that is done."""
    worker = get_worker()
    key = worker.get_current_task()
    rank, sharers = (int(str(worker.name)), 1) if is_local else _place_on_machine(worker)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    environment.pop("MALLOC_TRIM_THRESHOLD_", None)  # a nanny's, which slows down large arrays
    share = os.environ.get("DGSIM_THREADS") or max(1, usable_cores() // sharers)
    environment["DGSIM_THREADS"] = str(threads or share)

    def is_wanted() -> bool:
        task = worker.state.tasks.get(key)
        is_closing = worker.status in (Status.closing, Status.closed)
        return task is not None and task.state != "cancelled" and not is_closing

    def on_progress(done: float) -> None:
        worker.log_event(topic, [job.folder.name, done])

    if not (job.base / job.folder).is_dir():
        fault = f"it cannot see {job.base / job.folder}; use a file system that all the workers share"
        return Outcome("failed", f"On worker {worker.name}, {fault}.")
    for _ in range(_TRIES):
        outcome = _watched(job, rank, environment, is_wanted, on_progress)
        if outcome.status != "crashed":
            break
        if not is_wanted():
            raise Reschedule  # if anybody still wants it, another worker goes on
    return attrs.evolve(outcome, worker=str(worker.name))


def _place_on_machine(worker: Worker) -> tuple[int, int]:
    """Its rank among the workers on its machine, and how many jobs they run at once."""
    everyone = get_client().scheduler_info(n_workers=-1)["workers"]
    near = {at: own for at, own in everyone.items() if own["host"] == everyone[worker.address]["host"]}
    in_order = sorted(near, key=lambda address: str(near[address]["name"]))
    return in_order.index(worker.address), sum(own["nthreads"] for own in near.values())


def _watched(
    job: Job,
    rank: int,
    environment: dict[str, str],
    is_wanted: Callable[[], bool],
    on_progress: Callable[[float], None],
) -> Outcome:
    with (job.base / job.log).open("ab") as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__package__}.child import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=job.base,
            env=environment,
            # Out of Ctrl-C's reach, which would look like a crash.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    ended, outcome = threading.Event(), None

    def end_if_unwanted() -> None:
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            if not is_wanted():
                child.kill()

    assert child.stdin and child.stdout
    threading.Thread(target=end_if_unwanted, daemon=True).start()
    with contextlib.suppress(OSError), child:
        try:
            pickle.dump((job, rank), child.stdin)
            child.stdin.flush()
            for answer in (json.loads(line) for line in child.stdout if line.endswith(b"\n")):
                if isinstance(answer, dict):
                    outcome = Outcome(**answer)
                    break
                on_progress(answer)
        finally:
            ended.set()
    code = child.wait()
    end = f"was ended by signal {-code}" if code < 0 else f"ended with status {code}"
    return outcome or Outcome("crashed", f"Its process {end}; see {job.log}.")
