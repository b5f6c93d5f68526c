"""A small field for a frame or a key's value."""

from __future__ import annotations

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QToolTip

from dgsim import DgsimError
from dgsim_ui import theme
from dgsim_ui.messages import tooltip
from dgsim_ui.session import Session


class NumberField(QLineEdit):
    """Hands a typed number to `commit`. If that is refused it shows why, and goes back to the scene's."""

    def __init__(self, session: Session, name: str, doc: str, commit: Callable[[float], object]) -> None:
        super().__init__()
        self.error = ""
        self._session, self._doc, self._commit = session, doc, commit
        self._shown = ""
        self.setObjectName(name)
        self.setToolTip(tooltip(doc))
        self.setFixedSize(56, 22)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.editingFinished.connect(self._finish)
        self.returnPressed.connect(self.clearFocus)  # so that the next key is a shortcut again

    def show_number(self, number: float | None) -> None:
        """What is being typed stays."""
        text = "" if number is None else f"{number:.7g}"
        if text != self._shown:
            self._shown = text
            self._mark("")
            if not self.isModified():
                self._restore()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self.isModified():
            if event.type() == QEvent.Type.KeyPress:
                self._restore()
                self.clearFocus()
            event.accept()
            return True
        return super().event(event)

    def _restore(self) -> None:
        self.setText(self._shown)
        self.setCursorPosition(0)

    def _finish(self) -> None:
        if not self.isModified():
            return
        text = self.text()
        self._restore()
        try:
            self._commit(_number(text))
        except DgsimError as error:
            self._mark(str(error))
            self._session.tell(self.error, "error")
            QToolTip.showText(self.mapToGlobal(self.rect().topLeft()), tooltip(self.error), self)
        else:
            self._mark("")
            self._session.announce()

    def _mark(self, error: str) -> None:
        if error != self.error:
            self.error = error
            self.setToolTip(tooltip(error or self._doc))
            self.setStyleSheet(f"QLineEdit {{ border: 1px solid {theme.LEVELS['error']}; }}" if error else "")


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e9:
        raise DgsimError(f"'{text}' cannot be used here; type a number, of less than a billion.")
    return number
