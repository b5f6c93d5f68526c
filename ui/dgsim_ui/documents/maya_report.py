"""The report on a Maya scene that has just been read."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout

from dgsim.cmds.current import document
from dgsim_ui.window import Editor

_REPLACING = "To supply a mesh, select it and choose Edit > Replace Mesh."


class MayaReport(QDialog):
    def __init__(self, editor: Editor, name: str, lines: list[str]) -> None:
        super().__init__(editor)
        self.setWindowTitle(f"Report on {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QPlainTextEdit("\n\n".join(lines))
        self.text.setReadOnly(True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.close)
        layout = QVBoxLayout(self)
        layout.addWidget(self.text)
        layout.addWidget(buttons)
        self.resize(640, 400)


def show_report(editor: Editor, path: Path) -> None:
    """In place of any earlier one. It does not block the editor."""
    for old in editor.findChildren(MayaReport):
        old.close()
    report = document().report
    if report and report.path == path.absolute() and (lines := report.lines(_REPLACING)):
        MayaReport(editor, path.name, lines).show()
