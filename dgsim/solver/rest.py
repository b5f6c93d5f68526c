"""A cloth's rest state, when it differs from its shape at the start."""

from __future__ import annotations

import functools

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.surface import vertex_normals
from dgsim.solver.hinges import hinge_angles
from dgsim.solver.material_inputs import Rest
from dgsim.solver.shape import Shape
from dgsim.solver.sheet import Sheet

_SMALLEST = 0.01  # of its size at the start, the least that a triangle rests at
_THINNEST = 0.05  # its least height across the warp, over the weft as it is or was, whichever is shorter
_SIDES = [0, 1], [0, 2], [1, 2]
_SHARPEST = 3.0  # radians; at half a turn, a hinge would not know its side


@attrs.frozen(eq=False, slots=False)
class Resting:
    sheet: Sheet
    sides: np.ndarray  # [3, t] of each triangle: its two edges from the first corner, and the far one
    angles: np.ndarray  # [h]
    edges: np.ndarray  # [e] the lengths of the shape's edges
    slivers: np.ndarray  # [s] and of the sheet's slivers
    points: np.ndarray | None = None  # [m, 3] that have these lengths, if any do
    blend: tuple[Resting, Resting, float] | None = None  # what `toward` made it of

    def toward(self, other: Resting, share: float) -> Resting:
        """Blending lengths keeps neighbours agreed about the edge that they share."""
        if share >= 1:
            return other
        pairs = zip(*(attrs.astuple(rest, recurse=False)[1:5] for rest in (self, other)), strict=True)
        sides, angles, edges, slivers = (own + share * (theirs - own) for own, theirs in pairs)
        return Resting(self.sheet, sides, angles, edges, slivers, blend=(self, other, share))

    @functools.cached_property
    def growth(self) -> np.ndarray:
        """[3, t] the matrix [[a, b], [0, c]] takes a triangle's layout in the sheet to that at rest."""
        first, second, far = self.sides**2
        both = (first + second - far) / 2
        (x1, y1), (x2, y2) = self.sheet.layouts.transpose(1, 2, 0)
        warp, weft = np.array([[y2, -y1], [-x2, x1]]) / (x1 * y2 - x2 * y1)

        def product(u: np.ndarray, v: np.ndarray) -> np.ndarray:
            return first * u[0] * v[0] + both * (u[0] * v[1] + u[1] * v[0]) + second * u[1] * v[1]

        along, across = (np.sqrt(np.maximum(product(yarn, yarn), _SMALLEST**2)) for yarn in (warp, weft))
        slant = np.clip(product(warp, weft) / along, -across, across)
        return np.array(
            [along, slant, np.maximum(np.sqrt(across**2 - slant**2), _THINNEST * np.minimum(across, 1))]
        )

    @functools.cached_property
    def layouts(self) -> np.ndarray:
        """As `Sheet.layouts`."""
        (a, b, c), (x, y) = self.growth[..., None], self.sheet.layouts.transpose(2, 0, 1)
        return np.stack([a * x + b * y, c * y], axis=2)

    @functools.cached_property
    def yarns(self) -> np.ndarray:
        """[t, 2] how many times longer the warp and the weft are than at the start."""
        a, b, c = self.growth
        return frozen_array(np.stack([a, np.hypot(b, c)], axis=1), np.float32)

    @functools.cached_property
    def biases(self) -> np.ndarray:
        """[t, 2] the same for the line between warp and weft, and for the one across that."""
        a, b, c = self.growth
        return frozen_array(np.hypot([a + b, a - b], c).T / np.sqrt(2), np.float32)

    def strains_from(self, later: Resting) -> list[np.ndarray]:
        """Of warp, weft and shear, that this state has when `later` is the one at rest."""
        (a, b, c), (later_a, later_b, later_c) = self.growth, later.growth
        slant, height = (b - a * later_b / later_a) / later_c, c / later_c
        weft = np.hypot(slant, height)
        return [a / later_a - 1, weft - 1, slant / weft]


Change = tuple[Resting, Resting] | None  # from a frame's start to its end; None rests as at the start


def as_started(shape: Shape, sheet: Sheet) -> Resting:
    sides = np.array([lengths_of(shape.points, sheet.triangles[:, side]) for side in _SIDES])
    edges, slivers = (lengths_of(shape.points, pairs) for pairs in (shape.edges, sheet.slivers))
    return Resting(sheet, sides, sheet.hinge_angles, edges, slivers, shape.points)


def rest_points(shape: Shape, rest: Rest) -> np.ndarray:
    points = shape.points if rest.points is None else rest.points[shape.source]
    if np.any(rest.wrinkle):
        return points + vertex_normals(points, shape.triangles) * shape.values(rest.wrinkle)[:, None]
    return points


def resting(shape: Shape, sheet: Sheet, rest: Rest) -> Resting:
    points, scale, heights = (
        rest_points(shape, rest),
        shape.values(rest.length_scale),
        shape.values(rest.wrinkle),
    )
    pattern = sheet.pattern if rest.pattern_scale and rest.points is None else None

    def lengths(pairs: np.ndarray, as_cut: np.ndarray | None = None) -> np.ndarray:
        if pattern and rest.pattern_scale:
            flat = pattern.lengths_of(pairs) if as_cut is None else np.linalg.norm(as_cut, axis=1)
            found = np.hypot(flat * rest.pattern_scale / pattern.scale, np.subtract(*heights[pairs.T]))
        else:
            found = lengths_of(points, pairs)
        least = _SMALLEST * (found if pattern else lengths_of(shape.points, pairs))
        return np.maximum(found * scale[pairs].mean(1), np.maximum(least, 1e-9))

    one, two = sheet.layouts.transpose(1, 0, 2)
    sides = [
        lengths(sheet.triangles[:, side], cut)
        for side, cut in zip(_SIDES, (one, two, two - one), strict=True)
    ]
    angles = hinge_angles(points, sheet.hinges)
    if pattern:  # flat, but for the wrinkles
        angles -= sheet.hinge_angles
    if rest.angle_scale != 1:
        angles = np.clip(rest.angle_scale * angles, -_SHARPEST, _SHARPEST)
    return Resting(
        sheet,
        np.array(sides),
        angles,
        lengths(shape.edges),
        lengths(sheet.slivers),
        None if pattern or np.ptp(scale) else points * scale[0],
    )
