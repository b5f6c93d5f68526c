"""The chart of attributes, in which keys are picked and dragged."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable

import attrs
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QMouseEvent
from PySide6.QtWidgets import QRubberBand

from dgsim import DgsimError
from dgsim_ui import theme
from dgsim_ui.player import Player
from dgsim_ui.plots import key_edits
from dgsim_ui.plots.chart import REACH, Chart
from dgsim_ui.plots.key_edits import KeyPoint
from dgsim_ui.plots.trace import Trace
from dgsim_ui.session import Session

_LEFT = Qt.MouseButton.LeftButton
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
_DRAG_PIXELS = 3  # less is the shake of a click


@attrs.define
class _Drag:
    start: QPointF
    before: set[KeyPoint]  # what was picked
    grabbed: KeyPoint | None  # with none, it draws a box
    shift: tuple[float, float] = (0.0, 0.0)  # in frames and in value
    has_begun: bool = False


class KeyChart(Chart):
    picked_changed = Signal()

    def __init__(self, session: Session, player: Player) -> None:
        super().__init__(session, player)
        self.traces: list[Trace] = []
        self.keys: list[KeyPoint] = []
        self.picked: set[KeyPoint] = set()
        self.lines: dict[Trace, pg.PlotCurveItem] = {}
        self._drag: _Drag | None = None
        self._gesture = session.gesture()
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._marks = [
            pg.ScatterPlotItem(symbol="d", size=size, pen=pg.mkPen(theme.LINE), brush=colour, antialias=True)
            for size, colour in ((11, theme.KEYED), (14, "white"))
        ]
        for marks in self._marks:
            marks.setZValue(10)
            self.box.addItem(marks, ignoreBounds=True)

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None

    def show_traces(self, traces: list[Trace]) -> None:
        for trace in self.lines.keys() - traces:
            self.box.removeItem(self.lines.pop(trace))
        fresh = [trace for trace in traces if trace not in self.lines and len(trace.frames)]
        self.is_following |= traces != self.traces
        self.traces = traces
        self.keys = [KeyPoint(trace.plug, key.time, key.value) for trace in traces for key in trace.keys]
        self._marks[0].setData([key.frame for key in self.keys], [key.value for key in self.keys])
        self.pick(self.picked)
        self.draw(fresh)

    def draw(self, traces: list[Trace]) -> None:
        for trace in traces:
            if trace not in self.lines:
                self.lines[trace] = self.add_line(trace.colour)
            self.lines[trace].setData(trace.frames, trace.values.copy(), connect="finite")
        if self.is_following:
            self.frame_all()

    def frame_all(self) -> None:
        settings = self.session.graph.settings
        frames = [settings.min_time, settings.max_time, *(key.frame for key in self.keys)]
        self.fit(
            frames, [np.array([key.value for key in self.keys]), *(trace.values for trace in self.traces)]
        )
        self.is_following = True

    def frame_picked(self) -> None:
        if len({key.frame for key in self.picked}) < 2:
            self.frame_all()
        else:
            self.fit([key.frame for key in self.picked], [np.array([key.value for key in self.picked])])
            self.is_following = False

    def pick(self, keys: Iterable[KeyPoint]) -> None:
        wanted = set(keys)
        self.picked = {key for key in self.keys if key in wanted}
        self._marks[1].setData([key.frame for key in self.picked], [key.value for key in self.picked])
        self.picked_changed.emit()

    def pick_after_edit(self, keys: Iterable[KeyPoint], frames: float = 0) -> None:
        self.session.announce()
        self.pick(attrs.evolve(key, frame=key.frame + frames) for key in keys)

    def cancel_drag(self) -> None:
        drag, self._drag = self._drag, None
        if drag:
            self._band.hide()
            self._gesture.cancel()
            self.pick_after_edit(drag.before)

    def scrubs_from(self, pixel: QPointF) -> bool:
        is_on_ruler = self.place_of(pixel)[1] < self.box.viewRange()[1][0]
        return is_on_ruler or abs(self.pixel_of(self.session.graph.time, 0).x() - pixel.x()) <= REACH

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel, modifiers = event.position(), event.modifiers()
        key = self._key_near(pixel)
        if event.button() != _LEFT or (key is None and self.scrubs_from(pixel)):
            super().mousePressEvent(event)
            return
        if key and modifiers & _CONTROL:
            self.pick(self.picked ^ {key})
            return
        is_adding = modifiers & (_SHIFT | _CONTROL) or key in self.picked
        self.pick([*(self.picked if is_adding else ()), *([key] if key else ())])
        self._drag = _Drag(pixel, self.picked, key)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        if drag is None:
            super().mouseMoveEvent(event)
            return
        travel = event.position() - drag.start
        drag.has_begun |= travel.manhattanLength() >= _DRAG_PIXELS
        if drag.has_begun and drag.grabbed:
            self._move_keys(drag, drag.grabbed, travel, along_one_axis=bool(event.modifiers() & _SHIFT))
        elif drag.has_begun:
            area = QRectF(drag.start, event.position()).normalized()
            self._band.setGeometry(area.toRect())
            self._band.show()
            inside = [key for key in self.keys if area.contains(self.pixel_of(key.frame, key.value))]
            self.pick([*drag.before, *inside])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag and event.button() == _LEFT:
            self._drag = None
            self._band.hide()
            self._gesture.finish()
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        frame = float(round(self.place_of(pixel)[0]))

        def distance(trace: Trace) -> float:
            height = self.pixel_of(frame, np.interp(frame, trace.frames, trace.values)).y()
            return abs(height - pixel.y()) if math.isfinite(height) else math.inf

        nearest = min((trace for trace in self.traces if len(trace.frames)), key=distance, default=None)
        if event.button() != _LEFT or self._key_near(pixel) or not nearest or distance(nearest) > 2 * REACH:
            self.mousePressEvent(event)
            return
        with self.session.telling_errors():
            self.pick_after_edit(key_edits.add(self.session, [nearest.plug], frame))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.cancel_drag()  # the release may never come
        super().focusOutEvent(event)

    def _key_near(self, pixel: QPointF) -> KeyPoint | None:
        def distance(key: KeyPoint) -> float:
            offset = self.pixel_of(key.frame, key.value) - pixel
            return math.hypot(offset.x(), offset.y())

        near = [key for key in self.keys if distance(key) <= REACH]
        return min(near, key=lambda key: (distance(key), key not in self.picked), default=None)

    def _move_keys(self, drag: _Drag, grabbed: KeyPoint, travel: QPointF, *, along_one_axis: bool) -> None:
        self.is_following = False
        x, y = travel.x(), travel.y()
        if along_one_axis:
            x, y = (x, 0) if abs(x) > abs(y) else (0, y)
        frames_a_pixel, value_a_pixel = self.box.viewPixelSize()
        frames = round(grabbed.frame + x * frames_a_pixel) - grabbed.frame if x else 0.0
        rise = round(
            -y * value_a_pixel, -math.floor(math.log10(value_a_pixel))
        )  # no digits finer than a pixel
        if (frames, rise) == drag.shift:
            return
        try:
            with contextlib.suppress(key_edits.FrameTakenError):
                self._shift(drag, frames, rise)
                return
            self._shift(drag, drag.shift[0], rise)
        except DgsimError as error:
            self.cancel_drag()
            self.session.tell(str(error), "error")

    def _shift(self, drag: _Drag, frames: float, rise: float) -> None:
        self._gesture.update(lambda: key_edits.move(self.session, drag.before, frames, rise))
        drag.shift = frames, rise
        self.pick_after_edit(drag.before, frames)
