"""Finding the files that a scene names by their paths on somebody else's computer."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

import attrs

_LEVELS = 3  # a project's folders lie beside its scenes folder, or one or two levels further up
_LONGEST_TAIL = 8


def _forward(text: str) -> str:
    return re.sub(r"(?<=.)/+", "/", text.replace("\\", "/"))


@attrs.frozen
class Locator:
    remap: Mapping[str, str]  # from the start of a path as it is written, to what replaces that

    def remapped(self, written: str) -> str:
        """The longest start that fits wins. Case and the kind of slash do not matter."""
        written = re.sub(r"\{\d+\}$", "", written)  # Maya numbers a file that it references twice
        for text in map(_forward, (written, os.path.expandvars(written))):
            for old in sorted(self.remap, key=len, reverse=True):
                start = _forward(old).rstrip("/")
                if f"{text}/".lower().startswith(f"{start}/".lower()):
                    return os.path.abspath(os.path.expanduser(self.remap[old] + text[len(start) :]))
        return text

    def locate(self, written: str, scene: Path, holding: str = "") -> Path | None:
        """The path itself, or else its longest end that exists in or above the scene's folder.

        With `holding` it is a folder, which must hold that file.
        """
        text = self.remapped(written)
        parts = [part for part in text.split("/") if part][-_LONGEST_TAIL:]
        tails = [parts[first:] for first in range(len(parts) + bool(holding))]
        near = [folder.joinpath(*tail) for tail in tails for folder in list(scene.parents)[:_LEVELS]]
        candidates = [scene.parent / text, *near]
        return next((Path(os.path.normpath(it)) for it in candidates if os.path.isfile(it / holding)), None)
