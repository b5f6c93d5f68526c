"""Opening and saving scenes, autosave and recovery, and the gallery of examples."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QTimer

from dgsim_ui.documents.autosave import Autosave
from dgsim_ui.documents.document import Document
from dgsim_ui.documents.gallery import Gallery
from dgsim_ui.documents.recovery import Recovery
from dgsim_ui.menus.dropping import DropTarget, scenes_among
from dgsim_ui.window import Editor

_HAS_STARTED = "welcome/shown"


def install(editor: Editor) -> None:
    document, menu = Document(editor), editor.menu("File")
    Autosave(editor)

    def recover() -> None:
        if not _recovery(editor).offer():
            editor.session.tell("There is no unsaved work to recover.")

    editor.add_action("File/New", document.new, "Ctrl+N")
    editor.add_action("File/Open", document.choose_and_open, "Ctrl+O").setText("Open…")
    editor.menu("File/Open Recent").aboutToShow.connect(document.recent.fill_menu)
    editor.add_action("File/Recover", recover).setText("Recover…")
    menu.addSeparator()
    editor.add_action("File/Save", document.save, "Ctrl+S")
    editor.add_action("File/Save As", document.save_as, "Ctrl+Shift+S").setText("Save As…")
    menu.addSeparator()
    editor.add_action("File/Import Scene", document.choose_and_import).setText("Import Scene…")
    editor.add_action("Help/Examples", lambda: Gallery(editor, document.open_example).show())
    DropTarget(editor, lambda paths: bool(scenes_among(paths)), lambda p: document.open(scenes_among(p)[0]))

    def add_quit() -> None:
        menu.addSeparator()
        editor.add_action("File/Quit", editor.close, "Ctrl+Q")

    QTimer.singleShot(0, editor, add_quit)  # below what the other parts add


def welcome(editor: Editor, scene: Path | None, **reading: list[str]) -> None:
    """Once the window is up: open `scene`, or offer recovery, or on a first start the gallery."""
    is_first = not editor.settings.contains(_HAS_STARTED)
    if scene:
        with editor.session.telling_errors():
            document_of(editor).open(scene, **reading)
        _recovery(editor).offer(only_for=scene.absolute())
    elif not _recovery(editor).offer() and is_first:
        editor.settings.setValue(_HAS_STARTED, True)
        editor.action("Help/Examples").trigger()


def document_of(editor: Editor) -> Document:
    document = editor.findChild(Document)
    assert document
    return document


def autosave_of(editor: Editor) -> Autosave:
    autosave = editor.findChild(Autosave)
    assert autosave
    return autosave


def _recovery(editor: Editor) -> Recovery:
    return Recovery(editor, document_of(editor), autosave_of(editor))
