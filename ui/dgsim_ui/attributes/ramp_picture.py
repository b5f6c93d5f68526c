"""The curve that a ramp attribute's entries draw."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from dgsim.graph import Attribute
from dgsim.nodes.nucleus import falloff
from dgsim_ui import theme

_MARGIN = 10


def is_ramp(attribute: Attribute) -> bool:
    endings = [child.name.rpartition("_")[2] for child in attribute.children]
    return endings == ["Position", "FloatValue", "Interp"]


class RampPicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(64)
        self.entries: dict[int, falloff.Entry] = {}

    def present(self, entries: dict[int, falloff.Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.update()
        self.setVisible(bool(entries))

    def paintEvent(self, event: QPaintEvent) -> None:
        values = falloff.sampled(self.entries)
        low, high = min(values.min(), 0), max(values.max(), 1)
        area = self.rect().adjusted(_MARGIN + 4, _MARGIN, -_MARGIN - 4, -_MARGIN)

        def place(position: float, value: float) -> QPointF:
            height = (value - low) / (high - low) * area.height()
            return QPointF(area.left() + position * area.width(), area.bottom() - height)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.fillRect(self.rect().adjusted(6, 2, -6, -2), QColor(theme.FIELD))
            painter.setPen(QPen(QColor(theme.ACCENT), 1.5))
            painter.drawPolyline(list(map(place, np.linspace(0, 1, len(values)), values)))
            painter.setBrush(QColor(theme.TEXT))
            for position, value, _ in self.entries.values():
                painter.drawEllipse(place(position, value), 3, 3)
