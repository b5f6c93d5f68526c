"""The playback range, as a bar within the animation's range."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dgsim_ui import theme
from dgsim_ui.messages import tooltip
from dgsim_ui.session import Session

_GRIP = 12


class RangeSlider(QWidget):
    """The grips lie outside the range, so that both can be reached however short it is."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._gesture = session, session.gesture()
        self._grabbed = ""  # "first", "last" or "both"
        self._pressed_at = 0.0
        self._before = self._range
        self.setObjectName("rangeSlider")
        self.setToolTip(
            tooltip("The playback range. Drag it or its ends; double-click for the whole animation.")
        )
        self.setFixedHeight(16)
        self.setMinimumWidth(80)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def x_of(self, frame: float) -> float:
        return _GRIP + (frame - self._session.graph.settings.animation_start) * self._scale

    @property
    def _range(self) -> tuple[float, float]:
        return self._session.graph.settings.min_time, self._session.graph.settings.max_time

    @property
    def _scale(self) -> float:
        settings = self._session.graph.settings
        return (self.width() - 2 * _GRIP) / max(settings.animation_end - settings.animation_start, 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, (left, right) = event.position().x(), map(self.x_of, self._range)
        if event.button() == Qt.MouseButton.LeftButton and left - _GRIP <= x <= right + _GRIP:
            self._grabbed = "first" if x <= left else "last" if x >= right else "both"
            self._pressed_at, self._before = x, self._range

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._grabbed:
            return
        settings, (first, last) = self._session.graph.settings, self._before
        least = first - last if self._grabbed == "last" else settings.animation_start - first
        most = last - first if self._grabbed == "first" else settings.animation_end - last
        shift = min(max(round((event.position().x() - self._pressed_at) / self._scale), least), most)
        first, last = first + shift * (self._grabbed != "last"), last + shift * (self._grabbed != "first")
        if (first, last) != self._range:
            with self._session.telling_errors():
                self._gesture.update(lambda: self._set_range(first, last))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grabbed = ""
            self._gesture.finish()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        settings = self._session.graph.settings
        self._set_range(settings.animation_start, settings.animation_end)

    def _set_range(self, first: float, last: float) -> None:
        self._session.run("playbackOptions", minTime=first, maxTime=last)

    def paintEvent(self, event: QPaintEvent) -> None:
        (first, last), height, font = self._range, self.height(), self.font()
        left, right = self.x_of(first), self.x_of(last)
        font.setPixelSize(10)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.FIELD))
            painter.fillRect(QRectF(left, 2, right - left, height - 4), QColor(theme.RAISED))
            for x in (left - _GRIP + 2, right):
                painter.fillRect(QRectF(x, 2, _GRIP - 2, height - 4), QColor(theme.DIM_TEXT))
            inside = QRectF(left + 4, 0, right - left - 8, height)
            painter.setFont(font)
            painter.setPen(QColor(theme.TEXT))
            if inside.width() > painter.fontMetrics().horizontalAdvance(f"{first:g}  {last:g}"):
                for frame, side in ((first, Qt.AlignmentFlag.AlignLeft), (last, Qt.AlignmentFlag.AlignRight)):
                    painter.drawText(inside, side | Qt.AlignmentFlag.AlignVCenter, f"{frame:g}")
