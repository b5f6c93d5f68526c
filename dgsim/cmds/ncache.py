"""Commands that make, attach and delete nCaches."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.bodies import geometries_of, names_of
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.ncache_making import Caching, cache_folder, named_caches
from dgsim.cmds.ncache_wiring import attach, cache_nodes_of, detach, files_played, players_of
from dgsim.cmds.resolve import Geometry, file_path, find_body, find_nodes
from dgsim.graph import Node
from dgsim.nodes.cache_file import CacheFileNode
from dgsim.nodes.nucleus import Deformable
from dgsim.nodes.particles import NParticle


def cacheable(names: Any, command_name: str) -> list[Geometry]:
    """Colliders, constraints and the like among the named or selected objects are passed over."""
    found = []
    for node in find_nodes([names], or_selection=command_name):
        try:
            found += geometries_of(node, command_name)
        except DgsimError:
            continue
    solved = [
        it for it in found if isinstance(it.body, Deformable) or isinstance(it.visible_shape, NParticle)
    ]
    if not solved:
        raise DgsimError(f"{command_name}: nothing simulated is named or selected; select a cloth.")
    return list({it.body or it.visible_shape: it for it in solved}.values())


def cache_and_play(
    caching: Caching,
    folder: Path,
    caches: dict[str, Any],
    *,
    simulates: bool = True,
    keeps_nodes: bool = False,
) -> list[Path]:
    """Write caches of bodies and attach them. With `simulates` off, a cache that plays is what is written."""
    from dgsim.formats import NCache

    bodies = [one.body for objects in caches.values() for one in objects if one.body]
    for body in bodies if simulates else ():
        detach(body, keeps_nodes=keeps_nodes)
    paths = caching.write(folder, caches)
    for path, objects in zip(paths, caches.values(), strict=True):
        cache = NCache(path)
        for one in objects:
            if one.body:
                attach(cache, one.body, owner=one.name)
            else:
                warn(f"{one.name} is written to {path}, but is still simulated: particles play no cache.")
    return paths


@command(b="bodies", st="start", et="end")
def createNCache(
    path: Any = None,
    bodies: Any = None,
    start: float | None = None,
    end: float | None = None,
    step: float = 1.0,
    format: str = "mcx",
    perFrame: bool = False,
) -> str:
    """Simulate bodies to an nCache, and play them from it. Returns the path of its XML.

    `bodies` default to the selection, and the frames to the playback range. `format` is mcx or mcc, and
    `perFrame` gives each sample a file. With no `path`, it goes to cache/nCache beside the scene.
    """
    from dgsim.cmds.ncache_objects import CachedObject

    objects = [CachedObject(geometry, has_fixes=False) for geometry in cacheable(bodies, "createNCache")]
    target = None if path is None else file_path(path)
    distribution = "OneFilePerFrame" if perFrame else "OneFile"
    caching = Caching(
        command="createNCache", start=start, end=end, step=step, distribution=distribution, format=format
    )
    caches = named_caches(objects, target.name if target else None, is_prefix=False, is_single=True)
    return str(cache_and_play(caching, cache_folder(target and target.parent), caches)[0])


@command(b="bodies")
def attachNCache(path: Any, bodies: Any = None) -> Any:
    """Play an nCache in place of simulating the named or selected bodies, and return each cacheFile node.

    A body takes the channel of its name, or else the only one with its count of points.
    """
    from dgsim.formats import NCache

    cache = NCache(file_path(path).absolute())
    found = dict.fromkeys(map(find_body, find_nodes([bodies], or_selection="attachNCache")))
    return names_of([attach(cache, body) for body in found])


@command(df="deleteFiles")
def deleteNCache(bodies: Any = None, deleteFiles: bool = False) -> None:
    """Simulate the named or selected bodies again, without their nCaches.

    `deleteFiles` also removes the files that nothing else here plays, which no undo brings back.
    """
    nodes = find_nodes([bodies], or_selection="deleteNCache")
    players = [node for node in nodes if isinstance(node, CacheFileNode)]
    others = [node for node in nodes if node not in players]
    cached = [it.body for it in geometries_of(others, "deleteNCache") if it.body] if others else []
    if not (players or any(map(cache_nodes_of, cached))):
        raise FlagError(f"deleteNCache: {nodes[0]} has no nCache; select a body that plays one.")
    played = played_files([*players, *(node for body in cached for node in cache_nodes_of(body))])
    for body in cached:
        detach(body)
    scene().delete([node for node in players if node.exists])
    if deleteFiles:
        remove_unplayed(played)


def played_files(players: Sequence[Node]) -> list[list[Path]]:
    return [files for node in players if isinstance(node, CacheFileNode) and (files := files_played(node))]


def remove_unplayed(caches: Sequence[Sequence[Path]]) -> None:
    for files in caches:
        for file in () if players_of(files[0]) else files:
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                warn(f"{file}: cannot delete it ({error.strerror}); check its rights.")
