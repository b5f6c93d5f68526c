"""The Show menu, whose choices last from one run to the next."""

from __future__ import annotations

from typing import cast

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from dgsim_ui.attributes.page import Filter
from dgsim_ui.attributes.wording import Naming


class OptionsMenu(QMenu):
    changed = Signal()
    all_opened = Signal(bool)

    def __init__(self, settings: QSettings, parent: QWidget) -> None:
        super().__init__(parent)
        self._settings = settings
        self._namings = QActionGroup(self)
        for naming in ("nice", "long", "short"):
            action = self._add_switch(f"{naming.title()} Names", naming, naming == "nice")
            action.setData(naming)
            self._namings.addAction(action)
        self.addSeparator()
        # Not remembered: a panel that opened with most attributes missing would puzzle.
        self._only_changed = self._add_switch("Only Changed Values", None)
        self._hides_idle = self._add_switch("Hide Greyed Attributes", "hidesIdle")
        self._shows_inert = self._add_switch("Attributes with No Effect", "showsInert")
        self.addSeparator()
        self.addAction("Expand All", lambda: self.all_opened.emit(True))
        self.addAction("Collapse All", lambda: self.all_opened.emit(False))

    def _add_switch(self, text: str, key: str | None, default: bool = False) -> QAction:
        action = self.addAction(text)
        action.setCheckable(True)
        if key:
            action.setChecked(bool(self._settings.value(f"attributes/{key}", default, bool)))
            action.toggled.connect(lambda is_on: self._settings.setValue(f"attributes/{key}", is_on))
        action.triggered.connect(lambda: self.changed.emit())
        return action

    @property
    def naming(self) -> Naming:
        chosen = self._namings.checkedAction()
        return cast(Naming, chosen.data() if chosen else "nice")

    def filter(self, search: str) -> Filter:
        switches = self._only_changed, self._hides_idle, self._shows_inert
        return Filter(search, *(switch.isChecked() for switch in switches))
