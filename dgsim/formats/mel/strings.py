"""The escapes of MEL's strings, which Maya ASCII shares."""

from __future__ import annotations

import re

_ESCAPE = re.compile(r"\\(\r\n|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "\n": "", "\r\n": ""}


def unescaped(written: str) -> str:
    """What the text between a string's quotes stands for."""
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), written)
