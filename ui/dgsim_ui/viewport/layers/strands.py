"""Curves, drawn round."""

from __future__ import annotations

import numpy as np

from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.marks import Colour, Ribbons, Surface
from dgsim_ui.viewport.picture import Picture

_THINNEST, _THINNEST_TUBE = 0.6, 2.0  # radii in pixels
_MOST_TUBED_POINTS = 2500
_MOST_HURRIED_POINTS = 24_000


def strand_surface(
    picture: Picture, drawn: Drawn, colour: Colour | np.ndarray, glow: Colour | None
) -> Surface:
    """A few thick strands are tubes. Many or thin ones are ribbons, which take far fewer triangles."""
    pixel, is_matte = picture.camera.pixel_size(drawn.middle), not isinstance(colour, tuple)
    if glow and isinstance(colour, tuple):  # the wires that show a selection would be inside
        colour = tuple((0.6 * np.array(colour) + 0.4 * np.array(glow)).tolist())
    if len(drawn.mesh.points) <= _MOST_TUBED_POINTS and drawn.widest > _THINNEST_TUBE * pixel:
        points, normals, triangles, owners = drawn.tubes
        colour = colour if isinstance(colour, tuple) else colour[owners]
        return Surface(points, colour, triangles, normals=normals, is_matte=is_matte)
    points, tangents = drawn.ribbons
    step = -(-len(drawn.mesh.points) // _MOST_HURRIED_POINTS) if picture.is_hurried else 1
    picture.is_unfinished |= step > 1 and not picture.is_playing
    return Ribbons(
        points,
        colour if isinstance(colour, tuple) else colour.repeat(2, axis=0),
        drawn.structure.ribbon_triangles(step),
        normals=tangents,
        is_matte=is_matte,
        least_radius=_THINNEST * pixel,
    )
