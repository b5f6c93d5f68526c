"""Starting or reaching a Dask cluster, and giving it the jobs."""

from __future__ import annotations

import contextlib
import logging
import secrets
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing import resource_tracker

import dask.config
from distributed import Client, Future, KilledWorker, LocalCluster, WorkerPlugin

from dgsim.base.errors import DgsimError
from dgsim.base.hardware import memory_bytes, requested_device, thread_count
from dgsim.base.wording import counted
from dgsim.cli.terminal import tell
from dgsim.cli.wedges.job import Job, Outcome
from dgsim.cli.wedges.task import run_job

_LOOPBACK = "127.0.0.1"
_BYTES_A_WORKER = 2e9
_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_LOOKS = 0.1
# Dask always opens a web server beside a scheduler and a worker. These leave it nothing to serve.
_NO_PAGES: dict[str, list[str]] = {f"distributed.{own}.http.routes": [] for own in ("scheduler", "worker")}


class _LeavesCtrlCToTheCommand(WorkerPlugin):
    def setup(self, worker: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def local_shares(jobs: int, workers: int | None, threads: int | None) -> tuple[int, int]:
    """How many workers to start, and the threads of each. A worker has a GPU, or a share of the cores."""
    import torch

    from dgsim.gpu.device import torch_device

    cores = thread_count()
    if torch_device().type == "cuda":
        usual = torch.cuda.device_count() if requested_device() in (None, "cuda") else 1
    else:
        usual = int(min(cores // (threads or 1), memory_bytes() / _BYTES_A_WORKER))
    workers = max(1, min(workers or usual, jobs))
    return workers, threads or max(1, cores // workers)


@contextlib.contextmanager
def local_client(workers: int) -> Iterator[Client]:
    with (
        _quiet_dask(),
        dask.config.set(_NO_PAGES),
        tempfile.TemporaryDirectory(prefix="dgsim", ignore_cleanup_errors=True) as scratch,
        contextlib.ExitStack() as running,
    ):
        with _ctrl_c_put_off():
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=_LOOPBACK,
                scheduler_port=0,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
                memory_limit=0,
                local_directory=scratch,
                silence_logs=logging.CRITICAL + 1,
                plugins=[_LeavesCtrlCToTheCommand()],
            )
            running.enter_context(cluster)
            client = running.enter_context(Client(cluster, set_as_default=False))
        yield client


@contextlib.contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Until the block ends, since Dask cannot close a cluster that is half started."""
    if threading.current_thread() is not threading.main_thread():  # which alone hears it
        yield
        return
    presses = []
    usual = signal.signal(signal.SIGINT, lambda *_: presses.append(True))
    if sys.platform != "win32":  # the workers inherit the mask, and so never hear it
        resource_tracker.ensure_running()  # which would lift the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        signal.signal(signal.SIGINT, usual)
    if presses:
        signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def remote_client(address: str) -> Iterator[Client]:
    with _quiet_dask():
        try:
            client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise DgsimError(
                f"--scheduler {address}: no Dask scheduler answers there ({error}); check the address, "
                "which is like tcp://host:8786."
            ) from None
        with client:
            workers = len(client.nthreads())
            tell(f"{address} has {counted(workers, 'worker')}{'' if workers else '; waiting for some'}.")
            yield client


def run_jobs(
    client: Client, jobs: Sequence[Job], threads: int | None, on_progress: Callable[[str, float], None]
) -> Iterator[tuple[Job, Outcome]]:
    """As they end. Those that are left are stopped when the client closes."""
    topic, is_local = f"dgsim-{secrets.token_hex(4)}", client.cluster is not None
    client.subscribe_topic(topic, lambda event: on_progress(*event[1]))
    waiting = {
        client.submit(run_job, job, topic, threads, is_local, key=f"{topic}-{at}", priority=-at): job
        for at, job in enumerate(jobs)
    }
    while waiting:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        for future in [future for future in waiting if future.status not in ("pending", "lost")]:
            yield waiting.pop(future), _outcome(future)
            future.release()


def _outcome(future: Future) -> Outcome:
    if future.cancelled():
        return Outcome("stopped", "The scheduler dropped it, or was lost.")
    try:
        return future.result()
    except KilledWorker:
        return Outcome("crashed", "Every worker that took it died; look at their logs and their memory.")
    except Exception as error:  # whatever another machine raises
        return Outcome("failed", f"Its worker could not run it ({error!r}); check that it has this dgsim.")


@contextlib.contextmanager
def _quiet_dask() -> Iterator[None]:
    """Its log has a traceback for each lost connection, and the table says what came of that."""
    levels = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
    for log in levels:
        log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
