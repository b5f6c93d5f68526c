"""What `cacheFile -query` tells of a cacheFile node, or of a cache on disk."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.base.wording import some
from dgsim.cmds.current import scene
from dgsim.cmds.flags import one_flag
from dgsim.cmds.ncache_making import found_cache
from dgsim.cmds.ncache_wiring import CACHED_INPUTS
from dgsim.cmds.resolve import find_body, find_node
from dgsim.nodes.cache_file import CacheFileNode, frame_span

if TYPE_CHECKING:
    from dgsim.formats import NCache

_QUESTIONS = (
    *("fileName", "directory", "startTime", "endTime", "format", "cacheFormat", "cacheInfo", "channelName"),
    *("geometry", "pointCount", "dataSize", "channelIndex", "descriptionFileName", "cacheableAttrs"),
)


def answer(objects: list[Any], flags: dict[str, Any]) -> Any:
    from dgsim.formats import NCache

    node = _take_words(objects, flags)
    question = one_flag("cacheFile", **{name: _is_on(flags[name]) for name in _QUESTIONS})
    if question == "cacheableAttrs":
        body = find_body(flags["cacheableNode"] if node is None else node)
        level = body["cacheableAttributes"].get() if "cacheableAttributes" in body else 0
        return list(CACHED_INPUTS[: level + 1])
    if node is None:
        if not isinstance(flags["fileName"], str | os.PathLike):
            raise FlagError("cacheFile: a query needs a cacheFile node, or a cache's fileName; give one.")
        path = found_cache(os.fspath(flags["fileName"]), flags["directory"])
    elif isinstance(node, CacheFileNode):
        path = node.file
    else:
        raise DgsimError(f"cacheFile: {node} is no cacheFile node; give one.")
    match question:
        case "geometry":
            return list(dict.fromkeys(str(end.node) for _, end in node.outgoing())) if node else []
        case "directory":
            return str(path.parent)
        case "descriptionFileName":
            return [path.with_suffix(".xml").name]
        case "fileName" if not path.exists():
            return []
    chosen = flags["channelName"] if isinstance(flags["channelName"], str) else None
    return _from_disk(NCache(path), question, chosen)


def _is_on(value: Any) -> bool:
    return isinstance(value, int) and value == 1


def _take_words(objects: list[Any], flags: dict[str, Any]) -> Any:
    """Returns the node. In a query from MEL, a flag's value comes loose among the objects."""
    nodes, words = list[Any](), list[Any]()
    for item in objects:
        is_file = isinstance(item, str) and not any(
            isinstance(node, CacheFileNode) or _is_on(flags["cacheableAttrs"]) for node in scene().find(item)
        )
        (words if is_file else nodes).append(item)
    for word in words:
        wanted = ["directory"] * os.path.isdir(word) + ["fileName"] * (not nodes) + ["channelName"]
        asked = [name for name in _QUESTIONS if _is_on(flags[name])]
        if len(asked) > 1 and (name := next((it for it in wanted if it in asked), None)):
            flags[name] = word
        else:
            nodes.append(word)
    return find_node(nodes[0]) if nodes else None


def _from_disk(cache: NCache, question: str, channel: str | None) -> Any:
    names = list(cache.channels)
    match question:
        case "fileName":
            return list(map(str, cache.files))
        case "channelName":
            return names
        case "startTime" | "endTime":
            return frame_span(cache, scene().settings.frame_rate)[question == "endTime"]
        case "format":
            return "OneFilePerFrame" if cache.is_per_frame else "OneFile"
        case "cacheFormat":
            return cache.format
        case "cacheInfo":
            return list(cache.description.notes) if cache.description else []
    if channel is not None and channel not in names:
        raise DgsimError(f"{cache.path}: it has no channel '{channel}'; pick from {some(names)}.")
    if question == "channelIndex":
        return names.index(channel) if channel else 0
    name = channel or next((it.name for it in cache.point_channels), "".join(names[:1]))
    return len(cache.at(name, cache.tick_of(scene().time, scene().settings.frame_rate)))
