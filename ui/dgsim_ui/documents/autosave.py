"""Keeping a copy of unsaved work, and finding those that a crash left behind.

Each editor has its own `<token>.dgs`, a `<token>.json` that names the scene, and a `<token>.lock` that it
holds for as long as it runs.
"""

from __future__ import annotations

import contextlib
import json
import re
import secrets
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import attrs
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from dgsim import DgsimError
from dgsim.base.files import atomic_path, remove_leftovers
from dgsim.scene.archive import write_archive
from dgsim.scene.saving import scene_document
from dgsim_ui.documents.document import is_modified, scene_path
from dgsim_ui.window import Editor

VERSION = 1
_INTERVAL_MS = 30_000


def _new_lock(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # it is stale only when its process is gone, however old it is
    return lock


def write_copy(path: Path, document: dict[str, Any], scene: Path | None) -> None:
    """The note comes first, so that a kill leaves no copy without the name of its scene."""
    with atomic_path(path.with_suffix(".json")) as scratch:
        scratch.write_text(json.dumps({"version": VERSION, "scene": scene and str(scene)}))
    write_archive(path, document)


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        for suffix in (".dgs", ".json"):
            path.with_suffix(suffix).unlink(missing_ok=True)
            remove_leftovers(path.parent, re.escape(path.stem), suffix)


@attrs.frozen
class Orphan:
    """The autosave of an editor that is gone. It is locked, so that two editors do not both offer it."""

    path: Path
    lock: QLockFile

    @property
    def scene(self) -> Path | None:
        """The file that the work belongs to, if it had one."""
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            note = json.loads(self.path.with_suffix(".json").read_text())
            return Path(note["scene"]) if note["version"] == VERSION else None
        return None

    def discard(self) -> None:
        _remove(self.path)
        self.lock.unlock()


class Autosave(QObject):
    """The scene is described on the interface thread, which copies no array, and written on another."""

    _failed = Signal(str)

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.folder = Path(editor.settings.fileName()).parent / "autosave"
        self.path = self.folder / f"{secrets.token_hex(6)}.dgs"
        self.timer = QTimer(self, interval=_INTERVAL_MS)
        self._session = editor.session
        self._lock = _new_lock(self.path)
        self._writer = ThreadPoolExecutor(1, "dgsim-autosave")
        self._job: Future[None] | None = None
        self._written: tuple[object, Path | None] | None = None  # the edit and the name that the copy has
        self._failed.connect(self._tell_failure)
        self.timer.timeout.connect(self.save)
        self.timer.start()
        editor.session.echoed.connect(self._drop_if_needless)
        editor.closed.connect(self._close)

    def save(self) -> None:
        if not is_modified() or (self._job and not self._job.done()):
            return
        graph, scene = self._session.graph, scene_path()
        if not (self._written and self._written[0] is graph.last_edit and self._written[1] == scene):
            self._written = graph.last_edit, scene
            self._job = self._writer.submit(self._write, scene_document(graph), scene)

    def finish(self) -> bool:
        """Wait for the writing. Returns whether there is a copy."""
        wait([self._job] if self._job else [])
        return self.path.is_file()

    def orphans(self) -> Iterator[Orphan]:
        """The newest first. What is left of an editor that had no whole copy is removed."""
        for path in [lock.with_suffix(".dgs") for lock in self.folder.glob("[0-9a-f]*.lock")]:
            if not path.exists() and (lock := _new_lock(path)).tryLock(0):
                Orphan(path, lock).discard()
        times = {}
        for path in self.folder.glob("[0-9a-f]*.dgs"):
            with contextlib.suppress(OSError):  # its editor has just removed it
                times[path] = path.stat().st_mtime
        for path in sorted(times, key=times.__getitem__, reverse=True):
            if (lock := _new_lock(path)).tryLock(0):
                yield Orphan(path, lock)

    def _write(self, document: dict[str, Any], scene: Path | None) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not (self._lock.isLocked() or self._lock.tryLock(0)):
                raise DgsimError(f"{self.folder}: cannot write there; check its rights.")
            write_copy(self.path, document, scene)
        except (DgsimError, OSError) as error:
            self._failed.emit(str(error))

    def _tell_failure(self, reason: str) -> None:
        self._written = None
        self._session.tell(f"Autosave failed: {reason}", "warning")

    def _drop_if_needless(self) -> None:
        if self._written and not is_modified():
            self._written = None
            self._job = self._writer.submit(_remove, self.path)

    def _close(self) -> None:
        self.timer.stop()
        self._written = None
        self._writer.shutdown()
        _remove(self.path)
        self._lock.unlock()
