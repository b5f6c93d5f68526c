"""A list to search by typing, over the Node Editor."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs
from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QVBoxLayout, QWidget

from dgsim_ui import theme
from dgsim_ui.messages import tooltip
from dgsim_ui.outliner.kinds import icon


@attrs.frozen
class Choice:
    text: str
    value: Any
    doc: str = ""
    icon: str = ""
    alias: str = ""  # also found by this


class Picker(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._view = parent
        self._choices: list[Choice] = []
        self.matches: list[Choice] = []
        self._then: Callable[[Any], None] = lambda _: None
        self.search, self.list = QLineEdit(), QListWidget()
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setIconSize(QSize(16, 16))
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet(f"Picker {{ background: {theme.RAISED}; border: 1px solid {theme.ACCENT}; }}")
        column = QVBoxLayout(self)
        column.setContentsMargins(3, 3, 3, 3)
        column.setSpacing(3)
        column.addWidget(self.search)
        column.addWidget(self.list)
        self.search.textChanged.connect(self._narrow)
        self.search.installEventFilter(self)
        self.list.clicked.connect(self._choose)
        self.hide()

    def ask(self, prompt: str, choices: list[Choice], point: QPoint, then: Callable[[Any], None]) -> None:
        self._choices, self._then = choices, then
        self.search.setPlaceholderText(prompt)
        self.search.clear()
        self._narrow()
        self.resize(250, min(260, self._view.height() - 4))
        move_within(self, point)
        self.show()
        self.raise_()
        self.search.setFocus()

    def dismiss(self) -> None:
        if self.search.hasFocus():
            self._view.setFocus()
        self.hide()

    def _narrow(self) -> None:
        typed = self.search.text().strip().lower()
        found = [it for it in self._choices if typed in it.text.lower() or typed == it.alias.lower()]
        if typed:
            found.sort(
                key=lambda it: (
                    typed not in (it.text.lower(), it.alias),
                    not it.text.lower().startswith(typed),
                )
            )
        self.matches = found
        self.list.clear()
        self.list.addItems([choice.text for choice in found])
        for row, choice in enumerate(found):
            self.list.item(row).setToolTip(tooltip(choice.doc))
            if choice.icon:
                self.list.item(row).setIcon(icon(choice.icon))
        self.list.setCurrentRow(0)

    def _choose(self) -> None:
        if self.matches:
            self.dismiss()
            self._then(self.matches[self.list.currentRow()].value)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        keys = Qt.Key
        moves = event.key() in (keys.Key_Up, keys.Key_Down, keys.Key_PageUp, keys.Key_PageDown)
        if not (moves or event.key() in (keys.Key_Return, keys.Key_Enter, keys.Key_Tab, keys.Key_Escape)):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        elif moves:
            QApplication.sendEvent(self.list, event)
        elif event.key() == keys.Key_Escape:
            self.dismiss()
        else:
            self._choose()
        return True


def move_within(widget: QWidget, point: QPoint) -> None:
    """As near to the point as leaves it whole inside its parent."""
    parent = widget.parentWidget()
    assert parent
    room = parent.size() - widget.size()
    widget.move(max(0, min(point.x(), room.width() - 2)), max(0, min(point.y(), room.height() - 2)))
