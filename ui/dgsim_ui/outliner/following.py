"""The base of a panel that follows the scene while it can be seen."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QToolBar, QVBoxLayout, QWidget

from dgsim.graph import Node, Plug, Selected
from dgsim_ui.messages import tooltip
from dgsim_ui.outliner.faults import find_faults
from dgsim_ui.outliner.kinds import icon
from dgsim_ui.session import Changes
from dgsim_ui.window import Editor

ANYTHING: Any = object  # in a signal: Qt hands it on untouched, and a slot may say what it is
_SETTLING, _WHILE_PLAYING = 60, 1000  # ms
_EDITS = ("node", "connection", "attributes", "settings", "flags")


class FollowingPanel(QWidget):
    """Structure and selection follow at once. What needs a compute follows a moment later."""

    def __init__(self, editor: Editor, title: str) -> None:
        super().__init__()
        self.editor, self.session = editor, editor.session
        self.faults: dict[Node, str] = {}
        self.bar = QToolBar(self, iconSize=QSize(16, 16))
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        self.column.addWidget(self.bar)
        dock = editor.findChild(QDockWidget, title)
        assert dock
        self._dock, self._is_behind = dock, False
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self.settle)
        dock.visibilityChanged.connect(self._catch_up)
        self.session.changed.connect(self._hear)
        editor.player.reached.connect(self.settle_soon)
        editor.player.playing_changed.connect(self._hear_playing)

    def show_structure(self) -> None:
        raise NotImplementedError

    def show_selection(self) -> None:
        raise NotImplementedError

    def show_results(self) -> None:
        """Whatever comes of computing, `faults` included."""
        raise NotImplementedError

    def shows_value_of(self, plug: Plug) -> bool:
        """Whether setting it may change what `show_structure` shows."""
        return False

    def add_tool(self, text: str, icon_name: str, tip: str) -> QAction:
        action = self.bar.addAction(icon(icon_name), text) if icon_name else self.bar.addAction(text)
        action.setToolTip(tooltip(tip))
        return action

    def selected_nodes(self) -> list[Node]:
        return [item.node for item in self.session.graph.selection if item.vertices is None]

    def select(self, nodes: list[Node]) -> None:
        """In place of the selection. What changes nothing is not echoed."""
        if self.session.graph.selection == tuple(map(Selected, nodes)):
            return
        if nodes:
            self.session.attempt("select", nodes)
        else:
            self.session.attempt("select", clear=True)

    def refresh(self) -> None:
        self._is_behind = False
        self.show_structure()
        self.show_selection()
        self.settle_soon()

    def settle_soon(self) -> None:
        if not self._later.isActive() and self._is_seen():
            self._later.start(_WHILE_PLAYING if self.editor.player.is_playing else _SETTLING)

    def settle(self) -> None:
        self._later.stop()
        self.session.announce()  # so that no row stands for a node that has gone
        if self._is_seen():
            if not self.editor.player.is_playing:
                self.faults = find_faults(self.session)
            self.show_results()

    def _is_seen(self) -> bool:
        # Qt keeps a dock that is behind another's tab visible, and moves it out of the window.
        dock = self._dock
        return dock.isVisible() and (dock.isFloating() or dock.geometry().right() >= 0)

    def _catch_up(self, is_visible: bool) -> None:
        if is_visible and self._is_behind:
            self.refresh()
        if is_visible:
            self._later.start(_SETTLING)

    def _hear_playing(self, _is_playing: bool) -> None:
        self._later.stop()
        self.settle_soon()

    def _hear(self, changes: Changes) -> None:
        if not self._is_seen():
            self._is_behind = True
            return
        sets = (event.subject for event in changes.events if event.kind == "set")
        if changes.any_of(*_EDITS) or any(isinstance(it, Plug) and self.shows_value_of(it) for it in sets):
            self.refresh()
        elif changes.any_of("selection"):
            self.show_selection()
        self.settle_soon()


def is_adding(modifiers: Qt.KeyboardModifier) -> bool:
    return bool(modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier))
