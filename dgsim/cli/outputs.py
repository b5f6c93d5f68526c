"""The files that a command is to write, checked before any work is spent on them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import attrs

from dgsim.base.errors import DgsimError
from dgsim.base.files import check_writable
from dgsim.formats import check_output, files_of
from dgsim.formats.obj_writer import pattern_for
from dgsim.formats.picture import check_picture_path
from dgsim.formats.vdb import check_vdb_path
from dgsim.scene import EXTENSION


def identities(path: Path) -> set[tuple[int, int]]:
    """Of the file or the sequence's files that are there now, whatever names they go by."""
    return {(status.st_dev, status.st_ino) for status in map(Path.stat, files_of(path))}


@attrs.frozen
class Outputs:
    cache: Path
    picture: Path | None = None
    scene: Path | None = None
    samples_a_frame: int = 1  # in the cache
    volumes: Path | None = None  # the same as `cache` where nothing else is written

    def check(self, inputs: Iterable[Path | None]) -> None:
        if self.volumes:
            check_vdb_path(self.volumes)
        if self.cache != self.volumes:
            check_output(self.cache)
        if self.picture:
            check_picture_path(self.picture)
        if self.scene:
            if self.scene.suffix.lower() != EXTENSION:
                raise DgsimError(f"{self.scene}: a scene is saved as {EXTENSION}; use that extension.")
            check_writable(self.scene)
        sources = set().union(*(identities(path) for path in inputs if path))
        for target in filter(None, (self.cache, self.scene)):
            if sources & (identities(target) | identities(pattern_for(target))):
                raise DgsimError(f"{target}: this is also an input; write to another file.")
