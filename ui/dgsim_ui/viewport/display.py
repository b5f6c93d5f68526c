"""What the artist has chosen to see, and keeping the picture of it until something changes."""

from __future__ import annotations

import attrs
import numpy as np
from PySide6.QtGui import QPainter

from dgsim.graph import Node
from dgsim_ui.session import Session
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.colouring import Colouring, Colours, colours_by, ramped
from dgsim_ui.viewport.contents import Contents, read_contents
from dgsim_ui.viewport.layers import LAYERS
from dgsim_ui.viewport.marks import Mark
from dgsim_ui.viewport.picture import SHADED, Layer, Picture


@attrs.frozen(eq=False)
class Preview:
    shape: Node
    values: np.ndarray
    title: str


class Display:
    """Nothing is read until it is asked for. After setting an attribute, call the viewport's `redraw`."""

    def __init__(self, session: Session, camera: Camera) -> None:
        self.shading = SHADED
        self.overlays = {layer.switch for layer in LAYERS if layer.switch and layer.is_on_at_first}
        self.colouring: Colouring | None = None
        self.preview: Preview | None = None
        self.isolated: tuple[Node, ...] | None = None
        self._session, self._camera = session, camera
        self._layers = [layer() for layer in LAYERS]
        self._readings = 0
        self._last_view: object = None
        self._contents, self._contents_key = Contents(), object()
        self._picture: tuple[object, Picture] | None = None
        self._kept_marks: dict[Layer, list[Mark]] = {}
        self._limits: tuple[object, tuple[float, float] | None] = None, None

    def forget_contents(self) -> None:
        """For what changes with no edit: the frames that have been simulated."""
        self._readings += 1

    @property
    def is_final(self) -> bool:
        return self._contents.is_final and not (self._picture and self._picture[1].is_pending)

    @property
    def is_unfinished(self) -> bool:
        return bool(self._picture and self._picture[1].is_unfinished)

    def state(self) -> object:
        """Equal for as long as the picture is the same, the camera apart."""
        graph = self._session.graph
        chosen = self.shading, frozenset(self.overlays), self.colouring, self.preview
        return self._scene_state(), graph.selection, chosen

    @property
    def last_contents(self) -> Contents:
        """As they were last read, which may be a frame ago."""
        return self._contents

    @property
    def contents(self) -> Contents:
        if self._contents_key != (key := self._scene_state()):
            painted = self.preview.shape if self.preview else None
            self._contents = read_contents(self._session, self.isolated, self._contents, painted)
            self._contents_key = key
        return self._contents

    def picture(self, shows_vertices: bool = False) -> Picture:
        key = self.state(), shows_vertices
        if not self._picture or self._picture[0] != key:
            self._picture, self._kept_marks = (key, self._new_picture(self._camera, shows_vertices)), {}
        return self._picture[1]

    def marks(
        self, shows_vertices: bool = False, is_playing: bool = False, is_slow: bool = False
    ) -> list[Mark]:
        picture, marks = self.picture(shows_vertices), []
        before, self._last_view = self._last_view, (self._camera.pose, self._session.graph.time)
        picture.is_playing = is_playing
        picture.is_hurried = is_slow and (is_playing or before != self._last_view)
        for layer in self._shown_layers():
            if layer.follows_camera or layer not in self._kept_marks:
                self._kept_marks[layer] = list(layer.marks(picture))
            marks += self._kept_marks[layer]
        return marks

    def exported_marks(self, camera: Camera) -> list[Mark]:
        self.forget_contents()
        picture = self._new_picture(camera, False, is_for_export=True)
        return [mark for layer in self._shown_layers() if layer.is_exported for mark in layer.marks(picture)]

    def paint(self, painter: QPainter, shows_vertices: bool) -> None:
        picture = self.picture(shows_vertices)
        for layer in self._shown_layers():
            painter.save()
            layer.paint(painter, picture)
            painter.restore()

    def _scene_state(self) -> object:
        graph = self._session.graph
        return graph, graph.revision, graph.time, self._readings, self.isolated

    def _shown_layers(self) -> list[Layer]:
        overlays = self.overlays - {"Pins"} if self.preview else self.overlays  # dots would cover the paint
        return [layer for layer in self._layers if not layer.switch or layer.switch in overlays]

    def _new_picture(self, camera: Camera, shows_vertices: bool, is_for_export: bool = False) -> Picture:
        overlays = frozenset(self.overlays)
        picture = Picture(
            self._session, self.contents, camera, self.shading, overlays, shows_vertices, is_for_export
        )
        picture.colours = (None if is_for_export else self._preview_colours()) or self._chosen_colours(
            picture
        )
        return picture

    def _preview_colours(self) -> Colours | None:
        preview = self.preview
        for drawn in self.contents.drawn:
            if preview and drawn.shape is preview.shape and preview.values.shape == (drawn.input_count,):
                return ramped(preview.title, {drawn.shape: drawn.at_points(preview.values)}, (0, 1))
        return None

    def _chosen_colours(self, picture: Picture) -> Colours | None:
        if not self.colouring:
            return None
        graph = self._session.graph
        key = graph, graph.revision, self.colouring
        colours = colours_by(picture, self.colouring, self._limits[1] if self._limits[0] == key else None)
        self._limits = key, colours.limits
        return colours
