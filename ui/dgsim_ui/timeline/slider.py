"""The ruler of frames, with the selection's keys and the bar of simulated frames."""

from __future__ import annotations

import itertools
import math

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from dgsim_ui import theme
from dgsim_ui.messages import tooltip
from dgsim_ui.player import Coverage, Player
from dgsim_ui.session import Changes, Session
from dgsim_ui.timeline.keys import key_times

_HEIGHT, _BAR_HEIGHT, _MARGIN = 34, 4, 4
_RULER_BOTTOM = _HEIGHT - _BAR_HEIGHT
_MOVING_MS = 100  # in play the mark moves this often, which leaves the time to the viewport
_TAG_ROOM = 80  # pixels beside a frame that its number may cover


class TimeSlider(QWidget):
    """As in Maya, a frame is the cell that begins at its tick."""

    marked = Signal(float)  # the frame that is shown as the present one

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self.key_times = key_times(session)
        self._session, self._player = session, player
        self._coverage: Coverage | None = None
        self._ruler: QPixmap | None = None  # all that a change of time leaves alone
        self._resumes_play = False
        self.setObjectName("timeSlider")
        self.setFixedHeight(_HEIGHT)
        self.setMinimumWidth(120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._marked = session.graph.time
        self._mover = QTimer(self, singleShot=True, interval=_MOVING_MS)
        self._mover.timeout.connect(self._move_mark)
        session.changed.connect(self._follow)
        player.playing_changed.connect(self._move_mark)
        player.reached.connect(self._forget_coverage)
        player.simulating_changed.connect(self._forget_coverage)

    def x_of(self, frame: float) -> float:
        """Where a frame's cell begins."""
        return _MARGIN + (frame - self._session.graph.settings.min_time) * self._cell

    def frame_at(self, x: float) -> float:
        settings = self._session.graph.settings
        frame = math.floor(settings.min_time + (x - _MARGIN) / self._cell)
        return min(max(frame, settings.min_time), settings.max_time)

    @property
    def coverage(self) -> Coverage:
        if self._coverage is None:
            self._coverage = self._player.coverage()
        return self._coverage

    @property
    def _cell(self) -> float:
        settings = self._session.graph.settings
        return (self.width() - 2 * _MARGIN) / (settings.max_time - settings.min_time + 1)

    def _follow(self, changes: Changes) -> None:
        if changes.any_of("set", "connection", "node", "selection", "settings"):
            self.key_times, self._ruler, self._coverage = key_times(self._session), None, None
        if not changes.is_only_time:
            self.update()
        if not (changes.is_only_time and self._player.is_playing):
            self._move_mark()
        elif not self._mover.isActive():
            self._mover.start()

    def _move_mark(self) -> None:
        before, self._marked = self._marked, self._session.graph.time
        for time in (before, self._marked):
            self.update(self._cells(time, time, 0, _HEIGHT).toRect().adjusted(-_TAG_ROOM, 0, _TAG_ROOM, 0))
        self.marked.emit(self._marked)

    def _forget_coverage(self) -> None:
        self._coverage = self._ruler = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._resumes_play = self._player.is_playing
            if self._resumes_play:
                self._player.stop()
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        frame = self.frame_at(event.position().x())
        if event.buttons() & Qt.MouseButton.LeftButton and frame != self._session.graph.time:
            self._player.go_to(frame)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._resumes_play:
            self._resumes_play = False
            self._player.play()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self.describe(self.frame_at(event.x()))), self)
            return True
        return super().event(event)

    def describe(self, frame: float) -> str:
        if any(first <= frame <= last for first, last in self.coverage.preview):
            return f"Frame {frame:g}: a stale preview, which is never exported. Rewind to recompute it."
        is_kept = any(first <= frame <= last for first, last in self.coverage.kept)
        return f"Frame {frame:g}: simulated and kept" if is_kept else f"Frame {frame:g}"

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._ruler is None or self._ruler.size() != self.size() * self.devicePixelRatioF():
            self._ruler = self._draw_ruler()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._ruler)
            self._draw_present(painter)

    def _cells(self, first: float, last: float, top: float, bottom: float) -> QRectF:
        left = self.x_of(first)
        right = min(left + max((last + 1 - first) * self._cell, 2), self.width() - _MARGIN + 2)
        return QRectF(max(left, _MARGIN), top, max(right - max(left, _MARGIN), 0), bottom - top)

    def _draw_ruler(self) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(QColor(theme.FIELD))
        settings, font = self._session.graph.settings, self.font()
        font.setPixelSize(10)
        widest = max(len(f"{end:.0f}") for end in (settings.min_time, settings.max_time))
        labelled = _round_step((7 * widest + 20) / self._cell)
        marked = _round_step(6 / self._cell, dividing=labelled)
        with QPainter(pixmap) as painter:
            painter.setFont(font)
            painter.fillRect(0, _RULER_BOTTOM, self.width(), _BAR_HEIGHT, QColor(theme.LINE))
            for tick in range(
                math.ceil(settings.min_time / marked), math.floor(settings.max_time / marked) + 1
            ):
                frame = tick * marked
                x, has_label = round(self.x_of(frame)), frame % labelled == 0
                painter.setPen(QColor(theme.LOCKED if has_label else theme.RAISED))
                painter.drawLine(x, 3 if has_label else _RULER_BOTTOM - 6, x, _RULER_BOTTOM - 1)
                if has_label and x + 3 + painter.fontMetrics().horizontalAdvance(str(frame)) <= self.width():
                    painter.setPen(QColor(theme.DIM_TEXT))
                    painter.drawText(x + 3, 12, str(frame))
            kept = theme.KEPT if self._player.is_simulating else theme.LOCKED
            for runs, colour in ((self.coverage.kept, kept), (self.coverage.preview, theme.STALE)):
                for first, last in runs:
                    painter.fillRect(self._cells(first, last, _RULER_BOTTOM, _HEIGHT), QColor(colour))
            shown = [time for time in self.key_times if settings.min_time <= time <= settings.max_time]
            painter.setPen(QPen(QColor(theme.KEYED_NOW), 2, c=Qt.PenCapStyle.FlatCap))
            for x in {round(self.x_of(time)) + 1 for time in shown}:
                painter.drawLine(QLineF(x, 0, x, _RULER_BOTTOM))
        return pixmap

    def _draw_present(self, painter: QPainter) -> None:
        time = self._marked
        cell = self._cells(time, time, 0, _RULER_BOTTOM)
        if cell.isEmpty():
            return
        painter.fillRect(cell, QColor(255, 255, 255, 80))
        font, text = self.font(), f"{time:.7g}"
        font.setBold(True)
        font.setPixelSize(11)
        painter.setFont(font)
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        tag = QRectF(min(max(cell.center().x() - width / 2, 0), self.width() - width), 15, width, 14)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.KEYED_NOW if time in self.key_times else theme.LOCKED))
        painter.drawRoundedRect(tag, 3, 3)
        painter.setPen(QColor("white"))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def _round_step(at_least: float, dividing: int = 0) -> int:
    """The smallest of 1, 2, 5, 10, 20... frames that is large enough, and goes into `dividing`."""
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return next(step for step in steps if step >= at_least and dividing % step == 0)
