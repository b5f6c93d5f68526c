"""Axes of frames and values, with a cursor at the present frame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap

from dgsim_ui import theme
from dgsim_ui.player import Player
from dgsim_ui.session import Session

REACH = 7  # pixels within which a click takes hold of something
_CURSOR = "#e8c15a"


class Chart(pg.GraphicsView):
    """The left button drags the time cursor. The middle one pans, and the right one and the wheel zoom.

    It is built without a `PlotItem`, whose hidden menus make it slow to open.
    """

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__(background=theme.FIELD)
        self.session, self.player = session, player
        self.is_following = True  # the view fits what is drawn, until it is moved by hand
        self._is_scrubbing = False
        self.box = pg.ViewBox(enableMenu=False)
        self.box.disableAutoRange()
        self.box.sigRangeChangedManually.connect(self._stop_following)
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(0, 4, 6, 0)
        layout.setSpacing(0)
        layout.addItem(self.box, 0, 1)
        layout.addItem(self._axis("left"), 0, 0)
        layout.addItem(self._axis("bottom"), 1, 1)
        self.setCentralItem(layout)
        self.cursor_frame = session.graph.time
        self._picture: QPixmap | None = None  # all but the cursor, so that play redraws no curve
        self.scene().changed.connect(self._forget_picture)
        self.setMinimumSize(70, 70)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _axis(self, side: str) -> pg.AxisItem:
        axis = pg.AxisItem(side, pen=theme.LOCKED, textPen=theme.DIM_TEXT, linkView=self.box)
        font = self.font()
        font.setPixelSize(10)
        axis.setStyle(tickFont=font, maxTickLevel=1, maxTextLevel=1, tickTextOffset=3)
        axis.setGrid(90)
        axis.setZValue(-1000)
        if side == "left":
            axis.setWidth(40)
        else:
            axis.setHeight(16)
        return axis

    def sizeHint(self) -> QSize:
        return QSize(200, 120)

    def add_line(self, colour: str) -> pg.PlotCurveItem:
        line = pg.PlotCurveItem(pen=pg.mkPen(colour, width=self.devicePixelRatioF()), antialias=True)
        self.box.addItem(line, ignoreBounds=True)
        return line

    def show_time(self) -> None:
        before, self.cursor_frame = self.cursor_frame, self.session.graph.time
        if before != self.cursor_frame:
            for frame in (before, self.cursor_frame):
                x = min(max(self.pixel_of(frame, 0).x(), 0), self.width())
                self.viewport().update(round(x) - 2, 0, 4, self.height())

    def _forget_picture(self) -> None:
        self._picture = None
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, ratio = self.viewport().rect(), self.devicePixelRatioF()
        if self._picture is None or self._picture.size() != area.size() * ratio:
            self.scene().prepareForPaint()
            self._picture = QPixmap(area.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            with QPainter(self._picture) as painter:
                self.render(painter, area.toRectF(), area)
        (first, last), (low, high) = self.box.viewRange()
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if first <= self.cursor_frame <= last:
                painter.setPen(QColor(_CURSOR))
                painter.drawLine(
                    self.pixel_of(self.cursor_frame, low), self.pixel_of(self.cursor_frame, high)
                )

    def fit(
        self, frames: Sequence[float], values: Sequence[np.ndarray], *, floor: float | None = None
    ) -> None:
        """Show these frames and all the finite values. `floor` is one more, with no room left below it."""
        finite = np.concatenate([[] if floor is None else [floor], *values])
        finite = finite[np.isfinite(finite)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
        room = 0.1 * (high - low) if high - low > 1e-9 * max(abs(high), 1) else max(abs(high) / 2, 1)
        margin = 0.02 * (max(frames) - min(frames)) or 1
        self.box.setRange(
            xRange=(min(frames) - margin, max(frames) + margin),
            yRange=(low - (room / 2 if low == floor else room), high + room),
            padding=0,
        )

    def pixel_of(self, frame: float, value: float) -> QPointF:
        return self.viewportTransform().map(self.box.mapViewToScene(QPointF(frame, value)))

    def place_of(self, pixel: QPointF) -> tuple[float, float]:
        """The frame and the value under a pixel."""
        place = self.box.mapSceneToView(self.viewportTransform().inverted()[0].map(pixel))
        return place.x(), place.y()

    def scrubs_from(self, pixel: QPointF) -> bool:
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.scrubs_from(event.position()):
            self._is_scrubbing = True
            if self.player.is_playing:
                self.player.stop()
            self._scrub(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_scrubbing:
            self._scrub(event)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_scrubbing and event.button() == Qt.MouseButton.LeftButton:
            self._is_scrubbing = False
        else:
            super().mouseReleaseEvent(event)

    def _scrub(self, event: QMouseEvent) -> None:
        graph = self.session.graph
        frame = min(
            max(round(self.place_of(event.position())[0]), graph.settings.min_time), graph.settings.max_time
        )
        if frame != graph.time:
            self.player.go_to(frame)

    def _stop_following(self) -> None:
        self.is_following = False
