"""What OpenGL is asked to draw. An array is uploaded once, so pass the same one while it is unchanged."""

from __future__ import annotations

import attrs
import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor

Colour = tuple[float, ...]  # red, green and blue, from 0 to 1


def rgb(name: str) -> Colour:
    colour = QColor(name)
    return colour.redF(), colour.greenF(), colour.blueF()


def _floats(values: ArrayLike) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


def _indices(values: ArrayLike | None) -> np.ndarray | None:
    return None if values is None else np.ascontiguousarray(values, np.int32)


def _colours(values: Colour | np.ndarray) -> Colour | np.ndarray:
    return values if isinstance(values, tuple) else _floats(values)


@attrs.frozen(eq=False)
class Mark:
    points: np.ndarray = attrs.field(converter=_floats)  # [n, 3] in world space
    colour: Colour | np.ndarray = attrs.field(converter=_colours)  # one, or [n, 3]
    indices: np.ndarray | None = attrs.field(default=None, converter=_indices)  # None takes points in turn
    opacity: float = attrs.field(default=1.0, kw_only=True)
    is_on_top: bool = attrs.field(default=False, kw_only=True)  # nothing hides it
    # The rest is for all but a surface. It is brought nearer by this share of the way to the eye.
    lift: float = attrs.field(default=0.0, kw_only=True)
    clearance: float = attrs.field(default=0.0, kw_only=True)  # and by this distance, to get out of a strand
    # A centre, and the radius at which the mark has faded away.
    fading: tuple[float, ...] = attrs.field(default=(0.0, 0.0, 0.0, 0.0), kw_only=True)


@attrs.frozen(eq=False)
class Surface(Mark):
    """Triangles, lit on both sides."""

    # With None, each triangle is lit as the flat face that it is.
    normals: np.ndarray | None = attrs.field(converter=attrs.converters.optional(_floats), kw_only=True)
    is_matte: bool = attrs.field(default=False, kw_only=True)  # lit evenly, so that colours can be read
    glow: Colour = attrs.field(default=(0.0, 0.0, 0.0), kw_only=True)  # where it turns away from the eye


@attrs.frozen(eq=False)
class Ribbons(Surface):
    """Strips that turn to the eye and are lit as if round.

    Each point comes twice. Its `normals` are the tangent, as long as the radius, and then the opposite.
    """

    least_radius: float = attrs.field(kw_only=True)


@attrs.frozen(eq=False)
class Film(Mark):
    """Triangles that are not lit."""


@attrs.frozen(eq=False)
class Slices(Mark):
    """Triangles through a box of smoke, the furthest first."""

    # uint16 [x, y, z, 4]: each cell's colour times its opacity, and that opacity.
    texture: np.ndarray = attrs.field(kw_only=True)
    corner: tuple[float, ...] = attrs.field(kw_only=True)
    size: tuple[float, ...] = attrs.field(kw_only=True)
    spacing: float = attrs.field(kw_only=True)  # in cells


@attrs.frozen(eq=False)
class Lines(Mark):
    """One between each two points."""

    width: float = attrs.field(default=1.0, kw_only=True)  # in pixels


@attrs.frozen(eq=False)
class Dots(Mark):
    size: float = attrs.field(default=4.0, kw_only=True)  # in pixels
    lift: float = attrs.field(default=0.003, kw_only=True)  # or the surface under a dot would cut it in half
