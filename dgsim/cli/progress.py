"""Progress with the time left: a bar in a terminal, and a line now and then in a log."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress

from dgsim.base.wording import duration
from dgsim.cli.terminal import tell

_SECONDS_BETWEEN_LINES = 10.0


@contextlib.contextmanager
def frame_progress(
    first: float, last: float, resumed: float = -math.inf
) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each finished frame.

    The rate leaves out the set-up before the first, and the frames up to `resumed`, which are only loaded.
    """
    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(
        BarColumn(30),
        "{task.description}",
        console=console,
        transient=True,
        refresh_per_second=2,  # drawing takes a core from the solver
        disable=not console.is_interactive,
    )
    task = bar.add_task("Starting the solver", total=None)
    marks: list[tuple[float, float]] = []  # the first and the last frame, and when each was finished
    told = time.monotonic()

    def finished(frame: float) -> None:
        nonlocal told
        now = time.monotonic()
        if marks and frame <= marks[-1][0]:
            return
        marks[0 if marks and marks[-1][0] <= resumed else 1 :] = [(frame, now)]
        line = f"Frame {frame:g} of {first:g} to {last:g}"
        if len(marks) > 1:
            pace = (now - marks[0][1]) / (frame - marks[0][0])
            line += f", {pace:.2f} s a frame, {duration(pace * (last - frame))} left"
        bar.update(task, description=line, total=last - first, completed=frame - first)
        if bar.disable and now - told >= _SECONDS_BETWEEN_LINES:
            told = now
            tell(line)

    with contextlib.nullcontext() if bar.disable else bar:
        yield finished
