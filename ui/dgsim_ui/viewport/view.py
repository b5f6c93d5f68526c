"""The central widget."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolBar, QVBoxLayout, QWidget

from dgsim import DgsimError
from dgsim.graph import Node
from dgsim_ui.messages import plain_label
from dgsim_ui.session import Changes
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.contents import is_among
from dgsim_ui.viewport.display import Display, Preview
from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.marks import Mark
from dgsim_ui.viewport.opengl import stand_in, why_no_opengl
from dgsim_ui.viewport.pointer import Pointer, Tool
from dgsim_ui.window import Editor

_SETTLING_MS = 250  # after which a picture that lacks something is drawn again


class Viewport(QWidget):
    """It exists with or without OpenGL. Without, `canvas` is None and `problem` says why.

    OpenGL's libraries take a second to load, so the canvas comes only with `open_canvas`.
    """

    isolation_changed = Signal()
    canvas_opened = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.setObjectName("viewport")
        self.session, self._player = editor.session, editor.player
        self.camera = Camera()
        self.display = Display(self.session, self.camera)
        self.tool: Tool | None = None
        self.shows_vertices = False
        self.tool_bar = QToolBar(iconSize=QSize(18, 18))
        self.canvas: Any = None
        self.problem = ""
        self._was_bare = False
        self._painted: object = None
        self._unframed: object = self._camera_place()  # until there is something to look at
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._settling.timeout.connect(self._settle)
        self._column, self._stand_in = _flush_layout(self), stand_in()
        self._column.addWidget(self.tool_bar)
        self._column.addWidget(self._stand_in, 1)
        self.session.changed.connect(self._hear)
        self._player.playing_changed.connect(lambda _: self._settling.start())
        self._player.reached.connect(self._catch_up)
        self._player.simulating_changed.connect(self._read_again)

    def open_canvas(self) -> None:
        self.problem = why_no_opengl()
        shown = self._explanation() if self.problem else self._new_canvas()
        self._column.replaceWidget(self._stand_in, shown)
        self._stand_in.hide()
        if self.canvas:
            self.canvas_opened.emit()

    @property
    def drawn(self) -> list[Drawn]:
        return self.display.contents.drawn

    @property
    def locators(self) -> list[tuple[Node, np.ndarray]]:
        """What is on show without a mesh, and where."""
        return self.display.contents.locators if "Locators" in self.display.overlays else []

    @property
    def isolated(self) -> list[Node] | None:
        return None if self.display.isolated is None else list(self.display.isolated)

    @property
    def is_bare(self) -> bool:
        """In play, names and handles are left out unless there is something to tell."""
        display = self.display
        return (
            self._player.is_playing
            and display.last_contents.is_final
            and not (display.colouring or display.preview)
        )

    def isolate(self, nodes: Iterable[Node] | None) -> None:
        """Show only these nodes and what lies below them, or with None everything."""
        self.display.isolated = None if nodes is None else tuple(nodes)
        self.isolation_changed.emit()
        self.redraw()

    def frame(self, nodes: Iterable[Node] | None = None) -> None:
        """Fill the view with these nodes, or with every mesh and box of smoke."""
        points = self._points_of(nodes) if nodes is not None else list(self._extents().values())
        self._fit(points or ([position[None] for _, position in self.locators] if nodes is None else []))

    def frame_selection(self) -> None:
        picture = self.display.picture(self.shows_vertices)
        vertices = (drawn.mesh.points[picture.selected_vertices(drawn)] for drawn in self.drawn)
        if points := [*filter(len, vertices), *self._points_of(picture.selected_nodes)]:
            self._fit(points)
        else:
            self.frame()

    def set_preview(self, shape: Node | None, values: np.ndarray | None, title: str = "") -> None:
        """Colour one shape by a value at each vertex, in place of the chosen colouring. None ends that."""
        if self.display.preview and values is None:
            self.display.forget_contents()  # its pose may have been held
        self.display.preview = None
        if shape is not None and values is not None:
            self.display.preview = Preview(shape, np.array(values, float), title)
        self.redraw()

    def grab_frame(self, width: int, height: int) -> np.ndarray:
        """The view at the scene's time as uint8 [height, width, 3], without selection, locators or text."""
        if not self.canvas:
            raise DgsimError(f"The viewport cannot draw a frame. {self.problem}")
        self._frame_first_mesh()
        camera = attrs.evolve(self.camera, width=width, height=height)
        return self.canvas.picture(camera, self.display.exported_marks(camera))

    def redraw(self) -> None:
        """Soon. OpenGL draws again only if more has changed than what a tool paints."""
        if not self.canvas:
            return
        was_bare, self._was_bare = self._was_bare, self.is_bare
        if not (was_bare and self._was_bare):
            self._glass.update()
        if self._painted != self._state():
            self.canvas.draw_soon()

    def _state(self) -> object:
        return self.display.state(), self.shows_vertices, self._player.is_playing, self.camera.pose

    def _marks(self) -> list[Mark]:
        with self.session.telling_warnings():  # once, in place of once for each value that is read
            self._frame_first_mesh()
            self._painted = self._state()
            self._settling.start()
            marks = self.display.marks(self.shows_vertices, self._player.is_playing, self.canvas.is_software)
        if self._was_bare and not self.is_bare:  # this frame has something to tell
            self.redraw()
        return marks

    def _settle(self) -> None:
        if self.display.is_unfinished:
            self._read_again()
        elif self._painted != self._state() and self.isVisible() and not self._player.is_playing:
            self.redraw()

    def _hear(self, changes: Changes) -> None:
        if changes.is_new_scene:
            self._unframed = self._camera_place()
            self.display.preview = None
        isolated = self.display.isolated
        if isolated and not any(node.exists and node.graph is self.session.graph for node in isolated):
            self.isolate(None)
        self.redraw()

    def _catch_up(self) -> None:
        if not self.display.is_final:
            self._read_again()

    def _read_again(self) -> None:
        self.display.forget_contents()
        self.redraw()

    def _frame_first_mesh(self) -> None:
        """A scene may be of any size, so the camera finds it, unless the artist has moved that already."""
        if self._unframed == self._camera_place() and self._extents():
            self.frame()

    def _camera_place(self) -> object:
        return self.camera.centre, self.camera.distance

    def _extents(self) -> dict[Node, np.ndarray]:
        boxes = {shape: volume.box.reshape(-1, 3) for shape, volume in self.display.contents.volumes.items()}
        return {drawn.shape: drawn.mesh.points for drawn in self.drawn} | boxes

    def _points_of(self, nodes: Iterable[Node]) -> list[np.ndarray]:
        chosen = set(nodes)
        points = [own for shape, own in self._extents().items() if is_among(shape, chosen)]
        return points + [position[None] for node, position in self.locators if is_among(node, chosen)]

    def _fit(self, points: list[np.ndarray]) -> None:
        if points:
            self._unframed = None
            self.camera.fit(np.concatenate(points))
            self.redraw()

    def _new_canvas(self) -> QWidget:
        from dgsim_ui.viewport.canvas import Canvas

        self.canvas = Canvas(self.camera, self._marks)
        self.canvas.installEventFilter(Pointer(self))
        self._glass = _Glass(self)
        _flush_layout(self.canvas).addWidget(self._glass)
        return self.canvas

    def _explanation(self) -> QWidget:
        label = plain_label(f"The viewport cannot draw. {self.problem}\n\nThe rest of the editor works.")
        label.setObjectName("no_opengl")
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        label.setWordWrap(True)
        label.setMargin(40)
        return label


def _flush_layout(widget: QWidget) -> QVBoxLayout:
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    return layout


class _Glass(QWidget):
    """Lies over the canvas and takes all painting in 2D, which so needs no new picture from OpenGL."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self._viewport = viewport
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def resizeEvent(self, event: QResizeEvent) -> None:
        camera = self._viewport.camera
        camera.width, camera.height = max(self.width(), 1), max(self.height(), 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        viewport = self._viewport
        if viewport.is_bare:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            viewport.display.paint(painter, viewport.shows_vertices)
            if viewport.tool:
                viewport.tool.paint(painter)
