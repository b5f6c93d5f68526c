"""The Node Editor's mouse and keys. It tells what was asked for, and edits nothing."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QCursor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QRubberBand

from dgsim.graph import Plug
from dgsim_ui.node_graph.board import Board
from dgsim_ui.node_graph.camera import PanningView
from dgsim_ui.node_graph.items import Box, Port, Wire
from dgsim_ui.outliner.following import ANYTHING, is_adding

_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_F, Qt.Key.Key_A, Qt.Key.Key_L)


class Canvas(PanningView):
    touched = Signal()
    picked = Signal(ANYTHING, bool)  # nodes, and whether they are toggled instead of replacing the selection
    opened = Signal(ANYTHING)  # a node
    port_clicked = Signal(ANYTHING)
    # The port that a wire hangs from, the port that it was dropped on, and the input that it was pulled off.
    # Either of the last two may be None.
    wire_dropped = Signal(ANYTHING, ANYTHING, ANYTHING)
    key_pressed = Signal(ANYTHING)
    menu_wanted = Signal(QPoint)

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.board = board
        self.pointer = QPoint()  # where it was last seen
        self._start: QPoint | None = None
        self._has_moved = False
        self._port: Port | None = None
        self._pulled: Plug | None = None
        self._loose: Wire | None = None
        self._carried: dict[Box, QPointF] = {}
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self.setMouseTracking(True)

    def point_of(self, port: Port) -> QPoint:
        return self.mapFromScene(self.board.place_of(port))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.touched.emit()
        self.pointer = event.position().toPoint()
        self._end_drag()
        if self.starts_camera(event) or event.button() != Qt.MouseButton.LeftButton:
            return
        point = self.mapToScene(self.pointer)
        self._start, box = self.pointer, self.board.box_at(point)
        self._port = box.port_at(point) if box else None
        self._choose_wire(None if box else self.board.wire_at(point), is_adding(event.modifiers()))
        if box and not self._port:
            if is_adding(event.modifiers()) or not box.is_chosen:
                self.picked.emit([box.node], is_adding(event.modifiers()))
            self._carried = {it: it.pos() for it in self.board.boxes.values() if it.is_chosen or it is box}

    def _choose_wire(self, chosen: Wire | None, keeps_others: bool) -> None:
        for wire in self.board.wires.values():
            wire.is_chosen = wire is chosen or (keeps_others and wire.is_chosen)
        self.board.restyle_wires()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position().toPoint()
        if self.moves_camera(event) or self._start is None:
            return
        self._has_moved |= (
            self.pointer - self._start
        ).manhattanLength() >= QApplication.startDragDistance() / 2
        if not self._has_moved:
            return
        if self._port:
            self._pull_wire(self._port)
        elif self._carried:
            self.board.is_automatic = False
            for box, place in self._carried.items():
                box.setPos(place + self.mapToScene(self.pointer) - self.mapToScene(self._start))
            self.board.run_wires({box.node for box in self._carried})
        else:
            self._band.setGeometry(QRect(self._start, self.pointer).normalized())
            self._band.show()

    def _pull_wire(self, port: Port) -> None:
        if self._loose is None:
            source = port.plug.source if port.plug and not port.is_output else None
            if port.plug and source and source.node in self.board.boxes:
                self._pulled, port = port.plug, Port(source.node, source, True)
                self._port = port
                self.board.wires[source, self._pulled].hide()
            plug = port.plug or port.node["message"]
            self._loose = Wire(plug, plug)
            self._loose.restyle(is_dirty=False, is_lit=True)
            self._loose.setZValue(1)
            self.board.addItem(self._loose)
        if port.node in self.board.boxes:
            ends = self.board.place_of(port), self.mapToScene(self.pointer)
            self._loose.run(*(ends if port.is_output else ends[::-1]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position().toPoint()
        start, port, pulled, carried, has_moved = (
            self._start,
            self._port,
            self._pulled,
            self._carried,
            self._has_moved,
        )
        self._end_drag()
        point, adds = self.mapToScene(self.pointer), is_adding(event.modifiers())
        box = self.board.box_at(point)
        if start is None:
            return
        if port and has_moved:
            target = box.port_at(point, whole_row=True) if box else None
            if box and (target is None or target.is_output == port.is_output):
                target = Port(box.node, None, not port.is_output)
            self.wire_dropped.emit(port, target, pulled)
        elif port:
            self.port_clicked.emit(port)
        elif carried:
            if box and not (has_moved or adds):
                self.picked.emit([box.node], False)
        else:
            inside = self.items(QRect(start, self.pointer).normalized()) if has_moved else []
            self.picked.emit([item.node for item in inside if isinstance(item, Box)], adds)

    def _end_drag(self) -> None:
        if self._loose:
            self.board.removeItem(self._loose)
            for wire in self.board.wires.values():
                wire.show()
        self._band.hide()
        self._start, self._port, self._pulled, self._loose = None, None, None, None
        self._carried, self._has_moved = {}, False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        if (box := self.board.box_at(point)) and not box.port_at(point):
            self.opened.emit(box.node)
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.menu_wanted.emit(event.globalPos())

    def event(self, event: QEvent) -> bool:
        """Tab would otherwise move the focus, and the others be the window's shortcuts."""
        if isinstance(event, QKeyEvent) and event.modifiers() == Qt.KeyboardModifier.NoModifier:
            cancels = event.key() == Qt.Key.Key_Escape and self._start is not None
            if self.hasFocus() and (cancels or event.key() in _KEYS):
                event.accept()
                if event.type() == QEvent.Type.KeyPress:
                    self._end_drag()
                    self.key_pressed.emit(Qt.Key(event.key()))
                return True
        return super().event(event)

    def pointer_or_middle(self) -> QPoint:
        is_inside = self.viewport().rect().contains(self.viewport().mapFromGlobal(QCursor.pos()))
        return self.pointer if is_inside and not self.pointer.isNull() else self.viewport().rect().center()
