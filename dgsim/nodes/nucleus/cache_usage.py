"""What a cloth's cacheUsage says of where its points come from."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dgsim.graph import Node
from dgsim.nodes.cache_file import CacheFileNode

_FILE_INFO = 2


def usage_of(body: Node, value: Callable[[Node, str], Any]) -> str:
    """Empty while cacheUsage is None. `value` reads a node's attribute at the frame in question."""
    if not (level := value(body, "cacheUsage")):
        return ""
    if not value(body, "cachedMotion"):
        is_solved = value(body, "isDynamic") and value(body, "active")
        return "simulated" if is_solved else "follows its input"
    plug = body["positions" if value(body, "playFromCache") else "take"]
    if level < _FILE_INFO or not plug.source:
        return "cached"
    if not isinstance(player := plug.source.node, CacheFileNode):
        return f"cached by {player}"
    timing, time, cache = (value(player, name) for name in ("timing", "time", "contents"))
    return f"cached by {player}, from frame {timing.source_frame(time):g} of {cache.path.name}"
