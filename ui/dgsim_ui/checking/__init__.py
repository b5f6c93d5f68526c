"""Checking the scene, on request and when it is first played."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from dgsim_ui.checking.checker import Checker
from dgsim_ui.window import Editor

TITLE = "Check"
_LEAST_HEIGHT = 220  # on opening: a few findings with their remedies


def install(editor: Editor) -> None:
    checker = Checker(editor)

    def build() -> QWidget:
        from dgsim_ui.checking.panel import CheckPanel

        return CheckPanel(editor, checker)

    def show() -> None:
        was_open = dock.isVisible()
        editor.show_panel(TITLE)
        if not was_open:
            editor.resizeDocks([dock], [max(dock.height(), _LEAST_HEIGHT)], Qt.Orientation.Vertical)

    def check() -> None:
        checker.start()
        show()

    dock = editor.add_dock(TITLE, build, "bottom", is_open=False)
    editor.add_action("nCloth/Check Scene", check)
    checker.found_faults.connect(show)


def of(editor: Editor) -> Checker:
    checker = editor.findChild(Checker)
    assert checker
    return checker
