"""Maya's cacheFile command."""

from __future__ import annotations

import os
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.cache_file_queries import answer
from dgsim.cmds.flags import command
from dgsim.cmds.ncache_making import Caching, cache_folder, found_cache, named_caches
from dgsim.cmds.ncache_wiring import attach, channel_for, make_player
from dgsim.cmds.resolve import find_body, find_geometry, find_nodes, find_plug, flattened
from dgsim.nodes.nucleus import Deformable
from dgsim.nodes.particles import NParticle


@command(
    q="query",
    f="fileName",
    dir="directory",
    st="startTime",
    et="endTime",
    fm="format",
    cf="cacheFormat",
    cnd="cacheableNode",
    pts="points",
    ws="worldSpace",
    p="prefix",
    sch="singleCache",
    smr="simulationRate",
    spm="sampleMultiplier",
    dtf="doubleToFloat",
    ci="cacheInfo",
    af="attachFile",
    ccn="createCacheNode",
    ia="inAttr",
    cnm="channelName",
    cfn="cacheFileNode",
    r="refresh",
    nb="noBackup",
    sc="staticCache",
    rf="runupFrames",
    gm="geometry",
    pc="pointCount",
    dsz="dataSize",
    chi="channelIndex",
    dfn="descriptionFileName",
    cat="cacheableAttrs",
)
def cacheFile(
    *nodes: Any,
    query: bool = False,
    fileName: Any = None,
    directory: Any = None,
    startTime: float | None = None,
    endTime: float | None = None,
    format: Any = None,
    cacheFormat: Any = None,
    cacheableNode: Any = None,
    points: Any = None,
    worldSpace: bool = False,
    prefix: bool = False,
    singleCache: bool = False,
    simulationRate: float = 1.0,
    sampleMultiplier: float = 1.0,
    doubleToFloat: bool = False,
    cacheInfo: Any = None,
    attachFile: bool = False,
    createCacheNode: bool = False,
    inAttr: Any = None,
    channelName: Any = None,
    cacheFileNode: Any = None,
    refresh: bool = False,
    noBackup: bool = False,
    staticCache: bool = False,
    runupFrames: float = 0,
    geometry: bool = False,
    pointCount: bool = False,
    dataSize: bool = False,
    channelIndex: bool = False,
    descriptionFileName: bool = False,
    cacheableAttrs: bool = False,
) -> Any:
    """Write an nCache, make a node that plays one, or `query` one.

    It writes the bodies of `cacheableNode` or the meshes of `points`, and returns the caches' names. With
    `attachFile` or `createCacheNode` it returns a new cacheFile node, whose channels go to the plugs of
    `inAttr`. `refresh`, `noBackup`, `staticCache` and `runupFrames` change nothing: a body is always
    simulated from its start, and every sample is written.
    """
    flags = locals().copy()
    if query:
        return answer(flattened([nodes, cacheFileNode]), flags)
    questions = (
        "geometry",
        "pointCount",
        "dataSize",
        "channelIndex",
        "descriptionFileName",
        "cacheableAttrs",
    )
    if asked := [name for name in questions if flags[name]]:
        raise FlagError(f"cacheFile: '{asked[0]}' is a question; add query=True.")
    for flag in ("fileName", "directory", "format", "cacheFormat", "cacheFileNode"):
        if not isinstance(flags[flag], str | os.PathLike | None):
            raise FlagError(f"cacheFile: '{flag}' cannot be {flags[flag]!r}; give text.")
    name = None if fileName is None else os.fspath(fileName)
    if attachFile or createCacheNode:
        return _make_node(
            name, directory, flattened([inAttr]), flattened([channelName]), cacheableNode, cacheFileNode
        )
    if nodes or inAttr or channelName or cacheFileNode:
        raise FlagError(
            "cacheFile: to write a cache, give cacheableNode or points; to play one, add attachFile=True."
        )
    caching = Caching(
        command="cacheFile",
        start=startTime,
        end=endTime,
        step=simulationRate * sampleMultiplier,
        distribution=format or "OneFilePerFrame",
        format=cacheFormat or "mcx",
        doubles=not doubleToFloat,
        notes=tuple(map(str, flattened([cacheInfo]))),
    )
    objects = _objects(cacheableNode, points, is_in_world=worldSpace)
    caches = named_caches(objects, name, is_prefix=prefix, is_single=singleCache or bool(name and not prefix))
    caching.write(cache_folder(directory), caches)
    return list(caches)


def _objects(bodies: Any, meshes: Any, *, is_in_world: bool) -> list[Any]:
    from dgsim.cmds.ncache_objects import CachedObject

    if bool(flattened([bodies])) == bool(flattened([meshes])):
        raise FlagError("cacheFile: give either cacheableNode for bodies, or points for meshes.")
    geometries = list(dict.fromkeys(map(find_geometry, find_nodes([bodies, meshes]))))
    if flattened([meshes]):
        return [CachedObject(it, is_geometry=True, is_in_world=is_in_world) for it in geometries]
    for it in geometries:
        if not (isinstance(it.body, Deformable) or isinstance(it.visible_shape, NParticle)):
            raise DgsimError(f"cacheFile: {it.transform} is not simulated; give it as `points`.")
    return [CachedObject(it, has_fixes=False) for it in geometries]


def _make_node(
    file: str | None, directory: Any, inputs: list[Any], channels: list[Any], body: Any, name: str | None
) -> str:
    from dgsim.formats import NCache

    if not file:
        raise FlagError("cacheFile: no cache is named; give its fileName, and its directory.")
    if not all(isinstance(channel, str) for channel in channels):
        raise FlagError(f"cacheFile: 'channelName' cannot be {channels!r}; give a name or a list of them.")
    cache = NCache(found_cache(file, directory))
    if body and not inputs:
        return str(attach(cache, find_body(body), name, channels[0] if channels else None))
    if not inputs:
        if unknown := [channel for channel in channels if channel not in cache.channels]:
            cache.at(unknown[0], 0)  # for its error
        return str(make_player(cache, name, [(channel, None) for channel in channels or cache.channels]))
    if len(channels) not in (0, 1, len(inputs)):
        raise FlagError("cacheFile: give one channelName for each inAttr, or none.")
    names = channels if len(channels) == len(inputs) else (channels or [None]) * len(inputs)
    plugs = list(map(find_plug, inputs))
    return str(
        make_player(
            cache, name, [(channel_for(cache, *pair), pair[0]) for pair in zip(plugs, names, strict=True)]
        )
    )
