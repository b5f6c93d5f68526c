"""What a MEL script tells its user, and its clock."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.mel.functions import Value
from dgsim.cmds.mel.values import text_of

_START = time.monotonic()


def _print(value: Value) -> None:
    print(text_of(value), end="")


def _message(words: tuple[str, ...]) -> str:
    """Its flags only choose whether Maya shows the place."""
    rest = [word for word in words if word not in ("-n", "-noContext")]
    for at in reversed([i for i, word in enumerate(rest) if word in ("-sl", "-showLineNumber")]):
        del rest[at : at + 2]
    return " ".join(rest).strip()


def _warning(*words: str) -> None:
    warn(_message(words))


def _error(*words: str) -> None:
    raise DgsimError(_message(words))


def _trace(*words: str) -> None:
    print(" ".join(word for word in words if word not in ("-w", "-where")))


def _timer(flag: str = "-st", start: float = 0) -> float:
    if flag not in ("-st", "-startTime"):
        raise FlagError(f"timerX: invalid flag '{flag}'. It takes: startTime.")
    return time.monotonic() - _START - start


FUNCTIONS: dict[str, Callable[..., Any]] = {"print": _print, "trace": _trace, "timerX": _timer}
FUNCTIONS |= {"warning": _warning, "error": _error}
