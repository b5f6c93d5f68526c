"""Offering the work that a crash left unsaved."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from dgsim import DgsimError
from dgsim.base.files import atomic_path
from dgsim_ui.documents.autosave import Autosave, Orphan
from dgsim_ui.documents.document import Document
from dgsim_ui.documents.questions import ask
from dgsim_ui.window import Editor

_KEPT = 5  # recovered files, which the echoed script opens when it is replayed


class Recovery:
    def __init__(self, editor: Editor, document: Document, autosave: Autosave) -> None:
        self._editor, self._document, self._autosave = editor, document, autosave

    def offer(self, only_for: Path | None = None) -> bool:
        """Ask about each orphan in turn, until one is recovered. Returns whether there is any."""
        orphans = [orphan for orphan in self._autosave.orphans() if only_for in (None, orphan.scene)]

        def ask_next() -> None:
            if orphans:
                self._ask(orphans.pop(0), ask_next, orphans.clear)

        is_any = bool(orphans)
        ask_next()
        return is_any

    def _ask(self, orphan: Orphan, go_on: Callable[[], None], stop: Callable[[], None]) -> None:
        def recover() -> None:
            stop()
            orphan.lock.unlock()
            self._document.when_safe(lambda: self._recover(orphan))

        def discard() -> None:
            orphan.discard()
            go_on()

        def leave() -> None:
            orphan.lock.unlock()
            go_on()

        time = datetime.fromtimestamp(orphan.path.stat().st_mtime)
        text = (
            f"The editor ended without saving {orphan.scene or 'an untitled scene'}.\n"
            f"Recover the copy of {time:%Y-%m-%d %H:%M}?"
        )
        ask(self._editor, "Recover", text, {"Recover": recover, "Discard": discard, "Later": leave})

    def _recover(self, orphan: Orphan) -> None:
        session, kept = self._editor.session, orphan.path.with_name(f"recovered-{orphan.path.name}")
        if not orphan.path.is_file():
            raise DgsimError("Another editor has recovered or discarded that copy.")
        with atomic_path(kept) as scratch:
            shutil.copyfile(orphan.path, scratch)
        self._document.replace(kept, open=True)
        session.run("file", **({"rename": orphan.scene} if orphan.scene else {"renameToSave": True}))
        session.run("file", modified=True)
        orphan.discard()
        self._autosave.finish()
        self._autosave.save()
        with contextlib.suppress(OSError):
            for old in sorted(kept.parent.glob("recovered-*.dgs"), key=lambda p: -p.stat().st_mtime)[_KEPT:]:
                old.unlink()
        session.tell("The work is recovered, and not saved yet.")
