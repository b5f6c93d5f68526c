"""Selecting by a click, a box or a double click."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from dgsim_ui import theme
from dgsim_ui.tools.options import Options
from dgsim_ui.tools.picking import Picker
from dgsim_ui.tools.selection import Selection

_LEAST_DRAG = 4  # pixels; less is a click
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
_HOW = {_SHIFT: "toggle", _CONTROL: "deselect", _SHIFT | _CONTROL: "add"}


class SelectTool:
    def __init__(self, selection: Selection, picker: Picker, options: Options) -> None:
        self._selection, self._picker, self._options = selection, picker, options
        self._start: QPointF | None = None
        self._box: QRectF | None = None

    @property
    def is_dragging(self) -> bool:
        return self._start is not None

    def press(self, event: QMouseEvent) -> bool:
        if event.button() == Qt.MouseButton.LeftButton:
            self._start, self._box = event.position(), None
        return False

    def move(self, event: QMouseEvent) -> bool:
        if self._start is None:
            return False
        if self._box is not None or (event.position() - self._start).manhattanLength() >= _LEAST_DRAG:
            self._box = QRectF(self._start, event.position()).normalized()
        return self._box is not None

    def release(self, event: QMouseEvent) -> bool:
        if self._start is None or event.button() != Qt.MouseButton.LeftButton:
            return False
        self.move(event)
        at, box = self._start, self._box
        self._start = self._box = None
        choose = self._choose_vertices if self._selection.is_vertex_mode else self._choose_objects
        choose(at, box, _how(event))
        return True

    def double_click(self, event: QMouseEvent) -> bool:
        """On an edge, this takes its loop."""
        selection = self._selection
        if not selection.is_vertex_mode or event.button() != Qt.MouseButton.LeftButton:
            return False
        through = self._options.now.selects_through
        if found := self._picker.edge_at(event.position(), selection.opened, through=through):
            drawn, edge = found
            loop = self._picker.regions(drawn).loops(np.isin(np.arange(len(drawn.mesh.points)), edge))
            # The first click has toggled one of the loop's vertices already.
            selection.choose_vertices(
                {drawn.shape: np.flatnonzero(loop)}, _how(event).replace("toggle", "add")
            )
        return found is not None

    def key(self, event: QKeyEvent) -> bool:
        return event.key() == Qt.Key.Key_Escape and self.abandon()

    def abandon(self) -> bool:
        """Give up the drag, and return whether there was one."""
        was_dragging = self._start is not None
        self._start = self._box = None
        return was_dragging

    def paint(self, painter: QPainter) -> None:
        if self._box is not None:
            fill = QColor(theme.ACCENT)
            fill.setAlpha(40)
            painter.setPen(QPen(QColor(theme.TEXT), 1, Qt.PenStyle.DashLine))
            painter.setBrush(fill)
            painter.drawRect(self._box.translated(0.5, 0.5))

    def _choose_objects(self, at: QPointF, box: QRectF | None, how: str) -> None:
        found = [self._picker.object_at(at)] if box is None else self._picker.objects_in(box)
        self._selection.choose_objects([node for node in found if node is not None], how)

    def _choose_vertices(self, at: QPointF, box: QRectF | None, how: str) -> None:
        picker, opened, through = self._picker, self._selection.opened, self._options.now.selects_through
        if box is not None:
            found = {drawn.shape: picker.vertices_in(box, drawn, through=through) for drawn in opened}
        else:
            vertex = picker.vertex_at(at, opened, through=through)
            found = {vertex[0].shape: np.array([vertex[1]])} if vertex else {}
        self._selection.choose_vertices(found, how)


def _how(event: QMouseEvent) -> str:
    return _HOW.get(event.modifiers() & (_SHIFT | _CONTROL), "replace")
