"""Python that waits until the running script has ended."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from dgsim.base.errors import FlagError
from dgsim.cmds.flags import command

# For each running script: its globals if they are not those of `__main__`, and what waits, with its priority.
_scripts: list[tuple[dict[str, Any] | None, list[tuple[int, Callable[[], object]]]]] = []


@contextlib.contextmanager
def deferring(namespace: dict[str, Any] | None = None) -> Iterator[Callable[[], None]]:
    """Around a script. Gives the function that runs what was deferred, to call if the script succeeds."""
    waiting: list[tuple[int, Callable[[], object]]] = []

    def run_deferred() -> None:
        while waiting:
            waiting.sort(key=lambda item: item[0])
            waiting.pop(0)[1]()

    _scripts.append((namespace, waiting))
    try:
        yield run_deferred
    finally:
        _scripts.pop()


@command(edits=False, en="evaluateNext", low="lowPriority", lp="lowestPriority")
def evalDeferred(
    script: Any, /, *, evaluateNext: bool = False, lowPriority: bool = False, lowestPriority: bool = False
) -> None:
    """Call a function, or run Python text, once `dgsim script` or the Script Editor has ended the script.

    In a process of your own nothing marks that end, so it runs at once.
    """
    namespace, waiting = _scripts[-1] if _scripts else (None, None)
    if isinstance(script, str):
        script = functools.partial(exec, script, namespace or vars(sys.modules["__main__"]))
    if not callable(script):
        raise FlagError(f"evalDeferred cannot run {script!r}; give a function, or Python as text.")
    if waiting is None:
        script()
    else:
        waiting.append((-1 if evaluateNext else 2 if lowestPriority else int(lowPriority), script))
