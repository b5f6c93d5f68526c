"""What the solver makes of a body: its pins, thickness, links and crossings."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from dgsim.geometry.adjacency import edges_of, meeting_sides, sides_of
from dgsim.graph import Node
from dgsim.nodes.nucleus.conversion import all_pins
from dgsim.nodes.nucleus.descriptions import BodyDescription
from dgsim_ui import theme
from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.layers.labels import MARGIN, draw_plate, plate_for
from dgsim_ui.viewport.marks import Colour, Dots, Lines, Mark, Surface, rgb
from dgsim_ui.viewport.picture import Layer, Picture

PIN, SOFT_PIN, CROSSING = rgb("#ff5a3c"), rgb("#ffd9c8"), rgb("#ff2d75")
_SHELL = rgb("#ffcc00")

# The values of solverDisplay.
_OFF, _THICKNESS, _SELF_THICKNESS, _STRETCH_LINKS, _BEND_LINKS, _WEIGHTING = 0, 1, 2, 5, 6, 7


class Pins(Layer):
    """Paler where they hold softly."""

    switch = "Pins"

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for drawn in picture.cloths:
            description = picture.description(drawn)
            for pin in all_pins(description) if description else ():
                strengths = np.broadcast_to(pin.strength, pin.vertices.shape)
                held, strengths = pin.vertices[strengths > 0], strengths[strengths > 0, None]
                colours = strengths * PIN + (1 - strengths) * SOFT_PIN
                crowd = (20, 200) if drawn.mesh.is_curves else (20, 1000)  # roots would cover their hair
                size = np.interp(len(held), crowd, (8, 3.5))
                yield Dots(drawn.input_points[held], colours, size=size, clearance=drawn.widest)


def _display_colour(picture: Picture, drawn: Drawn) -> Colour:
    if not drawn.body or "displayColor" not in drawn.body:
        return _SHELL
    return tuple(np.clip(picture.value(drawn.body, "displayColor") or (1, 1, 1), 0, 1).tolist())


def _shells(drawn: Drawn, body: BodyDescription, colour: Colour, is_own: bool = False) -> Iterator[Mark]:
    if drawn.mesh.is_curves:  # strands are drawn as thick as they collide
        return
    scale = body.values["selfCollideWidthScale"] if is_own else 1
    if body.values.get("useZones") and not is_own:
        thickness, sides = np.asarray(body.values["outerZone"]), [1]
    else:
        thickness, sides = np.asarray(body.mapped("thickness", body.values["thickness"])), [-1, 1]
    offsets = drawn.normals * (drawn.at_points(thickness) * scale).astype(np.float32).reshape(-1, 1)
    for side in sides:
        points = drawn.mesh.points + side * offsets
        yield Surface(points, colour, drawn.triangles, normals=drawn.normals, opacity=0.4)


class Thickness(Layer):
    """Of every body, whatever its solverDisplay says."""

    switch = "Thickness"
    is_on_at_first = False

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for drawn in picture.by_body.values():
            if description := picture.description(drawn):
                yield from _shells(drawn, description, _display_colour(picture, drawn))


class SolverDisplay(Layer):
    def marks(self, picture: Picture) -> Iterator[Mark]:
        for body, drawn in picture.by_body.items():
            mode = ("solverDisplay" in body and picture.value(body, "solverDisplay")) or _OFF
            if mode == _OFF or not (description := picture.description(drawn)):
                continue
            colour, points = _display_colour(picture, drawn), drawn.mesh.points
            if mode == _THICKNESS and Thickness.switch not in picture.overlays:
                yield from _shells(drawn, description, colour)
            elif mode == _SELF_THICKNESS:
                yield from _shells(drawn, description, colour, is_own=True)
            elif mode == _STRETCH_LINKS:
                yield Lines(points, colour, edges_of(sides_of(drawn.triangles)), opacity=0.8)
            elif mode == _BEND_LINKS:
                yield Lines(points, colour, _across_edges(drawn.triangles), opacity=0.8)
            elif mode == _WEIGHTING:
                masses = np.broadcast_to(
                    drawn.at_points(np.asarray(description.mapped("mass", 1))), len(points)
                )
                yield Dots(points, np.outer(masses / (masses.max() or 1), colour), size=5)


def _across_edges(triangles: np.ndarray) -> np.ndarray:
    """The far corners of each two triangles that share an edge."""
    one, other, _ = meeting_sides(triangles)
    return np.roll(triangles, 1, axis=1).ravel()[np.stack([one, other], axis=1)]


def _running(picture: Picture) -> list[Node]:
    return picture.nuclei if picture.session.reader.is_simulating else []


class Crossings(Layer):
    """They show through whatever hides them."""

    switch = "Crossings"

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for nucleus in _running(picture):
            places = picture.value(nucleus, "crossingPlaces") if picture.value(nucleus, "crossings") else None
            for slot, vertices in places or ():
                source = nucleus[slot.array][slot.element].source
                drawn = picture.by_body.get(source.node) if source else None
                if drawn and max(vertices) < drawn.input_count:
                    points = drawn.input_points[list(vertices)]
                    yield Dots(points, (1.0, 1.0, 1.0), size=9, is_on_top=True)
                    yield Dots(points, CROSSING, size=7, is_on_top=True)

    def paint(self, painter: QPainter, picture: Picture) -> None:
        if count := sum(picture.value(nucleus, "crossings") or 0 for nucleus in _running(picture)):
            text = f"{count:,} crossing{'s' * (count > 1)}"
            box = plate_for(painter, text, 200)
            box.moveTopRight(QPointF(picture.camera.width - MARGIN, MARGIN))
            draw_plate(painter, box, text, theme.LEVELS["error"])
