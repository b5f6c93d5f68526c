"""Reading a scene without waiting for its simulation, which a worker does meanwhile."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import attrs

from dgsim.base.errors import DgsimError

if TYPE_CHECKING:
    from dgsim.graph import Node
    from dgsim.solver.remote.worker import Worker

_SLICE = 0.02  # s of comparing inputs with kept states, after which a read gives way


class Pending(DgsimError):
    """A read needs a frame that is not there yet. It is raised only inside `without_waiting`."""

    def __init__(self, nucleus: Node, *, is_checking: bool = False) -> None:
        super().__init__(f"{nucleus} has not reached this frame yet.")
        self.nucleus = nucleus
        self.is_checking = is_checking  # no worker is needed: reading again gets further


@attrs.define
class Patience:
    worker: Worker | None = None  # with none, frames are solved in place
    waits: bool = True
    starts_work: bool = True
    deadline: float = math.inf


patience = Patience()


@contextlib.contextmanager
def without_waiting(*, starts_work: bool) -> Iterator[None]:
    """With `starts_work`, a read that is pending also hands its next frame to `patience.worker`."""
    outer = patience.waits, patience.starts_work, patience.deadline
    patience.waits, patience.starts_work = False, starts_work and patience.worker is not None
    patience.deadline = time.perf_counter() + _SLICE
    try:
        yield
    finally:
        patience.waits, patience.starts_work, patience.deadline = outer
