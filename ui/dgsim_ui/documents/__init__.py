from __future__ import annotations

from pathlib import Path

from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    pass


def welcome(editor: Editor, scene: Path | None) -> None:
    """Once the window is up: open `scene`, or offer recovery, or on a first start the gallery."""
