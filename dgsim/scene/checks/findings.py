"""One thing that is wrong with a scene."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import attrs


@attrs.frozen
class Finding:
    check: str  # such as "slivers"
    level: Literal["warning", "error"]  # after an error the scene does not simulate, or not as it was made
    node: str
    fault: str
    remedy: str
    vertices: Mapping[str, Sequence[int]] = attrs.Factory(dict)  # by the object that has them
    cause: str = attrs.field(default="", kw_only=True)  # words by which a failure that it leads to is known
    slows: bool = attrs.field(default=False, kw_only=True)  # it may make a frame far slower

    def as_plain(self) -> dict[str, Any]:
        return attrs.asdict(self, filter=attrs.filters.exclude("cause", "slows"))


def fault_and_remedy(message: str) -> tuple[str, str]:
    """The halves of an error's message, which a semicolon or else a full stop divides."""
    fault, _, remedy = message.partition("; " if "; " in message else ". ")
    return fault.rstrip(".") + ".", remedy[:1].upper() + remedy[1:]
