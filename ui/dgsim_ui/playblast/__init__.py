"""Recording the shot as a movie or as pictures."""

from __future__ import annotations

from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    def ask() -> None:
        from dgsim_ui.playblast.dialog import PlayblastDialog

        editor.player.stop()
        PlayblastDialog(editor).open()

    editor.add_action("File/Playblast", ask)
