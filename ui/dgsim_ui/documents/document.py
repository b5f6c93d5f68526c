"""The scene as a document: starting, opening and saving it, and never dropping unsaved work unasked."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from dgsim import cmds
from dgsim.scene import EXTENSION
from dgsim_ui.documents.maya_report import show_report
from dgsim_ui.documents.questions import ask
from dgsim_ui.documents.recent import RecentFiles
from dgsim_ui.menus.files import choose_file
from dgsim_ui.menus.waiting import busy
from dgsim_ui.session import Changes
from dgsim_ui.window import Editor

_SCENES = "dgsim scenes (*.dgs)"
_READABLE = "Scenes (*.dgs *.ma *.mb)"


def scene_path() -> Path | None:
    name = cmds.file(query=True, sceneName=True)
    return Path(name) if name else None


def scene_name() -> str:
    return cmds.file(query=True, sceneName=True, shortName=True) or "untitled"


def is_modified() -> bool:
    return cmds.file(query=True, modified=True)


class Document(QObject):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.recent = RecentFiles(editor, self.open)
        self._editor = editor
        self._is_leaving = False
        editor.session.changed.connect(self._hear)
        editor.session.echoed.connect(self._show_title)  # saving changes nothing in the graph
        editor.close_guards.append(self._may_close)
        self._show_title()

    def _hear(self, changes: Changes) -> None:
        if not changes.is_only_time:
            self._show_title()

    def _show_title(self) -> None:
        title = f"{scene_name()}{'*' if is_modified() else ''} – dgsim"
        self._editor.setWindowTitle(title.replace("[*]", "[*][*]"))  # Qt's own placeholder

    def when_safe(self, then: Callable[[], object]) -> None:
        """Call `then` once unsaved work has been saved or given up."""
        if not is_modified():
            then()
            return
        answers = {"Save": lambda: self.save(then), "Don't Save": then, "Cancel": lambda: None}
        ask(self._editor, "Unsaved Changes", f"Save the changes to {scene_name()}?", answers)

    def _may_close(self) -> bool:
        if self._is_leaving or not is_modified():
            return True
        self.when_safe(lambda: QTimer.singleShot(0, self, self._leave))
        return False

    def _leave(self) -> None:
        self._is_leaving = True
        self._editor.close()
        self._is_leaving = False

    def new(self) -> None:
        self.when_safe(lambda: self.replace(new=True))

    def open(self, path: Path, **reading: list[str]) -> None:
        def load() -> None:
            self.replace(path.absolute(), open=True, **reading)
            self.recent.add(path.absolute())
            show_report(self._editor, path)

        self.when_safe(load)

    def replace(self, *path: Path, **how: object) -> None:
        """If the file is bad, the present scene stays."""
        self._editor.player.stop()
        with busy(self._editor):
            self._editor.session.run("file", *path, **how, force=True)

    def open_example(self, name: str) -> None:
        def load() -> None:
            from dgsim.cmds import examples

            session, title = self._editor.session, examples.EXAMPLES[name].title
            self._editor.player.stop()
            with busy(self._editor), session.telling_warnings():
                examples.load(name)
            session.record(f"from dgsim.cmds import examples\nexamples.load({name!r})")
            session.tell(f"{title} is open. Play to simulate it.")

        self.when_safe(load)

    def choose_and_open(self) -> None:
        choose_file(self._editor, "Open Scene", _READABLE, self.open)

    def choose_and_import(self) -> None:
        choose_file(self._editor, "Import Scene", _READABLE, self._import)

    def _import(self, path: Path) -> None:
        with busy(self._editor):
            self._editor.session.run("file", path, i=True)
        show_report(self._editor, path)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if (path := scene_path()) and path.suffix.lower() == EXTENSION:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        start = str(path.with_suffix(EXTENSION)) if (path := scene_path()) else ""
        choose_file(
            self._editor, "Save Scene", _SCENES, lambda p: self._write(p, then), is_written=True, start=start
        )

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        with busy(self._editor):
            saved = Path(self._editor.session.run("file", path, save=True))
        self.recent.add(saved)
        self._editor.session.tell(f"Saved {saved}.")
        then()
