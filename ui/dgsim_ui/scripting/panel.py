"""The Script Editor's panel."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from dgsim.base.files import atomic_path
from dgsim_ui import theme
from dgsim_ui.menus.files import choose_file
from dgsim_ui.menus.waiting import busy
from dgsim_ui.scripting.code_input import CodeInput
from dgsim_ui.scripting.history import History
from dgsim_ui.scripting.interpreter import Interpreter
from dgsim_ui.scripting.log import Log
from dgsim_ui.scripting.mel_running import run_mel
from dgsim_ui.window import Editor

_INPUTS = {"Python": "scripting/input", "MEL": "scripting/mel"}  # where each language's text is kept
_LANGUAGE = "scripting/language"


def choose_and_save(editor: Editor) -> None:
    """Every edit of this sitting, as a script that makes the scene again."""

    def save(path: Path) -> None:
        with atomic_path(path) as scratch:
            scratch.write_text("\n".join(editor.session.script) + "\n", encoding="utf-8")
        editor.session.tell(f"Saved {path}.")

    choose_file(editor, "Save Script", "Python (*.py)", save, is_written=True)


class ScriptEditor(QWidget):
    def __init__(self, editor: Editor, log: Log) -> None:
        super().__init__()
        self._editor, self._log = editor, log
        self.interpreter = Interpreter(editor.session)
        self.history, self.input = History(log), CodeInput()
        self.language = QComboBox(toolTip="The language of the input. Each keeps its own text.")
        self.language.addItems(list(_INPUTS))
        self.language.setCurrentText(str(editor.settings.value(_LANGUAGE, "Python")))
        self._show_input()
        self.language.currentTextChanged.connect(self._switch_language)
        self.input.run_requested.connect(self.run)
        editor.closed.connect(self._keep_input)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(12)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        for half, share in ((self.history, 3), (self.input, 2)):
            half.setFont(font)
            half.setMinimumHeight(34 * share)
            splitter.addWidget(half)
            splitter.setStretchFactor(splitter.count() - 1, share)
        self.history.setStyleSheet(f"QPlainTextEdit {{ background: {theme.WINDOW}; }}")

        self.run_button = QToolButton(text="Run", toolTip="The selection, or else all (Ctrl+Enter)")
        self.save_button = QToolButton(text="Save Script…", toolTip="Every edit so far, as Python")
        self.clear_button = QToolButton(text="Clear History", toolTip="Save Script still has it all")
        self.run_button.clicked.connect(self.run)
        self.save_button.clicked.connect(lambda: choose_and_save(editor))
        self.clear_button.clicked.connect(self.history.wipe)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 4, 0)
        row.setSpacing(4)
        row.addWidget(splitter, 1)
        row.addLayout(buttons := QVBoxLayout())
        buttons.setContentsMargins(0, 4, 0, 4)
        for button in (self.save_button, self.clear_button, self.language, self.run_button):
            button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            buttons.addWidget(button)
        buttons.insertStretch(2)
        self.setFocusProxy(self.input)

    def sizeHint(self) -> QSize:
        return QSize(600, 220)

    def _keep_input(self) -> None:
        self._editor.settings.setValue(_INPUTS[self.input.language], self.input.toPlainText())

    def _show_input(self) -> None:
        self.input.set_language(self.language.currentText())
        self.input.setPlainText(str(self._editor.settings.value(_INPUTS[self.input.language], "")))

    def _switch_language(self, language: str) -> None:
        self._keep_input()
        self._editor.settings.setValue(_LANGUAGE, language)
        self._show_input()
        self.input.setFocus()

    def run(self) -> None:
        """As in Maya, the input is cleared if all of it ran well."""
        source, first_line = self.input.to_run()
        self._keep_input()
        with busy(self._editor):
            if self.input.language == "MEL":
                outcome = run_mel(self._editor.session, source, first_line)
            else:
                outcome = self.interpreter.run(source, first_line)
        if outcome.output:
            self._log.add("output", outcome.output)
        if outcome.error:
            self._editor.session.tell(outcome.error, "error")
        elif not self.input.textCursor().hasSelection():
            self.input.selectAll()
            self.input.textCursor().removeSelectedText()  # unlike clear(), this can be undone
        self.input.mark_line(outcome.line)
        self.history.catch_up()
        self.history.verticalScrollBar().setValue(self.history.verticalScrollBar().maximum())
