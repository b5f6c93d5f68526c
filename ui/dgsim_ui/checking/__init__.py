"""Checking the scene, on request and when it is first played."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from dgsim_ui.checking.checker import Checker
from dgsim_ui.window import Editor

TITLE = "Check"


def install(editor: Editor) -> None:
    checker = Checker(editor)

    def build() -> QWidget:
        from dgsim_ui.checking.panel import CheckPanel

        return CheckPanel(editor, checker)

    def check() -> None:
        checker.start()
        editor.show_panel(TITLE)

    editor.add_dock(TITLE, build, "bottom", is_open=False)
    editor.add_action("nCloth/Check Scene", check)
    checker.found_faults.connect(lambda: editor.show_panel(TITLE))


def of(editor: Editor) -> Checker:
    checker = editor.findChild(Checker)
    assert checker
    return checker
