"""Files that are dropped on the window."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent

from dgsim import DgsimError
from dgsim.scene import EXTENSION, MAYA_EXTENSIONS
from dgsim_ui.menus.importing import ImportDialog
from dgsim_ui.window import Editor

_DRAGS = (QEvent.Type.DragEnter, QEvent.Type.DragMove, QEvent.Type.Drop)


class DropTarget(QObject):
    """Gives `use` the local files of a drop that it `wants`."""

    def __init__(
        self, editor: Editor, wants: Callable[[list[Path]], bool], use: Callable[[list[Path]], object]
    ) -> None:
        super().__init__(editor)
        self._editor, self._wants, self._use = editor, wants, use
        editor.setAcceptDrops(True)
        editor.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _DRAGS or not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not (paths and self._wants(paths)):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete the file
        event.accept()
        if event.type() == QEvent.Type.Drop:
            QTimer.singleShot(0, self, lambda: self._dropped(paths))  # the source waits until this returns
        return True

    def _dropped(self, paths: list[Path]) -> None:
        with self._editor.session.telling_errors():
            self._use(paths)


def scenes_among(paths: list[Path]) -> list[Path]:
    return [path for path in paths if path.suffix.lower() in (EXTENSION, *MAYA_EXTENSIONS)]


def import_files(editor: Editor, paths: list[Path]) -> None:
    """One dialog after another. A point cache goes with the only mesh, or with the one of its name."""
    caches = [path for path in paths if path.suffix.lower() in (".pc2", ".mdd", ".xml", ".mc", ".mcx")]
    meshes = [path for path in paths if path not in caches]
    pairs = {mesh: next((cache for cache in caches if cache.stem == mesh.stem), None) for mesh in meshes}
    if len(meshes) == len(caches) == 1:
        pairs = {meshes[0]: caches[0]}
    elif not meshes:
        if not (dialogs := editor.findChildren(ImportDialog)):
            raise DgsimError(f"{caches[0].name} holds only motion; drop it together with its mesh.")
        dialogs[-1].show_values({"cache": caches[0]})
    elif spare := [cache.name for cache in caches if cache not in pairs.values()]:
        editor.session.tell(f"Choose {', '.join(spare)} as the point cache of its mesh.", "warning")

    def open_next() -> None:
        if pairs:
            mesh = next(iter(pairs))
            dialog = ImportDialog(editor, mesh, pairs.pop(mesh))
            dialog.finished.connect(open_next)
            dialog.show()

    open_next()
