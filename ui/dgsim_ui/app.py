"""Putting the editor together, and running it."""

from __future__ import annotations

import sys
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from dgsim_ui import (
    attributes,
    checking,
    documents,
    lists,
    menus,
    node_graph,
    outliner,
    playblast,
    plots,
    scripting,
    theme,
    timeline,
    tools,
    viewport,
)
from dgsim_ui.window import Editor

# In the order of their menu items and tabs.
_PARTS = (
    documents,
    menus,
    viewport,
    tools,
    outliner,
    lists,
    attributes,
    timeline,
    scripting,
    plots,
    node_graph,
    playblast,
    checking,
)


def build_editor(settings: QSettings) -> Editor:
    editor = Editor(settings)
    for part in _PARTS:
        part.install(editor)
    editor.restore_layout()
    return editor


def main(scene: Path | None = None) -> int:
    """What `dgsim edit` runs."""
    application = QApplication(sys.argv[:1])
    theme.apply(application)
    editor = build_editor(QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "dgsim", "editor"))
    editor.show()
    documents.welcome(editor, scene)
    return application.exec()
