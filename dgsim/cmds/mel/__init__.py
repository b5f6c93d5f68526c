"""Running MEL, as `from dgsim import mel`. Its variables and procedures last from one call to the next."""

from __future__ import annotations

import os
import reprlib
from typing import Any

from dgsim.base.errors import FlagError
from dgsim.cmds.mel.interpreter import Interpreter
from dgsim.cmds.mel.values import to_python
from dgsim.formats.mel import MelError, parse_mel

__all__ = ["MelError", "eval", "reset", "source"]

_interpreter = Interpreter()


def eval(text: str, *, name: str = "MEL", first_line: int = 1) -> Any:
    """Run MEL, and return the value of its last statement. Messages call the text `name`.

    An array comes back as a list, a vector as a tuple, and a matrix as one list of its rows' numbers.
    """
    if not isinstance(text, str):
        raise FlagError(f"mel.eval cannot run {reprlib.repr(text)}; give text.")
    return to_python(_interpreter.run(parse_mel(text, name, first_line)))


def source(path: str | os.PathLike[str]) -> None:
    """Run a file of MEL. Its global procedures stay."""
    _interpreter.source(os.fspath(path))


def reset() -> None:
    """Forget every variable and procedure."""
    global _interpreter
    _interpreter = Interpreter()
