"""A slider over a number's soft range."""

from __future__ import annotations

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from dgsim.graph.numbers import Number
from dgsim_ui import theme
from dgsim_ui.attributes.controls import Drag, Owner, adopt
from dgsim_ui.attributes.subject import Shown

_RADIUS = 5
_LESS_THAN_A_PIXEL = 0.005  # of the range
_SHORTEST = 1e-12


def soft_range(attribute: Number) -> tuple[float, float] | None:
    """None for a number with no bound at all. A missing end is judged from the default."""
    low = attribute.min if attribute.soft_min is None else attribute.soft_min
    high = attribute.max if attribute.soft_max is None else attribute.soft_max
    reach = 10.0 ** math.ceil(math.log10(2 * abs(attribute.default))) if attribute.default else 1.0
    if low is None:
        return None if high is None else (0 if high > 0 else high - reach, high)
    high = max(reach, low + reach / 2) if high is None else high
    return (low, high) if low < high else None


class Slider(QWidget):
    """Its range grows for a value beyond it, as in Maya, and shrinks for one too small to show."""

    def __init__(self, owner: Owner, name: str, attribute: Number, usual: tuple[float, float]) -> None:
        super().__init__()
        adopt(self, name)
        self.setMinimumWidth(30)
        self._attribute, self._usual, self._drag = attribute, usual, Drag(owner, name)
        self.range, self.shown = usual, Shown()

    def present(self, shown: Shown) -> None:
        if not self._drag.is_on and shown.value is not None:
            low, high = self._usual
            if shown.value > high:
                high = self._attribute.clamped(2 * shown.value - low)
            elif shown.value < low:
                low = self._attribute.clamped(2 * shown.value - high)
            elif 0 < shown.value - low < (high - low) * _LESS_THAN_A_PIXEL:
                high = min(high, 10.0 ** math.ceil(math.log10(2 * (shown.value - low))) + low)
            self.range = (low, high) if _SHORTEST < high - low < math.inf else self._usual
        if shown != self.shown:
            self.shown = shown
            self.update()

    def x_of(self, value: float) -> float:
        low, high = self.range
        return _RADIUS + 1 + (self.width() - 2 * _RADIUS - 2) * min(max((value - low) / (high - low), 0), 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        (low, high), y = self.range, self.height() / 2
        is_live = self.isEnabled() and self.shown.is_editable
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def draw_bar(start: float, end: float, colour: str) -> None:
                painter.setPen(QPen(QColor(colour), 3, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(self.x_of(start), y), QPointF(self.x_of(end), y))

            draw_bar(low, high, theme.FIELD if is_live else theme.WINDOW)
            if (value := self.shown.value) is not None:
                draw_bar(0, value, theme.ACCENT if is_live else theme.RAISED)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.TEXT if is_live else theme.LOCKED))
                painter.drawEllipse(QPointF(self.x_of(value), y), _RADIUS - 0.5, _RADIUS - 0.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.shown.is_editable:
            return event.ignore()
        self.setFocus()  # for Escape
        self._drag.begin()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag.is_on:
            low, high = self.range
            share = (event.position().x() - self.x_of(low)) / (self.x_of(high) - self.x_of(low))
            digits = 3 - math.ceil(math.log10(high - low))  # finer than a pixel, and still a round number
            self._drag.move_to(min(max(round(low + share * (high - low), digits), low), high))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag.end()
            self.clearFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._drag.is_on:
            self._drag.end(keeps=False)
        else:
            event.ignore()

    def hideEvent(self, event: QHideEvent) -> None:
        self._drag.end()
