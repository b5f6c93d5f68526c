"""A variant's pictured frames, kept beside its cache until a camera can be fitted to all the variants."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from pathlib import Path

from dgsim.base.files import atomic_path
from dgsim.cli.snapshots import Snapshot
from dgsim.formats.journal import Journal


def load_snapshots(path: Path) -> dict[float, Snapshot]:
    """By frame. There are none if there is no file."""
    with contextlib.closing(Journal(path)) as journal, journal.reading():
        return {label["frame"]: Snapshot(*journal.value(place)) for place, label in list(journal.labels())}


def save_snapshots(path: Path, snapshots: Mapping[float, Snapshot]) -> None:
    with atomic_path(path) as scratch, contextlib.closing(Journal(scratch)) as journal:
        for frame, snapshot in snapshots.items():
            journal.add({"frame": frame}, snapshot)
