"""Maya's procedures that make and delete nCaches."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dgsim.base.errors import FlagError, warn
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.ncache import cache_and_play, cacheable, deleteNCache, played_files, remove_unplayed
from dgsim.cmds.ncache_making import Caching, cache_folder, named_caches
from dgsim.cmds.ncache_wiring import cache_nodes_of

_COMMAND = "doCreateNclothCache"
_COUNTS = {1: 3, 2: 9, 3: 13, 4: 15, 5: 16}  # of the arguments, by version
_USUAL = {
    **{"range mode": "2", "start": "1", "end": "10", "distribution": "OneFilePerFrame", "refresh": "1"},
    **{"folder": "", "one per object": "0", "name": "", "prefix": "0", "action": "add", "overwrite": "0"},
    **{"evaluate every": "1", "save every": "1", "inherit": "0", "floats": "1", "format": "mcc"},
}
_MERGES = ("merge", "mergeDelete")


class _Arguments:
    def __init__(self, version: float, given: Sequence[Any]) -> None:
        if version not in _COUNTS:
            raise FlagError(f"{_COMMAND}: there is no version {version}; give 1 to 5.")
        count = _COUNTS[int(version)]
        if not isinstance(given, list | tuple) or len(given) < count:
            raise FlagError(
                f"{_COMMAND}: version {version} takes an array of {count} strings; give them all."
            )
        self.text = _USUAL | dict(zip(_USUAL, map(str, given[:count]), strict=False))

    def number(self, name: str) -> float:
        text = self.text[name].strip()
        try:
            value = float({"": 0, "true": 1, "false": 0}.get(text.lower(), text))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            place = list(_USUAL).index(name)
            raise FlagError(f"{_COMMAND}: its argument {place} ({name}) cannot be '{text}'; give a number.")
        return value

    def frames(self) -> tuple[float, float]:
        mode, settings = self.number("range mode"), scene().settings
        if mode == 1:
            warn(f"{_COMMAND}: there are no render settings, so the playback range is cached.")
        # Any other mode is the given range, and scripts do write 3 for it.
        return (
            (settings.min_time, settings.max_time)
            if mode in (1, 2)
            else (self.number("start"), self.number("end"))
        )


@command()
def doCreateNclothCache(version: int, args: list[str]) -> list[str]:
    """Simulate the selected bodies to nCaches, and play them from those. Returns the paths of the XML files.

    docs/ncache.md lists the arguments.
    """
    from dgsim.cmds.ncache_objects import CachedObject

    given = _Arguments(version, args)
    objects = [CachedObject(geometry, has_fixes=False) for geometry in cacheable(None, _COMMAND)]
    start, end = given.frames()
    caching = Caching(
        command=_COMMAND,
        start=start,
        end=end,
        step=given.number("evaluate every") * given.number("save every"),
        distribution=given.text["distribution"],
        format=given.text["format"],
        doubles=not given.number("floats"),
    )
    action, folder = given.text["action"], cache_folder(given.text["folder"])
    is_prefix, is_single = bool(given.number("prefix")), not given.number("one per object")
    caches = named_caches(objects, given.text["name"], is_prefix=is_prefix, is_single=is_single)
    earlier = played_files([node for one in objects if one.body for node in cache_nodes_of(one.body)])
    if not given.number("overwrite"):
        spare = [files[0] for files in earlier if action in ("replace", "mergeDelete")]
        caches = {_free_name(folder, name, spare): own for name, own in caches.items()}
    paths = cache_and_play(
        caching, folder, caches, simulates=action not in _MERGES, keeps_nodes=action == "add"
    )
    if action == "mergeDelete":
        remove_unplayed(earlier)
    return list(map(str, paths))


def _free_name(folder: Path, name: str, spare: list[Path]) -> str:
    """Where Maya would ask what to do."""
    from dgsim.formats import files_of

    path = folder / f"{name}.xml"
    if path in spare or not files_of(path):
        return name
    names = (f"{name}_{number}" for number in itertools.count(1))
    free = next(it for it in names if not files_of(folder / f"{it}.xml"))
    warn(f"{path} exists, so the cache is called {free}; to overwrite it, give 1 as argument 10.")
    return free


def deleteCacheFile(version: int, args: list[str]) -> None:
    """Take the selected bodies' nCaches off. The arguments are "keep" or "delete" for the files, and then
    the cacheFile nodes with commas between, or "" for all."""
    choice, names = [*map(str, args), "", ""][:2]
    if choice not in ("keep", "delete"):
        raise FlagError(f"deleteCacheFile: its first argument cannot be '{choice}'; give keep or delete.")
    deleteNCache([name.strip() for name in names.split(",")] if names else None, choice == "delete")


def deleteNclothCache() -> None:
    """Take the selected bodies' nCaches off, and keep their files."""
    deleteNCache()
