"""A wedge's progress with the time left, and a line for each variant that ends."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from dgsim.base.errors import warn
from dgsim.base.wording import duration
from dgsim.cli.terminal import tell
from dgsim.cli.wedges.job import Outcome


class Tally:
    """`show` takes a line, the work that is done and the whole."""

    def __init__(self, count: int, show: Callable[[str, float, float], None]) -> None:
        self._count, self._show, self._began = count, show, time.monotonic()
        self._running: dict[str, float] = {}
        self._ended: set[str] = set()
        self._worked = 0  # of those, the ones whose time says something of the rest
        self._first_report: tuple[float, float] | None = None  # when it came, and the share that was done
        self._lock = threading.Lock()  # progress comes on the client's thread

    def advance(self, name: str, share: float) -> None:
        with self._lock:
            if name not in self._ended:
                self._running[name] = share
                self._update()

    def end(self, name: str, outcome: Outcome) -> None:
        with self._lock:
            self._running.pop(name, None)
            self._ended.add(name)
            self._worked += outcome.is_whole and outcome.status != "skipped"
            tell(f"[{len(self._ended)}/{self._count}] {name}: {outcome.status}. {outcome.message}".strip())
            for warning in outcome.warnings:
                warn(warning)
            self._update()

    def _update(self) -> None:
        begun = sum(self._running.values())
        done = len(self._ended) + begun
        line = f"{len(self._ended)} of {self._count} variants ended, {len(self._running)} running"
        if pace := self._pace(begun):
            line += f", {duration(pace * (self._count - done))} left"
        self._show(line, done, self._count)

    def _pace(self, begun: float) -> float | None:
        """Seconds a variant. Until one has ended, starting up would count for too much, and is left out."""
        now = time.monotonic()
        if self._worked:
            return (now - self._began) / (self._worked + begun)
        if not begun:
            return None
        then, before = self._first_report = self._first_report or (now, begun)
        return (now - then) / (begun - before) if begun > before and now - then > 1 else None
