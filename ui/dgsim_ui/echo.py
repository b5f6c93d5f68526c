"""Writing a command as the line of Python that runs it again."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dgsim.graph import Node, Plug

PREAMBLE = "import dgsim\nfrom dgsim import cmds"
ONE_STEP = "with dgsim.current_scene().edit():"


def call_text(command: str, arguments: Sequence[Any], flags: Mapping[str, Any]) -> str:
    parts = [*map(repr, arguments), *(f"{flag}={value!r}" for flag, value in flags.items())]
    return f"cmds.{command}({', '.join(parts)})"


def literal(value: Any) -> Any:
    """The value in plain Python, which its `repr` gives back exactly. Commands are run on this form."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Node | Plug):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(literal, value))
    if isinstance(value, Mapping):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return _Unbounded(value)
    return value


class _Unbounded(float):
    def __repr__(self) -> str:
        return f"float('{float(self)}')"
