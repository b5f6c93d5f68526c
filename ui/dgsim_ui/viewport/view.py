"""The central widget."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QOpenGLContext, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolBar, QVBoxLayout, QWidget

from dgsim import DgsimError
from dgsim.graph import Node
from dgsim_ui.messages import plain_label
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.contents import Contents, is_among, read_contents
from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.marks import Mark, Surface
from dgsim_ui.viewport.pointer import Pointer, Tool
from dgsim_ui.window import Editor


class Viewport(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.session = editor.session
        self.camera = Camera()
        self.tool: Tool | None = None
        self.shows_vertices = False
        self.isolated: list[Node] | None = None
        self.tool_bar = QToolBar()
        self._contents, self._read_at = Contents(), None
        self.canvas: Any = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.tool_bar)
        if QGuiApplication.platformName() == "offscreen" or not QOpenGLContext().create():
            layout.addWidget(plain_label("There is no OpenGL."), 1)
        else:
            from dgsim_ui.viewport.canvas import Canvas

            self.canvas = Canvas(self.camera, self._marks)
            self.canvas.installEventFilter(Pointer(self))
            glass = QVBoxLayout(self.canvas)
            glass.setContentsMargins(0, 0, 0, 0)
            self._glass = _Glass(self)
            glass.addWidget(self._glass)
            layout.addWidget(self.canvas, 1)
        self.session.changed.connect(self._refresh)
        editor.player.reached.connect(self._refresh)

    @property
    def contents(self) -> Contents:
        graph = self.session.graph
        if self._read_at != (now := (graph, graph.revision, graph.time)):
            self._contents, self._read_at = read_contents(self.session, self.isolated, self._contents), now
        return self._contents

    @property
    def drawn(self) -> list[Drawn]:
        return self.contents.drawn

    @property
    def locators(self) -> list[tuple[Node, np.ndarray]]:
        return self.contents.locators

    def redraw(self) -> None:
        if self.canvas:
            self.canvas.update()
            self._glass.update()

    def isolate(self, nodes: Iterable[Node] | None) -> None:
        self.isolated = None if nodes is None else list(nodes)
        self._refresh()

    def frame(self, nodes: Iterable[Node] | None = None) -> None:
        chosen = None if nodes is None else set(nodes)
        points = [d.mesh.points for d in self.drawn if chosen is None or is_among(d.shape, chosen)]
        if points:
            self.camera.fit(np.concatenate(points))
        self.redraw()

    def set_preview(self, shape: Node | None, values: np.ndarray | None, title: str = "") -> None:
        self.redraw()

    def grab_frame(self, width: int, height: int) -> np.ndarray:
        if not self.canvas:
            raise DgsimError("There is no OpenGL.")
        return self.canvas.picture(attrs.evolve(self.camera, width=width, height=height), self._marks())

    def _refresh(self) -> None:
        self._read_at = None
        self.redraw()

    def _marks(self) -> list[Mark]:
        return [Surface(d.mesh.points, (0.7, 0.7, 0.7), d.triangles, normals=d.normals) for d in self.drawn]


class _Glass(QWidget):
    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self._viewport = viewport
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._viewport.camera.width, self._viewport.camera.height = (
            max(self.width(), 1),
            max(self.height(), 1),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._viewport.tool:
                self._viewport.tool.paint(painter)
