"""The lower half of the Script Editor."""

from __future__ import annotations

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from dgsim_ui import theme
from dgsim_ui.scripting.highlighting import Highlighter

_INDENT = "    "
_INVITATIONS = {"Python": "Python, with cmds and dgsim", "MEL": "MEL"}
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class CodeInput(QPlainTextEdit):
    run_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._highlighter = Highlighter(self.document())
        self.textChanged.connect(lambda: self.mark_line(None))
        self.set_language("Python")

    def set_language(self, language: str) -> None:
        self.language = language
        self._highlighter.set_language(language)
        self.setPlaceholderText(f"{_INVITATIONS[language]}. Ctrl+Enter runs the selection, or else all.")

    def to_run(self) -> tuple[str, int]:
        """The selection or else all, and the number of its first line."""
        cursor = self.textCursor()
        if not cursor.hasSelection():
            return self.toPlainText(), 1
        block = self.document().findBlock(cursor.selectionStart())
        before = block.text()[: cursor.selectionStart() - block.position()]
        return (
            before if before.isspace() else ""
        ) + cursor.selection().toPlainText(), block.blockNumber() + 1

    def mark_line(self, number: int | None) -> None:
        """As the one that failed."""
        marks = []
        if number and (block := self.document().findBlockByNumber(number - 1)).isValid():
            mark, colour = QTextEdit.ExtraSelection(), QColor(theme.LEVELS["error"])
            colour.setAlpha(50)
            mark.cursor = QTextCursor(block)
            mark.format.setBackground(colour)
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() in _ENTER
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor = self.textCursor()
        if event.key() in _ENTER and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.run_requested.emit()
        elif event.key() in _ENTER:
            line = cursor.block().text()[: cursor.positionInBlock()]
            opens_block = line.rstrip().endswith("{" if self.language == "MEL" else ":")
            indent = line[: len(line) - len(line.lstrip())] + _INDENT * opens_block
            self.insertPlainText(f"\n{indent}")
            self.ensureCursorVisible()
        elif event.key() == Qt.Key.Key_Tab and not cursor.hasSelection():
            self.insertPlainText(_INDENT)
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._shift_lines(is_deeper=event.key() == Qt.Key.Key_Tab)
        else:
            super().keyPressEvent(event)

    def _shift_lines(self, *, is_deeper: bool) -> None:
        cursor = self.textCursor()
        start = cursor.selectionStart()
        first, last = (self.document().findBlock(at) for at in (start, max(start, cursor.selectionEnd() - 1)))
        cursor.beginEditBlock()
        for number in range(first.blockNumber(), last.blockNumber() + 1):
            line = QTextCursor(block := self.document().findBlockByNumber(number))
            if is_deeper:
                line.insertText(_INDENT)
            else:
                for _ in range(min(len(block.text()) - len(block.text().lstrip()), len(_INDENT))):
                    line.deleteChar()
        cursor.endEditBlock()
