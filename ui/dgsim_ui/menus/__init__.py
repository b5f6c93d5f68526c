"""A menu item for every command, and importing and exporting geometry."""

from __future__ import annotations

from dgsim_ui.menus import table
from dgsim_ui.menus.commands import Commands
from dgsim_ui.menus.dropping import DropTarget, import_files, scenes_among
from dgsim_ui.menus.exporting import ExportDialog, VolumeDialog
from dgsim_ui.menus.files import choose_file
from dgsim_ui.menus.importing import GEOMETRY_FILES
from dgsim_ui.menus.registered import constraint_items
from dgsim_ui.menus.typing_guard import TypingGuard
from dgsim_ui.window import Editor


def install(editor: Editor) -> None:
    commands = Commands(editor)
    editor.add_action("Edit/Undo", lambda: editor.session.run("undo"), "Ctrl+Z; Z")
    editor.add_action("Edit/Redo", lambda: editor.session.run("redo"), "Ctrl+Y; Shift+Z; Ctrl+Shift+Z")
    editor.add_action("Edit/Repeat", commands.repeat, "G")
    editor.menu("Edit").addSeparator()
    commands.list_forces()
    editor.menu("Forces").aboutToShow.connect(commands.list_forces)
    commands.add([*table.ITEMS, *constraint_items()])
    TypingGuard(editor)
    _add_exchange(editor)


def _add_exchange(editor: Editor) -> None:
    def choose_import() -> None:
        choose_file(editor, "Import", GEOMETRY_FILES, lambda path: import_files(editor, [path]))

    editor.add_action("File/Import", choose_import, "Ctrl+I").setText("Import…")
    editor.add_action("File/Export", lambda: ExportDialog(editor).show()).setText("Export…")
    editor.add_action("File/Export Volumes", lambda: VolumeDialog(editor).show()).setText("Export Volumes…")
    DropTarget(editor, lambda paths: not scenes_among(paths), lambda paths: import_files(editor, paths))


def commands_of(editor: Editor) -> Commands:
    commands = editor.findChild(Commands)
    assert commands
    return commands
