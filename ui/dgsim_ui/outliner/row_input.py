"""Clicking, switching and dragging the rows of a tree."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication

from dgsim_ui import theme
from dgsim_ui.outliner.following import ANYTHING, is_adding
from dgsim_ui.outliner.rows import SWITCH, Item, Row, RowTree

_DELETING = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_DRAGGING = (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton)


class InputTree(RowTree):
    """It changes nothing itself, and only tells what the artist asked for."""

    picked = Signal(bool)  # the highlighted rows are now the wanted ones; True if they add to the selection
    switched = Signal(ANYTHING)
    opened = Signal(ANYTHING)  # by a double click
    dropped = Signal(
        ANYTHING, ANYTHING, bool
    )  # rows, the row under them or None, and whether in its lower half
    delete_pressed = Signal()

    def __init__(self, can_drop: Callable[[list[Row], Row | None], bool], *, drops_between: bool) -> None:
        super().__init__()
        self._can_drop, self._drops_between = can_drop, drops_between
        self._pressed: tuple[QPoint, Row] | None = None
        self._dragged: list[Row] = []
        self._pointer = QPoint()
        self._is_picking = False
        self.setDragEnabled(True)  # so that a press on one of several selected rows keeps them all

    def _row_at(self, point: QPoint) -> Row | None:
        item = self.itemAt(point)
        return item.row if isinstance(item, Item) else None

    def _switch_at(self, point: QPoint) -> Row | None:
        row = self._row_at(point)
        return row if row and row.switch and self.columnAt(point.x()) == SWITCH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row, self._pressed, self._is_picking = self._row_at(point), None, False
        if event.button() == Qt.MouseButton.LeftButton and self._switch_at(point):
            self.switched.emit(row)
            return
        is_on_arrow = row is not None and point.x() < self.visualRect(self.indexAt(point)).left()
        if row and not is_on_arrow and event.button() in _DRAGGING:
            self._pressed = point, row
        if event.button() != Qt.MouseButton.MiddleButton:
            super().mousePressEvent(event)
            self._is_picking = not is_on_arrow
            if event.button() == Qt.MouseButton.RightButton:  # its menu takes the release
                self.picked.emit(False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position().toPoint()
        if not self._pressed:
            super().mouseMoveEvent(event)
            return
        start, row = self._pressed
        if self._dragged or (self._pointer - start).manhattanLength() >= QApplication.startDragDistance():
            selected = self.selected_rows()
            self._dragged = selected if row in selected else [row]
            fits = self._can_drop(self._dragged, self._row_at(self._pointer))
            self.viewport().setCursor(
                Qt.CursorShape.DragMoveCursor if fits else Qt.CursorShape.ForbiddenCursor
            )
            if not 0 <= self._pointer.y() < self.viewport().height():
                bar = self.verticalScrollBar()
                bar.setValue(bar.value() + (1 if self._pointer.y() > 0 else -1))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer, rows, is_picking = event.position().toPoint(), self._dragged, self._is_picking
        self._end_drag()
        if not rows and is_picking:
            super().mouseReleaseEvent(event)
        target = self._row_at(self._pointer)
        if rows and self.viewport().rect().contains(self._pointer) and self._can_drop(rows, target):
            self.dropped.emit(rows, target, self._is_in_lower_half())
        elif is_picking:
            self.picked.emit(is_adding(event.modifiers()))

    def _end_drag(self) -> None:
        self._pressed, self._dragged, self._is_picking = None, [], False
        self.viewport().unsetCursor()
        self.viewport().update()

    def _is_in_lower_half(self) -> bool:
        return self._pointer.y() > self.visualRect(self.indexAt(self._pointer)).center().y()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row = self._row_at(point)
        if row and not self._switch_at(point) and point.x() >= self.visualRect(self.indexAt(point)).left():
            self.opened.emit(row)
        else:
            self.mousePressEvent(event)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and self._takes(event)
        ):
            event.accept()
            return True
        return super().event(event)

    def _takes(self, event: QKeyEvent) -> bool:
        """Keys that would otherwise be the window's shortcuts."""
        arrows = (Qt.Key.Key_Up, Qt.Key.Key_Down)
        return event.key() in (Qt.Key.Key_F2, *_DELETING, *arrows) or bool(self._dragged)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._dragged:
            if event.key() == Qt.Key.Key_Escape:
                self._end_drag()
                self.picked.emit(False)
        elif event.key() == Qt.Key.Key_F2:
            self.start_renaming()
        elif event.key() in _DELETING:
            self.delete_pressed.emit()
        else:
            before = self.selected_rows()
            super().keyPressEvent(event)
            if self.selected_rows() != before:
                self.picked.emit(is_adding(event.modifiers()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        target = self._row_at(self._pointer)
        if not (self._dragged and self._can_drop(self._dragged, target)):
            return
        box = self.visualItemRect(self.by_key[target.key]) if target else self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.setPen(QPen(QColor(theme.CHANGED), 2))
            if self._drops_between:
                height = box.bottom() + 1 if self._is_in_lower_half() else box.top()
                painter.drawLine(box.left(), height, box.right(), height)
            else:
                painter.drawRect(box.adjusted(1, 1, -1, -1))
