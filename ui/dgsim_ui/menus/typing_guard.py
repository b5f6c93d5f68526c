"""Keeping the scene's shortcuts from firing while the artist types."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QTextEdit, QWidget

_GUARDED = QKeySequence.listFromString("; ".join(f"Ctrl+{key}" for key in [*"NOSIQZY", "Shift+S", "Shift+Z"]))


class TypingGuard(QObject):
    """Qt gives a field its plain keys already. This settles those with Ctrl.

    A line in which nothing has been typed lets them through, so that Ctrl+Z undoes a value just entered.
    """

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        # A filter on the whole application would run Python for every event of every widget.
        if old:
            old.removeEventFilter(self)
        if new and _text_box(new):
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        if QKeySequence(event.keyCombination()) not in _GUARDED or not (box := _text_box(watched)):
            return False
        is_untouched = isinstance(box, QLineEdit) and not box.isModified()
        event.setAccepted(not (box.isReadOnly() or is_untouched))
        return True


def _text_box(widget: QObject) -> QLineEdit | QPlainTextEdit | QTextEdit | None:
    """The widget itself, or the line inside a spin box or a combo box."""
    if isinstance(widget, QLineEdit | QPlainTextEdit | QTextEdit):
        return widget
    line = widget.findChild(QLineEdit, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return line if line and line.focusProxy() is widget else None
