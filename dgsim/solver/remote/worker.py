"""The parent's side: handing tasks to a child process, which is started when first needed."""

from __future__ import annotations

import contextlib
import itertools
import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from dgsim.base.errors import DgsimError, SimulationError
from dgsim.base.hardware import requested_device, thread_count, usable_cores
from dgsim.solver.cast_state import CastState
from dgsim.solver.remote.channel import Channel
from dgsim.solver.tasks import Report, Task, done_and_reported

if TYPE_CHECKING:
    from dgsim.solver.cast import Cast

Job = Future[tuple[CastState, Report]]


class ChildEnded(SimulationError):
    """It crashed, or the system killed it, before it had answered."""


def _threads() -> int:
    """Solver threads wait for each other, so one that shares a core with the interface holds up all."""
    wanted = thread_count()
    return wanted - 1 if wanted == usable_cores() > 2 else wanted


class _Client:
    """Each has its own solvers in the child."""

    _numbers = itertools.count()

    def __init__(self) -> None:
        self.number, self.channel = next(self._numbers), Channel()
        self.cast_here: Cast | None = None


class Worker:
    """Does one task at a time. `on_change` is called, from another thread, when a job or `notice` changes."""

    def __init__(self) -> None:
        self.on_change: Callable[[], object] = lambda: None
        self.device = ""  # in words, once the child has said
        self.notice = ""  # such as that it is compiling, until the task is done
        self._courier = ThreadPoolExecutor(1, "dgsim solver")
        self._process: subprocess.Popen[bytes] | None = None
        self._interrupted: object = None
        self._clients: weakref.WeakKeyDictionary[object, _Client] = weakref.WeakKeyDictionary()
        self._gone: list[int] = []
        self._jobs: list[Job] = []

    @property
    def running(self) -> Job | None:
        """The oldest job that is not done."""
        self._jobs = [job for job in self._jobs if not job.done()]
        return self._jobs[0] if self._jobs else None

    def submit(self, owner: object, task: Task | None) -> Job:
        """What the child builds for `owner` lasts as long as that does. With no task, it only gets ready."""
        if owner not in self._clients:
            client = self._clients[owner] = _Client()
            weakref.finalize(owner, self._gone.append, client.number)
        job = self._courier.submit(self._do, self._clients[owner], task, (requested_device(), _threads()))
        self._jobs.append(job)
        job.add_done_callback(lambda _: self.on_change())
        return job

    def interrupt(self) -> None:
        """Give up every job now. The next one starts a new child."""
        for job in self._jobs:
            job.cancel()
        if self.running and (process := self._process):
            self._interrupted = process
            process.kill()

    def _do(self, client: _Client, task: Task | None, hardware: tuple[str | None, int]) -> Any:
        process = self._started()
        try:
            message = client.channel.packed(task)
        except (pickle.PicklingError, AttributeError, TypeError):
            assert task
            return self._do_here(client, task)
        gone = [self._gone.pop() for _ in range(len(self._gone))]
        try:
            answer = client.channel.unpacked(
                self._exchange(process, (client.number, gone, hardware, message))
            )
        except (OSError, EOFError, pickle.UnpicklingError):
            process.kill()
            status = process.wait()
            if process is self._interrupted:
                raise CancelledError from None
            raise ChildEnded(
                f"The solver's process ended, with status {status}. The finished frames are kept; "
                "play to go on. If it happens again, look for a lack of memory."
            ) from None
        finally:
            self.notice = ""
        client.channel.end_exchange()
        if isinstance(answer, DgsimError):
            raise answer
        return answer

    def _do_here(self, client: _Client, task: Task) -> tuple[CastState, Report]:
        """A plug-in's force is code that only this process has."""
        from dgsim.solver.cast import Cast

        client.cast_here = client.cast_here or Cast(task.after.world)
        return done_and_reported(task, client.cast_here)

    def _exchange(self, process: subprocess.Popen[bytes], request: object) -> bytes:
        assert process.stdin and process.stdout
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        while True:
            kind, content = pickle.load(process.stdout)
            if kind == "answer":
                return content
            if content != getattr(self, kind):
                setattr(self, kind, content)
                self.on_change()

    def _started(self) -> subprocess.Popen[bytes]:
        if self._process and self._process is not self._interrupted and self._process.poll() is None:
            return self._process
        if self._process:
            with contextlib.suppress(OSError), self._process:
                pass
        for client in list(self._clients.values()):
            client.channel = Channel()
        self.notice = "Starting the solver."
        self.on_change()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dgsim.solver.remote.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        return self._process
