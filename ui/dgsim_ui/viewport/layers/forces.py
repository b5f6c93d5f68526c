"""Locators, and the directions and reach of forces. Both keep their size on the screen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from dgsim.graph import Node
from dgsim.nodes.forces.base import Force
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.viewport.layers import shapes
from dgsim_ui.viewport.layers.labels import draw_name, pixel_of
from dgsim_ui.viewport.layers.meshes import LAST_SELECTED
from dgsim_ui.viewport.marks import Colour, Lines, Mark, rgb
from dgsim_ui.viewport.picture import Layer, Picture

FORCE, WIND, LOCATOR, IDLE = rgb("#f2b04c"), rgb("#7fd8f0"), rgb("#dfe6f2"), rgb("#70757d")

_NOISE, _GRID = 2, 3  # of flowType
_LOCATOR_PIXELS, _ARROW_PIXELS = 11, 62


class Locators(Layer):
    switch = "Locators"
    follows_camera = True
    is_exported = False

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for node, position in picture.contents.locators:
            outline = shapes.BALL if isinstance(node, Force) else shapes.CROSS
            if isinstance(node, Nucleus):
                outline = np.concatenate([shapes.CROSS, shapes.BALL * 0.45])
            size = _LOCATOR_PIXELS * picture.camera.pixel_size(position)
            yield Lines(position + outline * size, colour_of(picture, node), width=1.3, is_on_top=True)

    def paint(self, painter: QPainter, picture: Picture) -> None:
        rows: dict[tuple[int, int], int] = {}  # new fields all start at the origin
        for node, position in picture.contents.locators:
            if place := pixel_of(picture.camera, position):
                spot = round(place.x() / 8), round(place.y() / 8)
                rows[spot] = rows.get(spot, 0) + 1
                place += QPointF(_LOCATOR_PIXELS + 4, 4 - 14 * rows[spot])
                draw_name(painter, place, node.name, colour_of(picture, node))


def colour_of(picture: Picture, node: Node) -> Colour:
    if picture.is_selected(node):
        return LAST_SELECTED
    if isinstance(node, Force):
        return FORCE if picture.value(node, "active") else IDLE
    return LOCATOR


@attrs.frozen(eq=False)
class Arrow:
    start: np.ndarray
    direction: np.ndarray
    colour: Colour
    label: str = ""


class Forces(Layer):
    switch = "Forces"
    follows_camera = True
    is_exported = False

    def __init__(self) -> None:
        self._last: tuple[Picture | None, list[Arrow]] = None, []

    def _arrows(self, picture: Picture) -> list[Arrow]:
        if self._last[0] is not picture:
            self._last = picture, arrows(picture)
        return self._last[1]

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for arrow in () if picture.is_playing else self._arrows(picture):
            size = _ARROW_PIXELS * picture.camera.pixel_size(arrow.start)
            yield Lines(
                arrow.start + shapes.arrow(arrow.direction) * size, arrow.colour, width=1.5, is_on_top=True
            )
        for node, position in picture.contents.locators:
            if isinstance(node, Force) and picture.value(node, "active"):
                for outline in _reach(picture, node, position):
                    yield Lines(outline, colour_of(picture, node), opacity=0.55)

    def paint(self, painter: QPainter, picture: Picture) -> None:
        for arrow in () if picture.is_playing else self._arrows(picture):
            size = _ARROW_PIXELS * picture.camera.pixel_size(arrow.start) / np.linalg.norm(arrow.direction)
            if arrow.label and (tip := pixel_of(picture.camera, arrow.start + arrow.direction * size)):
                points_left = arrow.direction @ picture.camera.axes[0] < -1e-6
                shift = -7 - painter.fontMetrics().horizontalAdvance(arrow.label) if points_left else 7
                draw_name(painter, tip + QPointF(shift, 4), arrow.label, arrow.colour)


def arrows(picture: Picture) -> list[Arrow]:
    found: list[Arrow] = []
    for node, position in picture.contents.locators:
        if isinstance(node, Nucleus):
            found += _solver_arrows(picture, node, position)
        elif isinstance(node, Force) and picture.value(node, "active"):
            found.append(Arrow(position, _direction(picture, node), colour_of(picture, node)))
    # A force with no place of its own starts from the middle of the cloth that it acts on.
    for drawn in picture.cloths:
        assert drawn.body
        plugs = drawn.body["forces"]
        for node in (source.node for k in plugs.indices if (source := plugs[k].source)):
            if isinstance(node, Force) and not node.in_hierarchy and picture.value(node, "active"):
                middle = drawn.mesh.points[:: len(drawn.mesh.points) // 500 + 1].mean(axis=0)
                found.append(Arrow(middle, _direction(picture, node), colour_of(picture, node), node.name))
    return [arrow for arrow in found if arrow.direction.any()]


def _solver_arrows(picture: Picture, nucleus: Node, position: np.ndarray) -> Iterator[Arrow]:
    if values := picture.value(nucleus, "environment"):
        turn = values["placement"][:3, :3] if values["useTransform"] else np.eye(3)
        yield Arrow(position, values["gravityDirection"] @ turn * values["gravity"], FORCE, "gravity")
        yield Arrow(position, values["windDirection"] @ turn * values["windSpeed"], WIND, "wind")


def _own(picture: Picture, node: Node, attribute: str) -> Any:
    """None if this type of force lacks the attribute."""
    return picture.value(node, attribute) if attribute in node else None


def _direction(picture: Picture, node: Node) -> np.ndarray:
    """Zero for a force that has none."""
    vectors = (_own(picture, node, name) for name in ("direction", "axis", "wind", "gravity"))
    vector = next((found for found in vectors if np.shape(found) == (3,)), None)
    is_unused = _own(picture, node, "useDirection") is False or _own(picture, node, "flowType") in (
        _NOISE,
        _GRID,
    )
    if vector is None or is_unused:
        return np.zeros(3)
    is_turned = "axis" in node or "flowType" in node or _own(picture, node, "inheritRotation")
    placement = picture.value(node, "placement") if is_turned and node.in_hierarchy else None
    turn = np.eye(3) if placement is None else placement[:3, :3]
    return np.array(vector) @ turn * np.sign(_own(picture, node, "magnitude") or 1)


def _reach(picture: Picture, node: Node, position: np.ndarray) -> Iterator[np.ndarray]:
    radius = _own(picture, node, "maxDistance" if _own(picture, node, "useMaxDistance") else "distanceMax")
    if radius and radius > 0:
        yield position + shapes.BALL * radius
    if "axis" in node and (axis := _direction(picture, node)).any():
        yield position + shapes.ring(axis) * (_ARROW_PIXELS / 2 * picture.camera.pixel_size(position))
    if (
        _own(picture, node, "flowType") == _GRID
        and (placement := picture.value(node, "placement")) is not None
    ):
        yield position + shapes.BOX / 2 @ placement[:3, :3]
