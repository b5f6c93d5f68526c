"""What the mouse does in the viewport: selecting, moving and painting."""

from __future__ import annotations

from dgsim_ui.tools.actions import add_actions
from dgsim_ui.tools.panel import ToolSettings
from dgsim_ui.tools.toolbox import DOCK, Toolbox
from dgsim_ui.window import Editor

__all__ = ["Toolbox", "install", "of"]


def install(editor: Editor) -> None:
    toolbox = Toolbox(editor)
    add_actions(editor, toolbox)
    editor.add_dock(DOCK, lambda: ToolSettings(editor, toolbox), "right")


def of(editor: Editor) -> Toolbox:
    toolbox = editor.findChild(Toolbox)
    assert toolbox is not None
    return toolbox
