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
def progress_line(opening: str) -> Iterator[Callable[[str, float, float], None]]:
    """Yield a function to call with a line of text, the work that is done, and the whole."""
    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(
        BarColumn(30),
        "{task.description}",
        console=console,
        transient=True,
        refresh_per_second=2,  # drawing takes a core from the solver
        disable=not console.is_interactive,
    )
    task, told = bar.add_task(opening, total=None), time.monotonic()

    def show(line: str, done: float, whole: float) -> None:
        nonlocal told
        bar.update(task, description=line, total=whole, completed=done)
        if bar.disable and (now := time.monotonic()) - told >= _SECONDS_BETWEEN_LINES:
            told = now
            tell(line)

    with contextlib.nullcontext() if bar.disable else bar:
        yield show


@contextlib.contextmanager
def frame_progress(
    first: float, last: float, resumed: float = -math.inf
) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each finished frame.

    The rate leaves out the set-up before the first, and the frames up to `resumed`, which are only loaded.
    """
    marks: list[tuple[float, float]] = []  # the first and the last frame, and when each was finished

    def finished(frame: float) -> None:
        now = time.monotonic()
        if marks and frame <= marks[-1][0]:
            return
        marks[0 if marks and marks[-1][0] <= resumed else 1 :] = [(frame, now)]
        line = f"Frame {frame:g} of {first:g} to {last:g}"
        if len(marks) > 1:
            pace = (now - marks[0][1]) / (frame - marks[0][0])
            line += f", {pace:.2f} s a frame, {duration(pace * (last - frame))} left"
        show(line, frame - first, last - first)

    with progress_line("Starting the solver") as show:
        yield finished
