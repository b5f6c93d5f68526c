"""Making cacheFile nodes, and joining them to bodies as Maya does."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dgsim.base.errors import DgsimError
from dgsim.base.wording import some
from dgsim.cmds.current import scene, scene_time
from dgsim.graph import Node, Plug
from dgsim.nodes.cache_file import CacheFileNode, frame_span
from dgsim.nodes.nucleus import NBase

if TYPE_CHECKING:
    from dgsim.formats import NCache

CACHED_INPUTS = ("positions", "velocities", "internalState")


def cache_nodes_of(body: Node) -> list[CacheFileNode]:
    sources = (body[name].source for name in (*CACHED_INPUTS, "playFromCache"))
    return list(dict.fromkeys(it.node for it in sources if it and isinstance(it.node, CacheFileNode)))


def bare_name(name: str) -> str:
    """Without a path or a namespace, which differ between the scenes that share a cache."""
    return re.split(r"[|:]", name)[-1]


def owner_for(cache: NCache, name: str, point_count: int | None) -> str | None:
    """Which of the cache's objects is the one of this name: by that, or else the only one of its size."""
    channels = cache.point_channels
    for fits in (
        lambda it: it.owner == name,
        lambda it: bare_name(it.owner) == bare_name(name),
        lambda it: len(channels) == 1 or len(cache.at(it.name, cache.ticks[0])) == point_count,
    ):
        if len(found := list(filter(fits, channels))) == 1:
            return found[0].owner
    return None


def channel_for(cache: NCache, plug: Plug, given: str | None) -> str:
    """`given` may name a channel, or the object that has it."""
    if given in cache.channels:
        return str(given)
    count = plug.node["nextId"].get() if isinstance(plug.node, NBase) else None
    owner, meaning = given or owner_for(cache, str(plug.node), count), plug.attribute.name
    for channel in cache.channels.values():
        is_meant = channel.meaning == meaning or (channel.holds_points and meaning not in CACHED_INPUTS[1:])
        if channel.owner == owner and is_meant:
            return channel.name
    wanted, held = f"'{given}' for {plug}" if given else f"for {plug}", some(list(cache.channels))
    raise DgsimError(f"{cache.path}: it has no channel {wanted}; give cacheFile a channelName from {held}.")


def make_player(cache: NCache, name: str | None, channels: Sequence[tuple[str, Plug | None]]) -> Node:
    """It plays all the cache at its own frames. Each channel is connected to its plug, if it has one."""
    graph, file = scene(), cache.files[0]
    stem = re.sub(r"\W+", "_", file.stem, flags=re.ASCII).lstrip("_0123456789")
    node = graph.create("cacheFile", name or f"{stem}Cache#")
    node["cachePath"], node["cacheName"] = file.parent, file.stem if cache.description else file.name
    first, last = frame_span(cache, graph.settings.frame_rate)
    node["originalStart"] = node["sourceStart"] = node["startFrame"] = first
    node["originalEnd"] = node["sourceEnd"] = last
    scene_time().connect(node["time"])
    for index, (channel, plug) in enumerate(channels):
        node["channel"][index].set(channel)
        if plug is not None:
            _check_fits(cache, channel, plug)
            node["outCacheData"][index].connect(plug, force=True)
    return node


def _check_fits(cache: NCache, channel: str, plug: Plug) -> None:
    if isinstance(body := plug.node, NBase) and plug.attribute.name in CACHED_INPUTS[:2]:
        held, needed = len(cache.at(channel, cache.ticks[0])), body["nextId"].get()
        if held != needed or cache.is_of_particles(channel):
            raise DgsimError(
                f"{cache.path}: {channel} has {held:,} points, but {body} has {needed:,} vertices; give a "
                "cache that was made from this mesh."
            )


def attach(cache: NCache, body: Node, name: str | None = None, owner: str | None = None) -> Node:
    """In place of any cache that the body has."""
    positions = channel_for(cache, body["positions"], owner)
    owner = cache.channels[positions].owner
    others = (it for it in cache.channels.values() if it.owner == owner and it.meaning in CACHED_INPUTS[1:])
    detach(body)
    channels = [(positions, body["positions"]), *((it.name, body[it.meaning]) for it in others)]
    node = make_player(cache, name or f"{bare_name(body.name)}Cache#", channels)
    node["inRange"].connect(body["playFromCache"], force=True)
    return node


def detach(body: Node, *, keeps_nodes: bool = False) -> None:
    """The body is simulated again. A node that serves nothing else goes too."""
    nodes = cache_nodes_of(body)
    for plug in (body[name] for name in (*CACHED_INPUTS, "playFromCache") if nodes):
        if plug.source:
            plug.disconnect()
        plug.reset()
    if not keeps_nodes:
        scene().delete([node for node in nodes if not node.outgoing()])


def players_of(path: Path) -> list[CacheFileNode]:
    from dgsim.formats.ncache_description import description_path

    wanted = os.path.realpath(description_path(path))
    nodes = (node for node in scene().nodes if isinstance(node, CacheFileNode) and node["cacheName"].get())
    return [node for node in nodes if os.path.realpath(description_path(node.file)) == wanted]


def reread(path: Path) -> None:
    """After the cache has been written anew."""
    for node in players_of(path):
        node["contents"].dirty()


def files_played(node: CacheFileNode) -> list[Path]:
    """None, if it is missing or damaged."""
    from dgsim.formats import NCache

    with contextlib.suppress(DgsimError):
        return NCache(node.file).files
    return []
