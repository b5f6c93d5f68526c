"""The files that a command is to write, checked before any work is spent on them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import attrs

from dgsim.base.errors import DgsimError
from dgsim.base.files import check_writable
from dgsim.formats import check_output
from dgsim.formats.picture import check_picture_path
from dgsim.scene import EXTENSION


@attrs.frozen
class Outputs:
    cache: Path
    picture: Path | None = None
    scene: Path | None = None

    def check(self, inputs: Iterable[Path | None]) -> None:
        check_output(self.cache)
        if self.picture:
            check_picture_path(self.picture)
        if self.scene:
            if self.scene.suffix.lower() != EXTENSION:
                raise DgsimError(f"{self.scene}: a scene is saved as {EXTENSION}; use that extension.")
            check_writable(self.scene)
        sources = [path for path in inputs if path and path.exists()]
        for target in (self.cache, self.scene):
            if target and target.exists() and any(map(target.samefile, sources)):
                raise DgsimError(f"{target}: this is also an input; write to another file.")
