from __future__ import annotations

from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    pass
