"""The main window: docks that are filled when first seen, menus, and the layout that it remembers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QWidget

from dgsim_ui.messages import menu_text
from dgsim_ui.player import Player
from dgsim_ui.session import Session

_MENUS = "File Edit Create Select nCloth Constraints Forces Smoke Maps Fixes Time Display Windows Help"
_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_AREAS = {"left": _LEFT, "right": _RIGHT, "bottom": Qt.DockWidgetArea.BottomDockWidgetArea}
_LAYOUT_VERSION = 1
_LEAST_OPENING_HEIGHT = 260  # px, of a bottom dock


class Dock(QDockWidget):
    """Builds its panel on first use, so that the window opens quickly."""

    def __init__(self, title: str, build: Callable[[], QWidget], parent: QWidget) -> None:
        super().__init__(title, parent)
        self.setObjectName(title)
        self._build = build
        self.visibilityChanged.connect(self._fill)

    def panel(self) -> Any:
        if self.widget() is None:
            self.setWidget(self._build())
        return self.widget()

    def _fill(self, is_visible: bool) -> None:
        if is_visible:
            self.panel()


class Editor(QMainWindow):
    """Each part of the editor has an `install(editor)`, which adds its docks and menu items."""

    closed = Signal()  # for good: work in other threads and processes must end

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        self.session = Session(self)
        self.player = Player(self.session)
        self.close_guards: list[Callable[[], bool]] = []  # any of them may keep the window open
        self._docks: dict[str, Dock] = {}
        self._actions: dict[str, QAction] = {}
        self._menus = {title: self.menuBar().addMenu(title) for title in _MENUS.split()}
        self.setDockNestingEnabled(True)
        self.setCorner(Qt.Corner.BottomRightCorner, _RIGHT)
        self.resize(1366, 768)

    def menu(self, path: str) -> QMenu:
        """A menu such as "File/Open Recent", made if need be."""
        if path not in self._menus:
            above, _, title = path.rpartition("/")
            self._menus[path] = self.menu(above).addMenu(menu_text(title))
        return self._menus[path]

    def add_action(
        self, path: str, act: Callable[..., object], shortcut: str = "", *, checked: bool | None = None
    ) -> QAction:
        """A menu item such as "File/Save". A `DgsimError` from `act` is told in the status bar.

        With `checked` it is a switch, and `act` is given its new state.
        """
        above, _, title = path.rpartition("/")
        action = self._actions[path] = self.menu(above).addAction(menu_text(title))
        action.setShortcuts(QKeySequence.listFromString(shortcut))
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))

        def trigger() -> None:
            with self.session.telling_errors():
                act(*([] if checked is None else [action.isChecked()]))

        action.triggered.connect(trigger)
        return action

    def action(self, path: str) -> QAction:
        return self._actions[path]

    def add_dock(
        self, title: str, build: Callable[[], QWidget], area: str, *, shortcut: str = "", is_open: bool = True
    ) -> Dock:
        """`area` is left, right or bottom. Docks of one area share it as tabs, with the first in front."""
        dock = Dock(title, build, self)
        first = next((d for d in self._docks.values() if self.dockWidgetArea(d) == _AREAS[area]), None)
        self._docks[title] = dock
        self.addDockWidget(_AREAS[area], dock)
        if first:
            self.tabifyDockWidget(first, dock)
            first.raise_()
        if not is_open:
            dock.hide()
        self.add_action(f"Windows/{title}", lambda: self.show_panel(title), shortcut)
        return dock

    @property
    def panel_titles(self) -> list[str]:
        return list(self._docks)

    def panel(self, title: str) -> Any:
        return self._docks[title].panel()

    def fill_a_dock(self) -> bool:
        """Build one panel ahead of its first use. Returns whether there was one left."""
        dock = next((dock for dock in self._docks.values() if dock.widget() is None), None)
        if dock:
            dock.panel().grab()  # a first painting also loads styles, icons and glyphs
        return dock is not None

    def show_panel(self, title: str) -> Any:
        dock = self._docks[title]
        was_closed, panel = dock.isHidden(), dock.panel()
        dock.show()
        dock.raise_()
        if was_closed and self.dockWidgetArea(dock) == _AREAS["bottom"]:
            QTimer.singleShot(0, dock, lambda: self._make_room(dock))  # once it has been laid out
        return panel

    def _make_room(self, dock: Dock) -> None:
        if dock.height() < _LEAST_OPENING_HEIGHT:
            self.resizeDocks([dock], [_LEAST_OPENING_HEIGHT], Qt.Orientation.Vertical)

    def restore_layout(self) -> None:
        """Once all parts are installed."""
        for area, size in ((_LEFT, 240), (_RIGHT, 400)):
            docks = [dock for dock in self._docks.values() if self.dockWidgetArea(dock) == area]
            self.resizeDocks(docks, [size] * len(docks), Qt.Orientation.Horizontal)
        standard = self.saveState(_LAYOUT_VERSION)
        self.menu("Windows").addSeparator()
        self.add_action("Windows/Reset Layout", lambda: self.restoreState(standard, _LAYOUT_VERSION))
        if self.settings.contains("window/layout"):
            self.restoreGeometry(self.settings.value("window/geometry"))
            self.restoreState(self.settings.value("window/layout"), _LAYOUT_VERSION)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(guard() for guard in self.close_guards):
            event.ignore()
            return
        self.settings.setValue("window/geometry", self.saveGeometry())
        self.settings.setValue("window/layout", self.saveState(_LAYOUT_VERSION))
        self.closed.emit()
        self.player.close()
        self.session.close()
        super().closeEvent(event)
