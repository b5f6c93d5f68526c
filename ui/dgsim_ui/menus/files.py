"""Choosing a file, without blocking, from the folder that was used last."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from dgsim_ui.window import Editor

_FOLDER = "files/folder"


def choose_file(
    editor: Editor,
    title: str,
    files: str,
    then: Callable[[Path], object],
    *,
    is_written: bool = False,
    start: str = "",
    parent: QWidget | None = None,
) -> QFileDialog:
    """`files` is a filter such as "Scenes (*.dgs)". A `DgsimError` from `then` is told."""
    dialog = QFileDialog(parent or editor, title, str(editor.settings.value(_FOLDER, "")), files)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if is_written:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

        def follow_filter(chosen: str) -> None:
            dialog.setDefaultSuffix(re.findall(r"\*\.(\w+)", chosen)[0])

        follow_filter(files)
        dialog.filterSelected.connect(follow_filter)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    if start:
        dialog.selectFile(start)

    def use() -> None:
        path = Path(dialog.selectedFiles()[0])
        editor.settings.setValue(_FOLDER, str(path.parent))
        with editor.session.telling_errors():
            then(path)

    dialog.accepted.connect(use)
    dialog.open()
    return dialog
