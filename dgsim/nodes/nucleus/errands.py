"""One task at a time out with the worker, and its result when that is asked for again."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import CancelledError

from dgsim.graph import Node
from dgsim.nodes.nucleus.waiting import Pending, patience
from dgsim.solver.cast_state import CastState
from dgsim.solver.remote.worker import ChildEnded, Job
from dgsim.solver.tasks import Report, Task


class Errand:
    def __init__(self, nucleus: Node) -> None:
        self._nucleus = nucleus
        self._name: object = None
        self._job: Job | None = None

    @property
    def is_done(self) -> bool:
        return self._job is not None and self._job.done()

    def result(self, name: object, task: Callable[[], Task]) -> tuple[CastState, Report]:
        """Of the task with this name, which is sent if it is not out yet. A failure is raised each time."""
        if self._job is None or name != self._name or _was_given_up(self._job):
            if not (patience.starts_work and patience.worker):
                raise Pending(self._nucleus)
            if self._job:
                self._job.cancel()
            self._name, self._job = name, patience.worker.submit(self._nucleus, task())
        job = self._job
        if not (patience.waits or job.done()):
            raise Pending(self._nucleus)
        if isinstance(job.exception(), CancelledError):  # its process was being killed meanwhile
            return self.result(name, task)
        if isinstance(job.exception(), ChildEnded) and patience.starts_work:
            self._job = None  # the same task may well succeed if it is given again
        return job.result()


def _was_given_up(job: Job) -> bool:
    return job.cancelled() or (job.done() and isinstance(job.exception(), CancelledError))
