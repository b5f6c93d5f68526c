"""Drawing with software OpenGL in short turns of the event loop, so that the interface answers meanwhile."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from OpenGL import GL
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from dgsim_ui.viewport.marks import Mark

Marks = Sequence[Mark]
_POLLING_MS = 2
_RESIZING_MS = 100  # for which a resized picture is left undrawn, so that the panels around it come first


class Pacer(QObject):
    """One turn reads the marks, one sends them, the driver's threads fill them in, and a last shows it."""

    def __init__(
        self, widget: QOpenGLWidget, read: Callable[[], Marks], draw: Callable[[Marks], None]
    ) -> None:
        super().__init__(widget)
        self._widget, self._read, self._draw = widget, read, draw
        self._marks: Marks | None = None  # read, and not yet sent
        self._is_wanted = self._is_sent = self._has_picture = False
        self._fence: Any = None
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._go_on)
        widget.setUpdateBehavior(QOpenGLWidget.UpdateBehavior.PartialUpdate)  # keeps what has been sent

    def request(self) -> None:
        self._is_wanted = True
        if not (self._timer.isActive() or self._is_sent):
            self._timer.start(0)

    def pause_for_resize(self) -> None:
        self._is_sent, self._marks = False, None
        if self._has_picture:
            self._widget.setUpdatesEnabled(False)
            self._is_wanted = True
            self._timer.start(_RESIZING_MS)

    def paint(self) -> None:
        """What the widget's `paintGL` does."""
        if not self._is_sent:
            self._is_wanted, self._marks = False, None
            self._draw(self._read())
        self._is_sent, self._has_picture = False, True
        if self._is_wanted:
            self._timer.start(_POLLING_MS)

    def _go_on(self) -> None:
        widget = self._widget
        widget.makeCurrent()
        if self._marks is not None:
            marks, self._marks, self._is_sent = self._marks, None, True
            self._draw(marks)
            self._drop_fence()
            self._fence = GL.glFenceSync and GL.glFenceSync(GL.GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
            GL.glFlush()
            self._timer.start(_POLLING_MS)
        elif self._is_wanted and not self._is_sent and widget.isVisible():
            self._is_wanted = False
            self._marks = self._read()
            self._timer.start(1)
        elif self._fence and GL.glClientWaitSync(self._fence, 0, 0) == GL.GL_TIMEOUT_EXPIRED:
            self._timer.start(_POLLING_MS)
        elif self._is_sent or not widget.updatesEnabled():
            widget.setUpdatesEnabled(True)
            widget.update()

    def _drop_fence(self) -> None:
        if self._fence:
            GL.glDeleteSync(self._fence)
