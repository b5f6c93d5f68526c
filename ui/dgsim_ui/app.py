"""Putting the editor together, and running it."""

from __future__ import annotations

import contextlib
import gc
import importlib
import sys
import threading
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from dgsim import DgsimError
from dgsim_ui import (
    attributes,
    checking,
    documents,
    lists,
    menus,
    node_graph,
    outliner,
    playblast,
    plots,
    scripting,
    status,
    theme,
    timeline,
    tools,
    viewport,
)
from dgsim_ui.driver import shared_worker
from dgsim_ui.window import Editor

_SHOWING_SECONDS = 0.5  # a window that starts minimised is never painted
_WARM_UP_MS = 200
_LATE_MODULES = ("scipy.sparse.csgraph", "scipy.spatial", "dgsim_ui.plots.panel", "dgsim_ui.lists.panel")
# In the order of their menu items and tabs.
_PARTS = (
    documents,
    menus,
    viewport,
    outliner,
    lists,
    attributes,
    tools,
    timeline,
    scripting,
    plots,
    node_graph,
    playblast,
    checking,
    status,
)


def build_editor(settings: QSettings) -> Editor:
    editor = Editor(settings)
    for part in _PARTS:
        part.install(editor)
    editor.restore_layout()
    return editor


def show_window(editor: Editor) -> None:
    """Returns once it is painted. The viewport's canvas, which is slow to load, is still to be opened."""
    editor.show()
    deadline = time.monotonic() + _SHOWING_SECONDS
    while not editor.windowHandle().isExposed() and time.monotonic() < deadline:
        QApplication.processEvents()
    QApplication.processEvents()


def warm_up(editor: Editor) -> None:
    """Once the window is up, do a little at a time what would otherwise delay a first use."""
    timer = QTimer(editor, interval=_WARM_UP_MS)
    loading = threading.Thread(target=_load_modules, daemon=True)

    def go_on() -> None:
        if loading.ident is None:
            loading.start()
            editor.player.warm_up()
        elif not (loading.is_alive() or editor.player.is_playing or editor.fill_a_dock()):
            timer.stop()
            gc.freeze()  # or each full collection would walk through all of Qt, for a tenth of a second

    timer.timeout.connect(go_on)
    timer.start()


def _load_modules() -> None:
    for name in _LATE_MODULES:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)


def main(scene: Path | None = None, **reading: list[str]) -> int:
    """What `dgsim edit` runs."""
    application = QApplication(sys.argv[:1])
    theme.apply(application)
    editor = build_editor(QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "dgsim", "editor"))
    sys.excepthook = lambda _kind, error, _trace: _survive(editor, error)
    pulse = QTimer(editor, interval=300)
    pulse.timeout.connect(lambda: None)  # Python hears of Ctrl-C only when some of its code runs
    pulse.start()
    show_window(editor)
    viewport.of(editor).open_canvas()
    if not editor.isVisible():  # closed already
        return 0
    QTimer.singleShot(0, editor, lambda: documents.welcome(editor, scene, **reading))
    warm_up(editor)
    try:
        return application.exec()
    finally:
        shared_worker().interrupt()


def _survive(editor: Editor, error: BaseException) -> None:
    """A fault of the editor's own must not cost the artist the scene."""
    if isinstance(error, KeyboardInterrupt):
        editor.close()
    elif isinstance(error, DgsimError):
        editor.session.tell(str(error), "error")
    else:
        traceback.print_exception(error)
        editor.session.tell(f"The editor has a fault: {error!r}. The scene can still be saved.", "error")
