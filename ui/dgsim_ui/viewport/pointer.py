"""Sharing the mouse and the keys between the camera and the present tool."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

if TYPE_CHECKING:
    from dgsim_ui.viewport.view import Viewport

_PIXELS_PER_WHEEL_STEP = 0.3  # a notch is 120 steps


class Tool(Protocol):
    """Hears the events that the camera does not take, and returns whether it used each."""

    def press(self, event: QMouseEvent) -> bool: ...

    def move(self, event: QMouseEvent) -> bool: ...

    def release(self, event: QMouseEvent) -> bool: ...

    def double_click(self, event: QMouseEvent) -> bool: ...

    def key(self, event: QKeyEvent) -> bool:
        """Presses and releases alike: see `event.type()`. A menu's shortcut does not get here."""

    def paint(self, painter: QPainter) -> None:
        """Draw over the view, in the canvas's logical pixels."""


_TOOL_METHODS = {
    QEvent.Type.MouseButtonPress: "press",
    QEvent.Type.MouseMove: "move",
    QEvent.Type.MouseButtonRelease: "release",
    QEvent.Type.MouseButtonDblClick: "double_click",
    QEvent.Type.KeyPress: "key",
    QEvent.Type.KeyRelease: "key",
}


class Pointer(QObject):
    """The canvas's event filter."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport = viewport
        self._drag: Callable[[float, float], None] | None = None
        self._last = QPointF()

    @property
    def is_moving_camera(self) -> bool:
        return self._drag is not None

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        try:
            return self._filter(event)
        except Exception as error:  # one that left this method would make PySide free what is still in use
            sys.excepthook(type(error), error, error.__traceback__)
            return True

    def _filter(self, event: Any) -> bool:
        viewport, kind = self._viewport, event.type()
        if kind == QEvent.Type.Wheel:
            # With Alt held, Qt turns the wheel's direction sideways.
            turn = event.angleDelta()
            viewport.camera.dolly((turn.y() or turn.x()) * _PIXELS_PER_WHEEL_STEP, 0)
            viewport.redraw()
            return True
        if kind not in _TOOL_METHODS:
            return False
        is_mouse = isinstance(event, QMouseEvent)
        is_used = is_mouse and self._steer(event)
        if not is_used and viewport.tool:
            with viewport.session.telling_errors():
                is_used = getattr(viewport.tool, _TOOL_METHODS[kind])(event)
        if is_used:
            viewport.redraw()
        # pyqtgraph's own camera gets nothing, and keys that were not used go on to the window.
        event.setAccepted(bool(is_used or is_mouse))
        return True

    def _steer(self, event: QMouseEvent) -> bool:
        camera, moved, was_moving = (
            self._viewport.camera,
            event.position() - self._last,
            self.is_moving_camera,
        )
        self._last = event.position()
        if event.type() == QEvent.Type.MouseMove:
            if self._drag:
                self._drag(moved.x(), moved.y())
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._drag = self._drag if event.buttons() else None
        elif event.modifiers() & Qt.KeyboardModifier.AltModifier and event.buttons() == event.button():
            buttons = Qt.MouseButton
            # As in Maya, a flat view is not turned by accident.
            turn = camera.track if camera.is_orthographic else camera.tumble
            drags = {
                buttons.LeftButton: turn,
                buttons.MiddleButton: camera.track,
                buttons.RightButton: camera.dolly,
            }
            self._drag = drags.get(event.button())
        return was_moving or self.is_moving_camera
