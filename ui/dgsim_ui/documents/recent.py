"""The scenes that were opened or saved last."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from dgsim_ui.messages import menu_text
from dgsim_ui.window import Editor

_KEY, _MOST = "files/recent", 10


class RecentFiles:
    def __init__(self, editor: Editor, open_scene: Callable[[Path], object]) -> None:
        self._editor, self._open_scene = editor, open_scene

    @property
    def paths(self) -> list[Path]:
        stored = self._editor.settings.value(_KEY) or []
        # An .ini file gives a list of one back as its item.
        return [Path(str(name)) for name in (stored if isinstance(stored, list) else [stored])]

    def add(self, path: Path) -> None:
        self._editor.settings.sync()  # another editor may have added some
        self._editor.settings.setValue(_KEY, list(map(str, dict.fromkeys([path, *self.paths])))[:_MOST])
        self._editor.settings.sync()

    def fill_menu(self) -> None:
        menu = self._editor.menu("File/Open Recent")
        menu.clear()
        for path in self.paths:
            action = menu.addAction(menu_text(str(path)))
            action.triggered.connect(partial(self._open, path))
        menu.addSeparator()
        clear = menu.addAction("Clear the List")
        clear.setEnabled(bool(self.paths))
        clear.triggered.connect(lambda: self._editor.settings.remove(_KEY))

    def _open(self, path: Path, *_: object) -> None:
        with self._editor.session.telling_errors():
            self._open_scene(path)
