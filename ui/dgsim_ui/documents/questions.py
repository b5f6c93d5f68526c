"""Asking the artist to choose."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from dgsim_ui.window import Editor

_ROLES = QMessageBox.ButtonRole


def ask(editor: Editor, title: str, text: str, answers: Mapping[str, Callable[[], object]]) -> QMessageBox:
    """Without blocking. The three answers are the default, the one that loses work, and that of Escape."""
    box = QMessageBox(editor)
    box.setWindowTitle(title)
    box.setObjectName(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    roles = (_ROLES.AcceptRole, _ROLES.DestructiveRole, _ROLES.RejectRole)
    buttons = [box.addButton(label, role) for label, role in zip(answers, roles, strict=True)]
    for button, label in zip(buttons, answers, strict=True):
        button.setObjectName(label)
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])

    def answer() -> None:
        box.deleteLater()
        with editor.session.telling_errors():
            answers[(box.clickedButton() or buttons[-1]).objectName()]()

    box.finished.connect(answer)
    box.open()
    return box
