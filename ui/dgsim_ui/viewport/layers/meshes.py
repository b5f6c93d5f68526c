"""Meshes and curves: their faces, edges and vertices."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from dgsim.graph import Node
from dgsim_ui.viewport.contents import is_among
from dgsim_ui.viewport.drawn import Drawn, owners_of
from dgsim_ui.viewport.layers.strands import strand_surface
from dgsim_ui.viewport.marks import Colour, Dots, Lines, Mark, Surface, rgb
from dgsim_ui.viewport.picture import SHADED, WIRE, Layer, Picture

# As in Maya.
LAST_SELECTED, SELECTED = rgb("#43ffa3"), rgb("#ffffff")
VERTEX, SELECTED_VERTEX, VERTEX_MODE_WIRE = rgb("#c850e0"), rgb("#ffff00"), rgb("#64dcff")

_MANY_TRIANGLES = 5000  # from which rough normals pass in play
_UNSEEN_FACET = 4  # pixels; in play, smaller faces pass for smooth, which saves working out normals

_PLAIN, _WIRE, _WIRE_ON_SHADED = rgb("#b4b4b6"), rgb("#9fb2cf"), rgb("#141c3a")
_CLOTHS = [rgb(colour) for colour in ("#6f9fd8", "#d98c7c", "#b49ad9", "#d8b878", "#72b8ae")]


def highlight(picture: Picture, drawn: Drawn) -> Colour | None:
    owners = owners_of(drawn.shape, drawn.body)
    if owners.isdisjoint(picture.selected_nodes):
        return None
    return LAST_SELECTED if picture.selected_nodes[-1] in owners else SELECTED


def _edge_pixels(picture: Picture, drawn: Drawn) -> float:
    return drawn.structure.usual_edge / picture.camera.pixel_size(drawn.middle)


def _shows_vertices(picture: Picture, drawn: Drawn) -> bool:
    """Those of whatever has a part in the selection, or with nothing selected, of every mesh."""
    selection = picture.session.graph.selection
    return picture.shows_vertices and (
        not selection
        or is_among(drawn.shape, {it.node for it in selection})
        or any(it.vertices and it.node.parent is drawn.shape.parent for it in selection)
    )


class Surfaces(Layer):
    follows_camera = True

    def marks(self, picture: Picture) -> Iterator[Mark]:
        by_value = picture.vertex_colours
        own = _own_colours(picture)
        for drawn in picture.contents.drawn if picture.shading != WIRE else ():
            colour = by_value.get(drawn.shape, _PLAIN if picture.colours else own.get(drawn.shape, _PLAIN))
            if drawn.mesh.is_particles:
                continue
            if drawn.mesh.is_curves:
                yield strand_surface(picture, drawn, colour, highlight(picture, drawn))
                continue
            is_fine = picture.is_playing and _edge_pixels(picture, drawn) < _UNSEEN_FACET
            surface = Surface(
                drawn.mesh.points,
                colour,
                drawn.triangles,
                normals=None if is_fine else _normals(picture, drawn),
                is_matte=drawn.shape in by_value,
                glow=highlight(picture, drawn) or (0.0, 0.0, 0.0),
            )
            yield surface if drawn.is_cloth or is_fine else _creased(surface, drawn)


def _own_colours(picture: Picture) -> dict[Node, Colour]:
    """A take of a cloth has that cloth's."""
    cloths = {drawn: _CLOTHS[k % len(_CLOTHS)] for k, drawn in enumerate(picture.cloths)}
    own = {drawn.shape: colour for drawn, colour in cloths.items()}
    for drawn in (drawn for drawn in picture.contents.drawn if drawn.take):
        alike = [cloth for cloth in cloths if cloth.input_count == len(drawn.mesh.points)]
        named = [cloth for cloth in alike if f"_{_name(cloth)}" in _name(drawn)]
        if alike:
            own.setdefault(drawn.shape, cloths[(named or alike)[0]])
    return own


def _name(drawn: Drawn) -> str:
    return (drawn.shape.parent or drawn.shape).name


def _normals(picture: Picture, drawn: Drawn) -> np.ndarray:
    is_passing = picture.is_playing and len(drawn.triangles) > _MANY_TRIANGLES
    return drawn.structure.rough_normals(drawn.mesh.points) if is_passing else drawn.normals


def _creased(surface: Surface, drawn: Drawn) -> Surface:
    normals = drawn.structure.corner_normals(drawn.mesh.points)
    if normals is None:
        return surface
    corners, colour = drawn.triangles.ravel(), surface.colour
    colour = colour if isinstance(colour, tuple) else colour[corners]
    return attrs.evolve(surface, points=surface.points[corners], colour=colour, indices=None, normals=normals)


class Wires(Layer):
    """They fade as they crowd together, so that they never hide the shading."""

    follows_camera = True

    def marks(self, picture: Picture) -> Iterator[Mark]:
        by_value = picture.vertex_colours
        for drawn in picture.contents.drawn:
            colour = VERTEX_MODE_WIRE if _shows_vertices(picture, drawn) else highlight(picture, drawn)
            if picture.shading == SHADED and (
                colour is None or (drawn.shape in by_value and not picture.shows_vertices)
            ):
                continue
            if drawn.mesh.is_particles or (drawn.mesh.is_curves and picture.shading != WIRE):
                continue
            pixels, points, edges = _edge_pixels(picture, drawn), drawn.mesh.points, drawn.structure.edges
            if picture.shading == WIRE:
                opacity = np.interp(pixels, (2, 20), (0.25, 0.9))
                yield Lines(points, by_value.get(drawn.shape, colour or _WIRE), edges, opacity=opacity)
            elif picture.shading != SHADED:
                yield Lines(
                    points, colour or _WIRE_ON_SHADED, edges, opacity=np.interp(pixels, (2, 20), (0.2, 0.7))
                )
            elif pixels > 5:  # finer than this, the surface's glow alone shows that it is selected
                yield Lines(points, colour or _WIRE, edges, opacity=np.interp(pixels, (5, 25), (0.1, 0.7)))


class Vertices(Layer):
    follows_camera = True
    is_exported = False

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for drawn in picture.contents.drawn:
            points, chosen = drawn.mesh.points, picture.selected_vertices(drawn)
            shows_all = _shows_vertices(picture, drawn)
            if not (shows_all or len(chosen)):
                continue
            size = float(np.interp(_edge_pixels(picture, drawn), (3, 20), (1.5, 5)))
            if shows_all:
                yield Dots(points, VERTEX, size=size, clearance=drawn.widest)
            # Those that were picked through the surface show faintly.
            yield Dots(points, SELECTED_VERTEX, chosen, size=size + 1, opacity=0.25, is_on_top=True)
            yield Dots(points, SELECTED_VERTEX, chosen, size=size + 2, clearance=drawn.widest)
