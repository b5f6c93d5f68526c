"""All that one picture is made from, and the layers that make it."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np
from PySide6.QtGui import QPainter

from dgsim.geometry.heat import HeatScale
from dgsim.graph import Node
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim_ui.reading import nuclei
from dgsim_ui.session import Session
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.contents import Contents, is_among
from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.marks import Mark

if TYPE_CHECKING:
    from dgsim_ui.viewport.colouring import Colours

SHADINGS = WIRE, SHADED, WIRE_ON_SHADED = "Wireframe", "Shaded", "Wireframe on Shaded"


@attrs.define(eq=False, slots=False)
class Picture:
    """It lasts until the scene or the display settings change. Only its camera moves meanwhile."""

    session: Session
    contents: Contents
    camera: Camera
    shading: str
    overlays: frozenset[str]  # the switches that are on
    shows_vertices: bool
    is_for_export: bool = False
    is_playing: bool = False
    is_hurried: bool = False  # OpenGL is in software, and the camera or the time is moving
    colours: Colours | None = None
    is_pending: bool = attrs.field(default=False, init=False)  # something that it needs is not simulated yet
    is_unfinished: bool = attrs.field(default=False, init=False)  # a layer asks to be drawn again soon
    _values: dict[tuple[Node, str, float | None], Any] = attrs.field(factory=dict, init=False)

    def value(self, node: Node, attribute: str, time: float | None = None) -> Any:
        """None if it failed, or has yet to be simulated."""
        if (key := (node, attribute, time)) not in self._values:
            reading = self.session.read(node[attribute].single, time)
            self._values[key] = reading.value
            self.is_pending |= reading.is_pending
        return self._values[key]

    def description(self, drawn: Drawn) -> BodyDescription | None:
        """What the solver is told of a body, if that has the vertices which are on show."""
        found = self.value(drawn.body, "currentState") if drawn.body else None
        return found if found and len(found.mesh.points) == drawn.input_count else None

    @property
    def cloths(self) -> Iterator[Drawn]:
        """With soft bodies and strands."""
        return (drawn for drawn in self.contents.drawn if drawn.is_simulated)

    @functools.cached_property
    def heat_scales(self) -> dict[Drawn, HeatScale]:
        """Of the bodies that ask for a heat map. Colouring the whole view by something else hides them."""
        asking = (drawn for drawn in self.cloths if drawn.mesh.measures and not self.colours)
        found = {drawn: self.value(drawn.body, "heatScale") for drawn in asking if drawn.body}
        return {drawn: scale for drawn, scale in found.items() if scale}

    @functools.cached_property
    def vertex_colours(self) -> Mapping[Node, np.ndarray]:
        """[n, 3] by the shapes that are coloured by a value."""
        heat = {drawn.shape: scale.colors(drawn.mesh) for drawn, scale in self.heat_scales.items()}
        return self.colours.by_shape if self.colours else heat

    @functools.cached_property
    def by_body(self) -> dict[Node, Drawn]:
        return {drawn.body: drawn for drawn in self.contents.drawn if drawn.body}

    @functools.cached_property
    def nuclei(self) -> list[Node]:
        return list(nuclei(self.session.graph))

    @functools.cached_property
    def selected_nodes(self) -> list[Node]:
        selection = () if self.is_for_export else self.session.graph.selection
        return [item.node for item in selection if item.vertices is None]

    def is_selected(self, node: Node) -> bool:
        return is_among(node, self.selected_nodes)

    def selected_vertices(self, drawn: Drawn) -> np.ndarray:
        """Among the points on show. They may have been named through a cloth's hidden input."""
        source = drawn.body["inputMesh"].source if drawn.body else None
        shapes = drawn.shape, source and source.node
        lists = [
            item.vertices for item in self.session.graph.selection if item.vertices and item.node in shapes
        ]
        vertices = np.concatenate([np.zeros(0, int), *lists])
        if drawn.is_opened:
            return np.flatnonzero(np.isin(drawn.sources, vertices))
        return vertices[vertices < len(drawn.mesh.points)]


class Layer:
    """One kind of thing that the viewport draws. `layers.LAYERS` lists them."""

    switch: ClassVar[str] = ""  # its item in the Display menu; with none it is always drawn
    is_on_at_first: ClassVar[bool] = True
    follows_camera: ClassVar[bool] = False  # otherwise its marks are kept while the camera moves
    is_exported: ClassVar[bool] = True  # whether a playblast shows it

    def marks(self, picture: Picture) -> Iterable[Mark]:
        return ()

    def paint(self, painter: QPainter, picture: Picture) -> None:
        """Draw over the marks, in pixels."""


def round_up(value: float) -> float:
    """To a number that looks round on a legend, as its half does."""
    if not 0 < value < math.inf:
        return 0.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * step for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if power * step >= value * (1 - 1e-6))
