"""Finding out whether OpenGL works here, before a widget depends on it."""

from __future__ import annotations

import importlib

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QWidget

_DRIVER = "Install or update the graphics driver; on Linux, Mesa (libgl1-mesa-dri) draws without a GPU."


def has_own_window() -> bool:
    """Whether the canvas can have one. Otherwise every change in any panel passes through OpenGL too."""
    return QGuiApplication.platformName() == "xcb"


def stand_in() -> QWidget:
    """Holds the canvas's place. Qt closes and reopens a window on show when it first comes to hold OpenGL."""
    widget = QWidget()
    if not (has_own_window() or _why_no_context()):
        QOpenGLWidget(widget).hide()
    return widget


def why_no_opengl() -> str:
    """With its remedy. It is empty if OpenGL works."""
    if reason := _why_no_context():
        return reason
    try:
        import OpenGL

        OpenGL.ERROR_CHECKING = OpenGL.ERROR_LOGGING = False  # they cost more than the calls that they check
        importlib.import_module("dgsim_ui.viewport.canvas")
    except Exception as error:  # where a library is missing, PyOpenGL raises all kinds
        return f"PyOpenGL or pyqtgraph did not load ({error}). Install the system's libGL."
    return ""


def _why_no_context() -> str:
    if (platform := QGuiApplication.platformName()) in ("offscreen", "minimal", "vnc", "linuxfb"):
        return f"Qt's {platform} platform has no OpenGL. Unset QT_QPA_PLATFORM, or run under xvfb-run."
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return f"No OpenGL context could be made. {_DRIVER}"
    context.doneCurrent()
    found = context.format()
    if context.isOpenGLES() or (found.majorVersion(), found.minorVersion()) < (2, 1):
        return f"It needs desktop OpenGL 2.1 or later. {_DRIVER}"
    return ""
