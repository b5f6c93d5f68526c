"""A file's objects, each with a check box."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

_MOST_ROWS = 6


class ObjectList(QListWidget):
    """Checking one of several selected rows checks them all."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(self._spread)

    def show_objects(self, paths: Sequence[str], checked: Collection[int]) -> None:
        """The same objects keep their checks."""
        if list(paths) == [self.item(row).text() for row in range(self.count())]:
            return
        self.clear()
        for row, path in enumerate(paths):
            item = QListWidgetItem(path)
            item.setCheckState(Qt.CheckState.Checked if row in checked else Qt.CheckState.Unchecked)
            self.addItem(item)
        self.setFixedHeight(self.sizeHintForRow(0) * min(len(paths), _MOST_ROWS) + 2 * self.frameWidth() + 2)

    def checked(self) -> list[int]:
        return [row for row in range(self.count()) if self.item(row).checkState() == Qt.CheckState.Checked]

    def _spread(self, changed: QListWidgetItem) -> None:
        self.blockSignals(True)
        for item in self.selectedItems() if changed.isSelected() else ():
            item.setCheckState(changed.checkState())
        self.blockSignals(False)
        self.edited.emit()
