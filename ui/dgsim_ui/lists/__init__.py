"""Each nucleus's bodies with their fabric, pins, forces, constraints and maps, as lists to edit."""

from PySide6.QtWidgets import QWidget

from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    def build() -> QWidget:
        from dgsim_ui.lists.panel import Lists

        return Lists(editor)

    editor.add_dock("Lists", build, "left")
