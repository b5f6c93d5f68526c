"""JSON whose nesting is checked before it is parsed."""

from __future__ import annotations

import json
import re
from typing import Any

import numpy as np

from dgsim.formats.limits import check_limit

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def parse_json(content: bytes | str, source: object, **options: Any) -> Any:
    """As `json.loads`, whose `ValueError` is left to the caller."""
    text = content if isinstance(content, str) else content.decode(json.detect_encoding(content))
    outside_strings = _STRING.sub(b"", text.encode(errors="replace"))
    brackets = np.frombuffer(outside_strings.translate(None, _NOT_BRACKETS), np.uint8)
    opens = np.isin(brackets, list(b"[{")).view(np.int8)
    check_limit(np.cumsum(2 * opens - 1, dtype=np.int32).max(initial=0), "levels of nesting", source)
    return json.loads(text, **options)
