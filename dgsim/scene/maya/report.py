"""The one account of what a Maya scene holds that is not used as Maya would use it."""

from __future__ import annotations

import collections
from pathlib import Path
from typing import Any

import attrs

from dgsim.base.wording import counted, some

_MOST_LINES = 12
_REPLACING = "Supply each with --replace MESH=FILE:OBJECT, or with replaceMesh."


@attrs.define
class Report:
    path: Path
    missing_meshes: dict[str, str] = attrs.Factory(dict)  # by shape, the history that we lack
    needed_meshes: list[str] = attrs.Factory(list)  # those of them that a simulation reads
    notes: list[str] = attrs.Factory(list)
    unknown_nodes: dict[str, list[str]] = attrs.Factory(lambda: collections.defaultdict(list))  # by type
    unknown_attributes: dict[str, set[str]] = attrs.Factory(lambda: collections.defaultdict(set))
    scripts: list[str] = attrs.Factory(list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def as_data(self) -> dict[str, Any]:
        return {
            "missingMeshes": dict(self.missing_meshes),
            "neededMeshes": list(self.needed_meshes),
            "notes": list(dict.fromkeys(self.notes)),
            "unknownNodes": dict(self.unknown_nodes),
            "unknownAttributes": {kind: sorted(names) for kind, names in self.unknown_attributes.items()},
            "scripts": list(self.scripts),
        }

    def lines(self, remedy: str = _REPLACING) -> list[str]:
        """What matters most comes first."""
        needed = set(self.needed_meshes)
        found = [
            f"{mesh} is simulated but is empty, as it lies behind {self.missing_meshes[mesh]}."
            for mesh in self.needed_meshes
        ]
        if found:
            found.append(remedy)
        if others := [f"{mesh} ({why})" for mesh, why in self.missing_meshes.items() if mesh not in needed]:
            found.append(f"Empty, behind history that dgsim lacks, and not simulated: {some(others, 20)}.")
        notes = list(dict.fromkeys(self.notes))
        found += notes[:_MOST_LINES]
        if len(notes) > _MOST_LINES:
            found.append(f"'dgsim info --json' lists {counted(len(notes) - _MOST_LINES, 'more note')}.")
        if kinds := sorted(self.unknown_nodes):
            count = counted(sum(map(len, self.unknown_nodes.values())), "unknown node")
            found.append(f"Kept with no effect: {count} ({some(kinds, 40)}).")
        if kinds := sorted(self.unknown_attributes):
            count = counted(sum(map(len, self.unknown_attributes.values())), "unknown attribute")
            found.append(f"Kept with no effect: {count} (on {some(kinds, 12)}).")
        if self.scripts:
            found.append(f"Scripts and expressions are never run: {some(self.scripts)}.")
        return found

    def __str__(self) -> str:
        return "\n  ".join([f"{self.path}:", *self.lines()]) if self.lines() else ""
