"""The time slider along the bottom of the window, and the Time menu."""

from __future__ import annotations

from PySide6.QtCore import Qt

from dgsim_ui.timeline.bar import TimeBar
from dgsim_ui.timeline.menu import add_time_menu
from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    """Add the Time menu, and the tool bar named "Timeline" whose buttons are its items."""
    add_time_menu(editor)
    editor.addToolBar(Qt.ToolBarArea.BottomToolBarArea, TimeBar(editor))
