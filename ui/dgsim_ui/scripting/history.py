"""The upper half of the Script Editor."""

from __future__ import annotations

from PySide6.QtCore import QMimeData, QTimer
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from dgsim_ui.scripting.highlighting import Highlighter
from dgsim_ui.scripting.log import Log

_LONGEST, _MOST_AT_ONCE, _MOST_SHOWN = 240, 500, 5000


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]} … {len(text) - _LONGEST:,} more characters"


class History(QPlainTextEdit):
    """A painted map makes a line of thousands of numbers. It is cut short here, and copied whole."""

    def __init__(self, log: Log) -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setMaximumBlockCount(_MOST_SHOWN)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setPlaceholderText("Every edit is echoed here as Python.")
        self._log, self._taken = log, 0
        self._whole: list[str] = []  # ends with the last block
        self._highlighter = Highlighter(self.document())
        self._updater = QTimer(self, singleShot=True, interval=0)
        self._updater.timeout.connect(self.catch_up)
        log.grew.connect(self._schedule)

    def _schedule(self) -> None:
        if self.isVisible():
            self._updater.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        start = max(self._taken, len(self._log.lines) - _MOST_SHOWN)
        lines = [line.text for line in self._log.lines[start : start + _MOST_AT_ONCE]]
        self._taken = start + len(lines)
        if lines:
            self._whole = [*self._whole, *lines][-_MOST_SHOWN:]
            self.appendPlainText("\n".join(map(_shortened, lines)))
            self.horizontalScrollBar().setValue(0)
            self._schedule()

    def wipe(self) -> None:
        """The session's script keeps all."""
        self._taken, self._whole = len(self._log.lines), []
        self.clear()

    def createMimeDataFromSelection(self) -> QMimeData:
        cursor, parts = self.textCursor(), []
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        block = self.document().findBlock(start)
        while block.isValid() and block.position() <= end and self._whole:
            piece = QTextCursor(block)
            piece.setPosition(max(start, block.position()))
            piece.setPosition(
                min(end, block.position() + block.length() - 1), QTextCursor.MoveMode.KeepAnchor
            )
            whole, first = (
                self._whole[block.blockNumber() - self.blockCount()],
                max(start - block.position(), 0),
            )
            is_cut = len(whole) > _LONGEST and end - block.position() > _LONGEST
            parts.append(whole[min(first, _LONGEST) :] if is_cut else piece.selectedText())
            block = block.next()
        self._copied = QMimeData()  # Qt takes it, but Python must not free it first
        self._copied.setText("\n".join(parts))
        return self._copied
