"""The grid, and the ground that a nucleus may have."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

from dgsim import DgsimError
from dgsim.nodes.nucleus.conversion import ground
from dgsim_ui.viewport.camera import Camera
from dgsim_ui.viewport.layers.shapes import across
from dgsim_ui.viewport.marks import Film, Lines, Mark, rgb
from dgsim_ui.viewport.picture import Layer, Picture

AXIS_COLOURS = "#e0605c", "#7fc65a", "#5a8fe8"

_REACH = 1.1  # of the camera's distance
_SUNK = -0.01  # so that a mesh which lies on the floor covers it
_LINE, _GROUND = rgb("#aab2c0"), rgb("#8a7f6c")


def grid_spacing(camera: Camera) -> float:
    """A power of ten that suits the distance, in any unit."""
    return 10.0 ** math.floor(math.log10(camera.distance / 8))


class Grid(Layer):
    switch = "Grid"
    follows_camera = True

    def __init__(self) -> None:
        self._camera: Camera | None = None
        self._marks: list[Mark] = []

    def marks(self, picture: Picture) -> list[Mark]:
        if self._camera != picture.camera:
            self._camera, self._marks = attrs.evolve(picture.camera), list(_grid(picture.camera))
        return self._marks


def _grid(camera: Camera) -> Iterator[Mark]:
    facing = int(np.abs(camera.axes[2]).argmax()) if camera.is_orthographic else 1
    a, b = (axis for axis in range(3) if axis != facing)
    centre, reach, spacing = np.array(camera.centre), camera.distance * _REACH, grid_spacing(camera)
    centre[facing] = (
        -camera.distance * 50 if camera.is_orthographic else 0
    )  # behind all that a flat view shows
    lines = partial(Lines, fading=(*centre, reach), lift=_SUNK)
    fine = float(np.interp(camera.distance / spacing, (8, 80), (0.2, 0.04)))
    for step, opacity in ((spacing, fine), (spacing * 10, 0.22)):
        first, last = (np.round((centre + side) / step) for side in (-reach, reach))
        ends = [
            _lines(centre, reach, i, j, np.arange(first[j], last[j] + 1) * step) for i, j in ((a, b), (b, a))
        ]
        yield lines(np.concatenate(ends), _LINE, opacity=opacity)
    ends = [_lines(centre, reach, i, j, np.zeros(1)) for i, j in ((a, b), (b, a))]
    yield lines(np.concatenate(ends), np.array([rgb(AXIS_COLOURS[i]) for i in (a, a, b, b)]), opacity=0.6)


def _lines(centre: np.ndarray, reach: float, along: int, other: int, places: np.ndarray) -> np.ndarray:
    ends = np.tile(centre, (len(places), 2, 1))
    ends[:, :, along] += -reach, reach
    ends[:, :, other] = places[:, None]
    return ends.reshape(-1, 3)


class GroundPlane(Layer):
    """It is endless, so it fades away around whatever the camera looks at."""

    switch = "Ground Plane"
    follows_camera = True

    def marks(self, picture: Picture) -> Iterator[Mark]:
        for nucleus in picture.nuclei:
            if not (picture.value(nucleus, "usePlane") and (values := picture.value(nucleus, "environment"))):
                continue
            try:
                plane = ground(values, values["placement"] if values["useTransform"] else np.eye(4), 1, "")
            except DgsimError:  # which the cloth shows
                continue
            normal, centre = np.array(plane.normal), np.array(picture.camera.centre)
            centre -= normal * ((centre - plane.origin) @ normal)
            reach = picture.camera.distance * 0.7
            corners = centre + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ across(normal) * reach
            yield Film(
                corners, _GROUND, [0, 1, 2, 0, 2, 3], opacity=0.55, fading=(*centre, reach), lift=_SUNK
            )
            if picture.camera.is_orthographic and abs(normal @ picture.camera.axes[2]) < 0.01:  # edge on
                yield Lines(corners[[0, 1, 1, 2, 2, 3, 3, 0]], _GROUND, width=2)
