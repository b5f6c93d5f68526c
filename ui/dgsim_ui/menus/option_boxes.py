"""Maya's option box: the small square beside a menu item, which opens its options."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu

from dgsim_ui import theme

_WIDTH = 24


class OptionBox(QAbstractButton):
    def __init__(self, menu: QMenu, action: QAction, open_options: Callable[[], object]) -> None:
        super().__init__(menu)
        self._menu, self._action, self._open_options = menu, action, open_options
        self.setToolTip("Options")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._open)
        menu.setContentsMargins(0, 0, _WIDTH, 0)
        menu.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            row = self._menu.actionGeometry(self._action)
            self.setGeometry(self._menu.width() - _WIDTH - 1, row.top(), _WIDTH, row.height())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        if self.underMouse():
            painter.fillRect(self.rect(), QColor(theme.ACCENT))
        painter.setPen(QColor(theme.TEXT if self.underMouse() else theme.DIM_TEXT))
        painter.drawRect(QRectF(self.width() // 2 - 4, self.height() // 2 - 4, 8, 8))

    def _open(self) -> None:
        while popup := QApplication.activePopupWidget():
            popup.close()
        self._menu.close()
        self._open_options()
