"""Simulating objects to nCache files, named and placed as Maya does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds import current
from dgsim.cmds.exporting import export_frames, planned_export
from dgsim.cmds.ncache_wiring import reread
from dgsim.cmds.resolve import file_path
from dgsim.nodes.cache_file import cache_file_path

if TYPE_CHECKING:
    from dgsim.cmds.ncache_objects import CachedObject

_EXTENSIONS = {"mcc": ".mc", "mcx": ".mcx"}
_FRAME_MARKS = {"onefile": "", "onefileperframe": "Frame#"}


def cache_folder(directory: Any) -> Path:
    """By default cache/nCache/<scene>, beside the scene or else in the working folder."""
    if directory not in (None, ""):
        return file_path(directory).absolute()
    path = current.document().path
    return (path.parent if path else Path.cwd()) / "cache" / "nCache" / (path.stem if path else "untitled")


def found_cache(name: str, directory: Any) -> Path:
    """With no directory, it is looked for in the usual folder, and then as a path of its own."""
    from dgsim.formats import files_of

    path = cache_file_path(str(cache_folder(directory)), str(file_path(name)))
    return path if directory or files_of(path) else cache_file_path(str(Path.cwd()), str(file_path(name)))


def named_caches(
    objects: Sequence[CachedObject], name: str | None, *, is_prefix: bool, is_single: bool
) -> dict[str, list[CachedObject]]:
    """Each cache's name, without an extension, and what it holds."""
    name = re.sub(r"(?i)\.(xml|mcx?)$", "", name or "")
    caches: dict[str, list[CachedObject]] = {}
    for group in [list(objects)] if is_single else [[one] for one in objects]:
        own = re.sub(r"\W+", "_", group[0].name).strip("_")
        is_whole = name and not is_prefix and (is_single or len(objects) == 1)
        caches.setdefault(name if is_whole else name + own, []).extend(group)
    return caches


@attrs.frozen(kw_only=True)
class Caching:
    """How caches are written. `command` is for messages."""

    command: str
    start: float | None = None
    end: float | None = None
    step: float = 1.0
    distribution: str = "OneFile"
    format: str = "mcx"
    doubles: bool = False
    notes: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        if self.distribution.lower() not in _FRAME_MARKS:
            raise FlagError(
                f"{self.command}: the files cannot be '{self.distribution}'; give OneFile or OneFilePerFrame."
            )
        if self.format.lower() not in _EXTENSIONS:
            raise FlagError(f"{self.command}: the cache's format cannot be '{self.format}'; give mcc or mcx.")

    def write(self, folder: Path, caches: dict[str, list[CachedObject]]) -> list[Path]:
        """Returns each one's XML. Their folder is made if need be."""
        from dgsim.formats.ncache_writer import NCacheStyle

        ending = _FRAME_MARKS[self.distribution.lower()] + _EXTENSIONS[self.format.lower()]
        style, exports = NCacheStyle(self.doubles, self.notes), []
        for name, objects in caches.items():
            target, shapes = (
                file_path(folder / f"{name}{ending}"),
                [it.geometry.visible_shape for it in objects],
            )
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise DgsimError(
                    f"{target.parent}: cannot make this folder ({error.strerror}); use another."
                ) from None
            export = planned_export(shapes, target, self.start, self.end, self.step)
            exports.append(attrs.evolve(export, cached=objects, style=style))
        written = [export_frames(export)[0] for export in exports]
        for path in written:
            reread(path)
        return written
