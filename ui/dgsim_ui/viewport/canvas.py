"""The OpenGL widget. Importing this module needs PyOpenGL."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence

import numpy as np
from OpenGL import GL
from pyqtgraph.opengl import GLViewWidget
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QImage, QResizeEvent
from PySide6.QtOpenGL import QOpenGLFramebufferObject

from dgsim import DgsimError
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.marks import Mark
from dgsim_ui.viewport.opengl import has_own_window
from dgsim_ui.viewport.pacing import Pacer
from dgsim_ui.viewport.renderer import Renderer

BACKGROUND = "#3b3f46"
# Edges are smoothed by drawing at this many times the size. In software that is quicker than multisampling.
_FINER = 2


class Canvas(GLViewWidget):
    """pyqtgraph's own camera is Z up, so the renderer is given ours."""

    def __init__(self, camera: Camera, marks: Callable[[], Sequence[Mark]]) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self.setBackgroundColor(BACKGROUND)
        self.setMouseTracking(True)
        if has_own_window():
            QGuiApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
            self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
            self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
            self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._camera = camera
        self.is_software = self._is_resizing = False
        self._fine: QOpenGLFramebufferObject | None = None
        self._renderer = Renderer()
        self.addItem(self._renderer)
        self._pacer = Pacer(self, marks, self._paint_window)

    def initializeGL(self) -> None:
        super().initializeGL()
        name = (GL.glGetString(GL.GL_RENDERER) or b"").decode(errors="replace").lower()
        self.is_software = any(word in name for word in ("llvmpipe", "softpipe", "software", "swiftshader"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Qt draws at each new size at once, though it shows only the last."""
        if self.is_software:
            self._pacer.pause_for_resize()
        self._is_resizing = True
        super().resizeEvent(event)
        self._is_resizing = False
        self.update()

    def draw_soon(self) -> None:
        if self.is_software:
            self._pacer.request()
        else:
            self.update()

    def paintGL(self) -> None:
        if self._is_resizing:
            return
        try:
            self._pacer.paint()
        except Exception as error:  # one that left this method could crash PySide, and lose the artist's work
            sys.excepthook(type(error), error, error.__traceback__)

    def _paint_window(self, marks: Sequence[Mark]) -> None:
        ratio = self.devicePixelRatioF()
        size = self.size() * ratio
        if ratio >= _FINER or self.is_software:  # smoothing would take it a tenth of a second
            self._draw(self._camera, marks, size, ratio)
            return
        if self._fine is None or self._fine.size() != size * _FINER:
            self._fine = _buffer(size * _FINER)
        self._draw_smoothly(self._camera, marks, self._fine, self.defaultFramebufferObject(), ratio)

    def picture(self, camera: Camera, marks: Sequence[Mark]) -> np.ndarray:
        """uint8 [height, width, 3], drawn off the screen at the camera's size."""
        if not self.isValid():
            self.grabFramebuffer()  # makes the context of a window that has not been shown
        self.makeCurrent()
        size = QSize(camera.width, camera.height)
        fine, result = _buffer(size * _FINER), _buffer(size)
        if not (fine.isValid() and result.isValid()):
            raise DgsimError(
                f"OpenGL cannot draw {camera.width}×{camera.height} pixels; give a smaller size."
            )
        self._draw_smoothly(camera, marks, fine, result.handle(), max(1.0, camera.height / 900))
        image = result.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(camera.height, camera.width, 4)[..., :3].copy()

    def _draw_smoothly(
        self, camera: Camera, marks: Sequence[Mark], fine: QOpenGLFramebufferObject, target: int, ratio: float
    ) -> None:
        fine.bind()
        self._draw(camera, marks, fine.size(), ratio * _FINER)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target)
        regions = 0, 0, fine.width(), fine.height(), 0, 0, fine.width() // _FINER, fine.height() // _FINER
        GL.glBlitFramebuffer(*regions, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR)
        fine.release()

    def _draw(self, camera: Camera, marks: Sequence[Mark], size: QSize, ratio: float) -> None:
        self._renderer.camera, self._renderer.marks, self._renderer.pixel_ratio = camera, marks, ratio
        region = 0, 0, size.width(), size.height()
        GL.glViewport(*region)
        self.paint(region=region, viewport=region)


def _buffer(size: QSize) -> QOpenGLFramebufferObject:
    return QOpenGLFramebufferObject(size, QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
