"""What a MEL script tells its user, and its clock."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from dgsim.base.errors import FlagError
from dgsim.cmds.mel.functions import Value
from dgsim.cmds.mel.values import text_of

_START = time.monotonic()


def _print(value: Value) -> None:
    print(text_of(value), end="")


def _trace(*words: str) -> None:
    print(" ".join(word for word in words if word not in ("-w", "-where")))


def _timer(flag: str = "-st", start: float = 0) -> float:
    if flag not in ("-st", "-startTime"):
        raise FlagError(f"timerX: invalid flag '{flag}'. It takes: startTime.")
    return time.monotonic() - _START - start


FUNCTIONS: dict[str, Callable[..., Any]] = {"print": _print, "trace": _trace, "timerX": _timer}
