"""The view of the scene, in the middle of the window."""

from __future__ import annotations

from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.controls import Controls
from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.pointer import Tool
from dgsim_ui.viewport.view import Viewport
from dgsim_ui.window import Editor

__all__ = ["Camera", "Drawn", "Tool", "Viewport", "install", "of"]


def install(editor: Editor) -> None:
    of(editor)


def of(editor: Editor) -> Viewport:
    """An editor's viewport, which is made on first use."""
    viewport = editor.centralWidget()
    if not isinstance(viewport, Viewport):
        viewport = Viewport(editor)
        editor.setCentralWidget(viewport)
        Controls(editor, viewport)
    return viewport
